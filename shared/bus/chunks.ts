import { createHash } from "node:crypto";
import { CHUNK_BYTES, type Chunk } from "../../streams/edge.ts";

export function sha256(bytes: Uint8Array | string): string {
  return createHash("sha256").update(bytes).digest("hex");
}

/** Cuts bytes into pieces that each fit a message. There is always at least one. */
export function toChunks(whole: Uint8Array): Chunk[] {
  const count = Math.max(1, Math.ceil(whole.length / CHUNK_BYTES));
  const hash = sha256(whole);
  return Array.from({ length: count }, (_, index) => ({
    index,
    count,
    sha256: hash,
    bytes: whole.subarray(index * CHUNK_BYTES, (index + 1) * CHUNK_BYTES),
  }));
}
