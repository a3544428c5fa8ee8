import type { ScanReport, StopReason } from "../../../streams/scan-report.ts";
import { counted } from "../../counting.ts";

const STOPS: Readonly<Record<StopReason, (coverage: ScanReport["coverage"]) => string>> = {
  "frontier-empty": () => "every page that was found",
  "max-pages": ({ maxPages, pagesLeft }) =>
    `stopped at the limit of ${counted(maxPages, "page")}, with ${pagesLeft} more found`,
  "max-seconds": ({ maxSeconds, pagesLeft }) =>
    `stopped at the limit of ${counted(maxSeconds, "second")}, with ${pagesLeft} more found`,
  cancelled: () => "then the scan was cancelled",
  failed: () => "then the scan failed",
};

export function describeCoverage({ coverage }: ScanReport): string {
  const { pagesVisited, pagesFailed, stoppedBy } = coverage;
  const failures = pagesFailed > 0 ? ` (${pagesFailed} failed)` : "";
  return `${counted(pagesVisited, "page")}${failures}, ${stoppedBy === undefined ? "so far" : STOPS[stoppedBy](coverage)}`;
}

export function describeConsent({ consent: { platform, accepted, rejected } }: ScanReport): string {
  if (platform === null) {
    return "no banner was found";
  }
  const outcome = `${accepted ? "accepted" : "could not accept"}, ${rejected ? "refused" : "could not refuse"}`;
  return `${platform === "custom" ? "the site's own banner" : platform}: ${outcome}`;
}

export function describeCounts(counts: Readonly<Record<string, number>>): string {
  const present = Object.entries(counts).filter(([, count]) => count > 0);
  return present.map(([name, count]) => `${count} ${name}`).join(", ") || "none";
}
