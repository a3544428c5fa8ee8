import type { CoreContext } from "../../shared/runtime/service.ts";
import { diffReports, type ScanDiff } from "../../shared/scan/diff.ts";
import { readStoredReport } from "../../shared/scan/stored-report.ts";
import type { ScanRecord } from "../../streams/scan.ts";
import type { ScanReport } from "../../streams/scan-report.ts";

export interface Comparison {
  readonly report: ScanReport;
  readonly changes: ScanDiff;
  /** Worse, and not merely looked at more closely: a deeper scan finds more on a site that has not changed. */
  readonly worse: boolean;
}

/** Undefined where the scan failed, is the site's first, or either report has expired. */
export async function compareWithPrevious(scan: ScanRecord, { blobs }: CoreContext): Promise<Comparison | undefined> {
  if (scan.status !== "completed" || scan.previous === undefined) {
    return undefined;
  }
  const [report, before] = await Promise.all([
    readStoredReport(blobs, scan.report),
    readStoredReport(blobs, scan.previous.report),
  ]);
  if (report === undefined || before === undefined) {
    return undefined;
  }
  const changes = diffReports(before, report);
  const { stoppedBy, maxPages } = before.coverage;
  const deeper = stoppedBy === "cancelled" || (stoppedBy === "max-pages" && report.coverage.maxPages > maxPages);
  return { report, changes, worse: changes.worse && !deeper };
}
