import type { Finding, ReportedCookie, ReportedStorage, ScanReport } from "../../streams/scan-report.ts";
import { describeLifetime } from "./lifetime.ts";

interface Changes<Item> {
  readonly added: Item[];
  readonly removed: Item[];
}

export interface ScanDiff {
  readonly before: Pick<ScanReport, "id" | "url" | "finishedAt" | "riskScore">;
  readonly after: ScanDiff["before"];
  /** The score rose, or a high or medium finding is new. */
  readonly worse: boolean;
  readonly findings: Changes<Finding>;
  readonly cookies: Changes<ReportedCookie> & {
    readonly changed: { name: string; domain: string; changes: string[] }[];
  };
  readonly storage: Changes<ReportedStorage>;
  /** Third parties only. */
  readonly hosts: Changes<string>;
  readonly consent: string[];
  /** Why something may be missing from one scan without having changed on the site. */
  readonly caveats: string[];
}

function compare<Item>(before: readonly Item[], after: readonly Item[], keyOf: (item: Item) => string): Changes<Item> {
  const [earlier, later] = [new Set(before.map(keyOf)), new Set(after.map(keyOf))];
  return {
    added: after.filter((item) => !earlier.has(keyOf(item))),
    removed: before.filter((item) => !later.has(keyOf(item))),
  };
}

function differences(before: Record<string, unknown>, after: Record<string, unknown>): string[] {
  const changed = Object.keys(before).filter((name) => before[name] !== after[name]);
  return changed.map((name) => `${name}: ${before[name] ?? "none"} → ${after[name] ?? "none"}`);
}

const cookieKey = ({ name, domain, path, partitioned }: ReportedCookie): string =>
  JSON.stringify([name, domain, path, partitioned]);

function cookieTraits({ category, lifetimeSeconds, seenIn }: ReportedCookie): Record<string, string> {
  return { category, lifetime: describeLifetime(lifetimeSeconds), "seen in": seenIn.join(", ") };
}

function consentTraits({ consent, consentMode }: ScanReport): Record<string, unknown> {
  return {
    platform: consent.platform,
    "could accept": consent.accepted,
    "could refuse": consent.rejected,
    "Consent Mode": consentMode.version,
  };
}

/** What changed between two scans. Values are left out: they differ on every visit. */
export function diffReports(before: ScanReport, after: ScanReport): ScanDiff {
  const brief = ({ id, url, finishedAt, riskScore }: ScanReport): ScanDiff["before"] => ({
    id,
    url,
    finishedAt,
    riskScore,
  });
  const thirdParties = ({ hosts }: ScanReport): string[] =>
    hosts.filter(({ thirdParty }) => thirdParty).map(({ host }) => host);
  const findings = compare(before.findings, after.findings, ({ rule, subject }) => `${rule} ${subject}`);
  const earlier = new Map(before.cookies.map((cookie) => [cookieKey(cookie), cookie]));
  const changed = after.cookies.flatMap((cookie) => {
    const changes = differences(cookieTraits(earlier.get(cookieKey(cookie)) ?? cookie), cookieTraits(cookie));
    return changes.length === 0 ? [] : [{ name: cookie.name, domain: cookie.domain, changes }];
  });
  const [visitedBefore, visitedAfter] = [before.coverage.pagesVisited, after.coverage.pagesVisited];
  const caveats = [
    before.domain !== after.domain && `The scans are of different sites, ${before.domain} and ${after.domain}.`,
    before.status !== "completed" && "The first scan did not complete.",
    after.status !== "completed" && "The second scan did not complete.",
    visitedBefore !== visitedAfter &&
      `Pages visited: ${visitedBefore} in the first scan, ${visitedAfter} in the second.`,
  ];
  return {
    before: brief(before),
    after: brief(after),
    worse: after.riskScore > before.riskScore || findings.added.some(({ severity }) => severity !== "low"),
    findings,
    cookies: { ...compare(before.cookies, after.cookies, cookieKey), changed },
    storage: compare(before.storage, after.storage, ({ origin, type, key }) => JSON.stringify([origin, type, key])),
    hosts: compare(thirdParties(before), thirdParties(after), (host) => host),
    consent: differences(consentTraits(before), consentTraits(after)),
    caveats: caveats.filter((caveat) => caveat !== false),
  };
}

/** One line for each change, and none where nothing changed. */
export function describeDiff({ findings, cookies, storage, hosts, consent }: ScanDiff): string[] {
  const lines = <Item>({ added, removed }: Changes<Item>, describe: (item: Item) => string): string[] => [
    ...added.map((item) => `+ ${describe(item)}`),
    ...removed.map((item) => `- ${describe(item)}`),
  ];
  return [
    ...lines(findings, ({ severity, message }) => `finding (${severity}): ${message}`),
    ...lines(cookies, ({ name, domain, category }) => `cookie ${name} on ${domain} (${category})`),
    ...cookies.changed.map(({ name, domain, changes }) => `~ cookie ${name} on ${domain}: ${changes.join("; ")}`),
    ...lines(storage, ({ type, key, origin }) => `${type} ${key} on ${origin}`),
    ...lines(hosts, (host) => `third party ${host}`),
    ...consent.map((change) => `~ consent ${change}`),
  ];
}
