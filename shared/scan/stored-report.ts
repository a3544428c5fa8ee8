import type { BlobRef } from "../../streams/blobs.ts";
import { type ScanReport, scanReport } from "../../streams/scan-report.ts";
import type { BlobReader } from "../blobs/store.ts";

/** Undefined where the report has expired, or there never was one. */
export async function readStoredReport(blobs: BlobReader, blob: BlobRef | undefined): Promise<ScanReport | undefined> {
  const bytes = blob && (await blobs.get(blob));
  return bytes && scanReport.parse(JSON.parse(bytes.toString()));
}
