import { Packr } from "msgpackr";
import { InputError } from "../errors.ts";

// Plain MessagePack, with none of msgpackr's extensions, so that any language can read it.
const options = {
  useRecords: false,
  mapsAsObjects: true,
  structuredClone: false,
  int64AsType: "number",
  skipValues: [undefined],
  encodeUndefinedAsNil: true,
} as const;
const packr = new Packr(options);

export function encode(value: unknown): Buffer {
  return packr.pack(value);
}

function startsMessagePackMap(byte: number): boolean {
  return (byte >= 0x80 && byte <= 0x8f) || byte === 0xde || byte === 0xdf;
}

/** Reads an object as MessagePack or JSON, told apart by the first byte. */
export function decode(bytes: Uint8Array): unknown {
  try {
    return startsMessagePackMap(bytes[0] ?? 0) ? packr.unpack(bytes) : JSON.parse(new TextDecoder().decode(bytes));
  } catch {
    // The parsers' own messages quote the input, which may hold roster values.
    throw new InputError("The body is neither valid JSON nor a MessagePack map. Send one object.");
  }
}
