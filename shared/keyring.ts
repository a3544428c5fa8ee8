import { createCipheriv, createDecipheriv, hkdfSync, randomBytes } from "node:crypto";
import { Failure, InputError } from "./errors.ts";

const KEY_ENTRY = /^([A-Za-z0-9_-]{1,32}):([A-Za-z0-9+/_-]{43}=?)$/;
const NONCE_BYTES = 12;
const TAG_BYTES = 16;

/** A new entry for `SPOOR_KEYS`. */
export function generateKey(): string {
  return `${randomBytes(3).toString("hex")}:${randomBytes(32).toString("base64url")}`;
}

/** The core's secret keys. The first encrypts and signs; the rest still open what they sealed. */
export class Keyring {
  readonly currentId: string;
  readonly #masters = new Map<string, Buffer>();
  readonly #derived = new Map<string, Buffer>();

  constructor(list: string) {
    for (const entry of list.split(",")) {
      const [, id, secret] = KEY_ENTRY.exec(entry.trim()) ?? [];
      if (id === undefined || secret === undefined) {
        throw new InputError("SPOOR_KEYS must list entries of the form ID:32-BYTES-IN-BASE64, newest first.");
      }
      this.#masters.set(id, Buffer.from(secret, "base64"));
    }
    this.currentId = this.ids[0] ?? "";
  }

  get ids(): string[] {
    return [...this.#masters.keys()];
  }

  /** A 32-byte key for one purpose, so that no key serves two. */
  derive(purpose: string, id: string = this.currentId): Buffer {
    const name = `${id}/${purpose}`;
    let key = this.#derived.get(name);
    if (key === undefined) {
      const master = this.#masters.get(id);
      if (master === undefined) {
        throw new Failure(`This data needs key ${id}, which is not in SPOOR_KEYS. Add it back after the current key.`);
      }
      key = Buffer.from(hkdfSync("sha256", master, "spoor", purpose, 32));
      this.#derived.set(name, key);
    }
    return key;
  }

  /**
   * AES-256-GCM, laid out as id length, key id, nonce, ciphertext, tag. The context, such as a tenant,
   * is authenticated: bytes sealed for one do not open for another.
   */
  seal(plain: Uint8Array | string, context: string): Buffer {
    const id = Buffer.from(this.currentId);
    const nonce = randomBytes(NONCE_BYTES);
    const cipher = createCipheriv("aes-256-gcm", this.derive("seal"), nonce).setAAD(Buffer.from(context));
    return Buffer.concat([Buffer.of(id.length), id, nonce, cipher.update(plain), cipher.final(), cipher.getAuthTag()]);
  }

  open(sealed: Uint8Array, context: string): Buffer {
    const id = this.idOf(sealed);
    const bodyAt = 1 + id.length + NONCE_BYTES;
    const decipher = createDecipheriv("aes-256-gcm", this.derive("seal", id), sealed.subarray(1 + id.length, bodyAt));
    decipher.setAAD(Buffer.from(context)).setAuthTag(sealed.subarray(-TAG_BYTES));
    return Buffer.concat([decipher.update(sealed.subarray(bodyAt, -TAG_BYTES)), decipher.final()]);
  }

  idOf(sealed: Uint8Array): string {
    return Buffer.from(sealed.subarray(1, 1 + (sealed[0] ?? 0))).toString();
  }
}
