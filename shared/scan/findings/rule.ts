import type { DeclaredCookie } from "../../../streams/scan.ts";
import type { Finding, ReportedPage, ScanSummary } from "../../../streams/scan-report.ts";
import type { Signal } from "../../../streams/scan-work.ts";
import type { Seen, Sighting } from "../evidence.ts";
import type { Inventory } from "../inventory.ts";

/** What a rule may look at. */
export interface Audit extends Inventory {
  readonly signals: readonly Seen<Signal>[];
  readonly banners: readonly Extract<Sighting, { kind: "banner" }>[];
  readonly pages: readonly ReportedPage[];
  readonly consentMode: ScanSummary["consentMode"];
  readonly declaration: readonly DeclaredCookie[] | undefined;
}

export interface Rule {
  readonly name: string;
  /** Heads its findings in a report. */
  readonly title: string;
  /** At most one finding for each subject. */
  check(audit: Audit): Omit<Finding, "rule">[];
}

const MOST_EVIDENCE = 10;

/** One finding for each subject, with the evidence of all the items that share it. */
export function perSubject<Item>(
  items: readonly Item[],
  describe: (item: Item) => Omit<Finding, "rule">,
): Omit<Finding, "rule">[] {
  const findings = new Map<string, Omit<Finding, "rule">>();
  for (const finding of items.map(describe)) {
    const earlier = findings.get(finding.subject);
    const evidence = [...new Set([...(earlier?.evidence ?? []), ...finding.evidence])].slice(0, MOST_EVIDENCE);
    findings.set(finding.subject, { ...(earlier ?? finding), evidence });
  }
  return [...findings.values()];
}

/** The two passes in which nothing optional may run, in a finding's words. */
export const moments = {
  "no-choice": {
    briefly: "before consent",
    when: "before the visitor has made a choice",
    remedy: "Load what does this only after the visitor has accepted its category.",
  },
  rejected: {
    briefly: "despite a refusal",
    when: "after the visitor has refused",
    remedy: "Make the tag depend on the visitor's answer, and remove what it stored when they refuse.",
  },
} as const;
export type Moment = keyof typeof moments;
