import { join } from "node:path";
import type { CoreSettings } from "../settings/system.ts";
import { FolderStore } from "./folder.ts";
import type { BlobStore } from "./store.ts";

export async function openBlobStore(settings: CoreSettings): Promise<BlobStore> {
  if (settings.SPOOR_S3_REGION === undefined && settings.SPOOR_S3_ENDPOINT === undefined) {
    return new FolderStore(join(settings.SPOOR_DATA_DIR, "blobs"));
  }
  // The SDK takes a third of a second to load, which a local run should not pay.
  const { S3Store } = await import("./s3.ts");
  return new S3Store(settings);
}
