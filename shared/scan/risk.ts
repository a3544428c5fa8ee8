import { type Finding, type Severity, severity } from "../../streams/scan-report.ts";

const POINTS: Readonly<Record<Severity, number>> = { high: 25, medium: 10, low: 3 };

export function isAtLeast(found: Severity, threshold: Severity): boolean {
  return severity.options.indexOf(found) <= severity.options.indexOf(threshold);
}

/** A rule's worst finding counts in full and each further one a fifth, up to double: one fault is not forty. */
export function riskScore(findings: readonly Finding[]): number {
  let total = 0;
  for (const rule of new Set(findings.map((finding) => finding.rule))) {
    const points = findings.filter((finding) => finding.rule === rule).map((finding) => POINTS[finding.severity]);
    const [worst = 0, ...others] = points.sort((a, b) => b - a);
    total += worst + Math.min(worst, others.reduce((sum, each) => sum + each, 0) / 5);
  }
  return Math.min(100, Math.round(total));
}
