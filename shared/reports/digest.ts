import { alertConfidence, type SweepAlert } from "../../streams/alert.ts";
import type { SweepRecord } from "../../streams/sweep.ts";
import type { Reader } from "./locale.ts";
import { type SweepWords, sweepWords } from "./sweep-words.ts";

/** What a sweep's mail, PDF and workbook are made from. */
export interface Digest {
  readonly reader: Reader;
  readonly sweep: SweepRecord;
  readonly alerts: readonly SweepAlert[];
}

export interface SourceGroup {
  readonly source: string;
  readonly alerts: SweepAlert[];
  readonly high: number;
}

/** The sources with most alerts first; within each, the surest first. */
export function bySource(alerts: readonly SweepAlert[]): SourceGroup[] {
  const rank = ({ confidence }: SweepAlert): number => alertConfidence.options.indexOf(confidence);
  const { compare } = new Intl.Collator("en", { numeric: true });
  const groups = new Map<string, SweepAlert[]>();
  for (const alert of alerts.toSorted((a, b) => rank(b) - rank(a) || compare(a.customerId, b.customerId))) {
    const group = groups.get(alert.source) ?? [];
    group.push(alert);
    groups.set(alert.source, group);
  }
  return [...groups]
    .map(([source, own]) => ({
      source,
      alerts: own,
      high: own.filter(({ confidence }) => confidence === "high").length,
    }))
    .sort((a, b) => b.alerts.length - a.alerts.length || compare(a.source, b.source));
}

export function fieldsOf({ fields }: SweepAlert, words: SweepWords): string {
  const names = new Map(Object.entries(words.fields));
  return fields.map((field) => names.get(field) ?? field).join(", ");
}

export interface Verdict {
  /** Short enough for a subject line. */
  readonly headline: string;
  readonly facts: string[];
  /** Whatever keeps the result from being an all-clear. */
  readonly caveats: string[];
}

function caveatsOf({ sweep, alerts }: Digest, words: SweepWords): string[] {
  const { status, endReason, error, totals } = sweep;
  const unread = totals.unreadable + totals.failed;
  const unlisted = totals.newAlerts - alerts.filter((alert) => alert.new).length;
  return [
    status === "failed" && words.failed(error ?? "").trim(),
    status === "cancelled" && words.cancelled,
    endReason === "budget-spent" && words.budget,
    totals.queriesFailed > 0 && words.searchesFailed(totals.queriesFailed),
    unread > 0 && words.unread(unread),
    unlisted > 0 && words.unlisted(unlisted),
  ].filter((text) => text !== false);
}

export function verdictOf(digest: Digest): Verdict {
  const { reader, sweep, alerts } = digest;
  const { totals, status, endReason } = sweep;
  const words = sweepWords[reader.language];
  const caveats = caveatsOf(digest, words);
  const known = totals.alerts - totals.newAlerts;
  const distinct = (key: "customerId" | "source"): number => new Set(alerts.map((alert) => alert[key])).size;

  const nothing = known > 0 || caveats.length > 0 ? words.nothingNew : words.nothingFound;
  const ending =
    status === "failed" || status === "cancelled" ? status : endReason === "budget-spent" ? "budget" : undefined;
  const qualifier = ending ? words.ended[ending] : totals.newAlerts === 0 && caveats.length > 0 && words.incomplete;
  return {
    headline: (totals.newAlerts > 0 ? words.found(totals.newAlerts) : nothing) + (qualifier ? ` (${qualifier})` : ""),
    facts: [
      alerts.length > 0 && words.spread(distinct("customerId"), distinct("source")),
      known > 0 && words.known(known),
      totals.alerts === 0 && totals.scanned > 0 && words.clean(totals.scanned),
    ].filter((text) => text !== false),
    caveats,
  };
}
