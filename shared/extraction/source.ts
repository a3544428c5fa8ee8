import type { Reading } from "./reading.ts";
import { Zip } from "./zip.ts";

const HEAD_BYTES = 8192;

/** A file's content, with enough of it laid open to tell its format. Its name plays no part. */
export interface Source {
  readonly bytes: Buffer;
  /** The first bytes, one character each, without a byte-order mark or UTF-16's zeros. */
  readonly head: string;
  readonly isText: boolean;
  /** From the Content-Type header of a download. */
  readonly charset?: string | undefined;
  readonly zip?: Zip | undefined;
  /** A stream at the top of a compound file, the container of Office files before 2007. */
  stream(name: string): Buffer | undefined;
}

export interface Format {
  readonly name: string;
  matches(source: Source): boolean;
  /** Imports its library here, so that a parsing process loads only what it meets. */
  read(source: Source, reading: Reading): Promise<void> | void;
}

async function compoundStreams(bytes: Buffer): Promise<Source["stream"]> {
  const { default: cfb } = await import("cfb");
  const container = cfb.parse(bytes);
  return (name) => {
    const entry = cfb.find(container, `/${name}`);
    return entry === null ? undefined : Buffer.from(entry.content ?? []);
  };
}

export async function openSource(bytes: Buffer, reading: Reading, charset?: string): Promise<Source> {
  const raw = bytes.toString("latin1", 0, HEAD_BYTES);
  const isUtf16 = /^(?:\xff\xfe|\xfe\xff)/.test(raw);
  const head = isUtf16 ? raw.slice(2).replaceAll("\0", "") : raw.replace(/^\xef\xbb\xbf/, "");
  const controls = head.length - head.replace(/[^\t-\r -\xff]/g, "").length;
  return {
    bytes,
    head,
    isText: isUtf16 || controls <= 2 + head.length / 50,
    charset,
    zip: raw.startsWith("PK\x03\x04") || raw.startsWith("PK\x05\x06") ? await Zip.open(bytes, reading) : undefined,
    stream: raw.startsWith("\xd0\xcf\x11\xe0") ? await compoundStreams(bytes) : () => undefined,
  };
}
