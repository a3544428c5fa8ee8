import { describeConsent, describeCounts, describeCoverage } from "../../shared/scan/rendering/wording.ts";
import type { ScanReport } from "../../streams/scan-report.ts";
import { table } from "../output.ts";

const MOST_FINDINGS = 15;

export function summarise(report: ScanReport, htmlPath: string | undefined): string {
  const { url, status, riskScore, findings, hosts, storage, coverage } = report;
  const facts = [
    ["Pages", describeCoverage(report)],
    ["Consent", describeConsent(report)],
    ["Cookies", describeCounts(report.cookieCounts)],
    ["Storage keys", storage.length],
    ["Third parties", hosts.filter(({ thirdParty }) => thirdParty).length],
    ["Findings", describeCounts(report.findingCounts)],
    ...coverage.notes.map((note) => ["Note", note]),
    ["Scan id", report.id],
    ...(htmlPath === undefined ? [] : [["Report", htmlPath]]),
  ];
  const shown = findings
    .slice(0, MOST_FINDINGS)
    .map(({ severity, message }) => [severity, message.replace(/\s/g, " ")]);
  const more = findings.length > shown.length ? [["", `and ${findings.length - shown.length} more in the report`]] : [];
  const heading = status === "completed" ? `${url}: risk ${riskScore} of 100` : `${url}: the scan failed`;
  const findingLines = shown.length > 0 ? ["", table([...shown, ...more], "  ")] : [];
  return [heading, table(facts, "  "), ...findingLines, ""].join("\n");
}
