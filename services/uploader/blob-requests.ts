import type { z } from "zod";
import type { BlobStore } from "../../shared/blobs/store.ts";
import { compose } from "../../shared/bus/message.ts";
import { GiveUp } from "../../shared/errors.ts";
import type { CoreContext, Handling } from "../../shared/runtime/service.ts";
import { type BlobRef, blobsStored, type blobWrites } from "../../streams/blobs.ts";
import { reassemble } from "./reassembly.ts";

export function writeBlob(
  store: BlobStore,
  { blob, tag, chunk }: z.output<typeof blobWrites.schema>,
  { sql, publish, params }: Handling<CoreContext, typeof blobWrites.subject>,
): Promise<void> {
  const name = [blob.bucket, blob.key, tag, chunk.sha256].join();
  return reassemble(sql, name, chunk, async (bytes) => {
    if (bytes === undefined) {
      throw new GiveUp(`A blob for ${blob.bucket} does not match its hash.`);
    }
    await store.put(blob, bytes);
    await publish(compose(blobsStored, params, { blob, tag }, name));
  });
}

export async function deleteBlobs(store: BlobStore, blobs: readonly BlobRef[]): Promise<void> {
  for (const blob of blobs) {
    await store.delete(blob);
  }
}
