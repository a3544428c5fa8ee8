import { type BlobRef, blobWrites } from "../../streams/blobs.ts";
import type { CoreServiceName } from "../../streams/declare.ts";
import { toChunks } from "../bus/chunks.ts";
import { compose, type Outgoing } from "../bus/message.ts";

/** The messages that ask the uploader to store a blob. It answers on `spoor.blob.stored.<writer>` with the tag. */
export function blobWrite(writer: CoreServiceName, blob: BlobRef, bytes: Uint8Array, tag: string): Outgoing[] {
  return toChunks(bytes).map((chunk) =>
    compose(
      blobWrites,
      { writer },
      { blob, tag, chunk },
      [blob.bucket, blob.key, tag, chunk.sha256, chunk.index].join(),
    ),
  );
}
