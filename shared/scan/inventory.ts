import {
  type Category,
  type Pass,
  pass,
  type ReportedCookie,
  type ReportedHost,
  type ReportedStorage,
} from "../../streams/scan-report.ts";
import type { SeenHost } from "../../streams/scan-work.ts";
import { companyOf, trackerBehind } from "./companies.ts";
import type { Evidence, Seen } from "./evidence.ts";
import { siteOf } from "./sites.ts";
import type { Classification, Classify } from "./taxonomy/classify.ts";

const NAMES_A_CHOICE =
  /consen|cookie|gdpr|rgpd|dsgvo|privacy|choice|choix|scelta|einwillig|optin|optout|banner|^cmp|^cc$/i;
const STATES_A_CHOICE =
  /^\W*(yes|no|true|false|[01]|all|none|ok|ja|nein|si|oui|non)\W*$|accept|reject|declin|den(y|ied)|grant|refus|allow|necessary|essential/i;
const CHOICE_RECORD: Classification = {
  category: "necessary",
  classifiedBy: "behaviour",
  purpose: "Keeps the visitor's answer to the consent banner.",
};

type Group<Data> = [Seen<Data>, ...Seen<Data>[]];

export interface TrackerCall extends Seen<SeenHost> {
  readonly tracker: string;
}

export interface Inventory {
  readonly cookies: ReportedCookie[];
  readonly storage: ReportedStorage[];
  readonly hosts: ReportedHost[];
  readonly trackerCalls: TrackerCall[];
}

export function needsConsent(category: Category): boolean {
  return category !== "necessary" && category !== "uncategorized";
}

/** Whether a host is none of the scanned site's: the one asked for, the one it led to, and those added by hand. */
export function thirdPartyTest(scan: Evidence["scan"], finalUrl: string | undefined): (host: string) => boolean {
  const own = [scan.domain, URL.parse(finalUrl ?? "")?.hostname ?? scan.domain, ...scan.settings.hosts];
  const sites = new Set(own.map(siteOf));
  return (host) => !sites.has(siteOf(host));
}

function grouped<Data>(sightings: readonly Seen<Data>[], keyOf: (seen: Seen<Data>) => string): Group<Data>[] {
  const groups = new Map<string, Group<Data>>();
  for (const seen of sightings) {
    const earlier = groups.get(keyOf(seen));
    groups.set(keyOf(seen), earlier === undefined ? [seen] : [...earlier, seen]);
  }
  return [...groups].sort(([a], [b]) => a.localeCompare(b, "en")).map(([, group]) => group);
}

function passesOf(group: readonly Seen<unknown>[]): Pass[] {
  return pass.options.filter((name) => group.some((seen) => seen.pass === name));
}

/** A home-made banner's record has a name of its own. It shows itself by coming with an answer, and stating it. */
function recordsChoice(name: string, group: Group<{ value: string }>): boolean {
  const values = new Set(group.map(({ data }) => data.value));
  // A lone 1 or `true` says too little.
  const tells = values.size > 1 || !/^(\d|true)$/.test(group[0].data.value);
  const statesIt = tells && [...values].every((value) => STATES_A_CHOICE.test(value));
  return !passesOf(group).includes("no-choice") && (NAMES_A_CHOICE.test(name) || statesIt);
}

/** Each cookie, storage key and host once, with its category and the passes that saw it. */
export function takeInventory({ scan, finalUrl, sightings }: Evidence, classify: Classify): Inventory {
  const isThirdParty = thirdPartyTest(scan, finalUrl);

  function judge(name: string, host: string, group: Group<{ value: string }>) {
    const thirdParty = isThirdParty(host);
    const guess = !thirdParty && recordsChoice(name, group) ? CHOICE_RECORD : undefined;
    const classification: Classification = classify(name, host) ?? guess ?? { category: "uncategorized" };
    const seenIn = passesOf(group);
    return {
      thirdParty,
      ...classification,
      seenIn,
      notCompliant: needsConsent(classification.category) && seenIn.some((name) => name !== "accepted"),
      firstPage: group[0].page,
      firstPageIn: Object.fromEntries(group.map((seen) => [seen.pass, seen.page])),
    };
  }

  const cookies = grouped(
    sightings.filter((seen) => seen.kind === "cookie"),
    ({ data }) => [data.name, data.domain, data.path, data.partitioned].join(";"),
  ).map((group) => {
    const { writes: _, ...cookie } = (group.find(({ data }) => data.setter !== undefined) ?? group[0]).data;
    return { ...cookie, session: cookie.lifetimeSeconds === null, ...judge(cookie.name, cookie.domain, group) };
  });
  const storage = grouped(
    sightings.filter((seen) => seen.kind === "storage"),
    ({ data }) => [data.origin, data.type, data.key].join(" "),
  ).map((group) => {
    const { writes: _, ...item } = group[0].data;
    return { ...item, ...judge(item.key, URL.parse(item.origin)?.hostname ?? scan.domain, group) };
  });
  const calls = sightings.filter((seen) => seen.kind === "host");
  const trackerCalls = calls.flatMap((seen) => {
    const tracker = trackerBehind(seen.data, isThirdParty(seen.data.host));
    return tracker === undefined ? [] : [{ ...seen, tracker }];
  });
  const hosts = grouped(calls, ({ data }) => data.host).map((group): ReportedHost => {
    const { host } = group[0].data;
    const cname = group.find(({ data }) => data.cname !== undefined)?.data.cname;
    return {
      host,
      thirdParty: isThirdParty(host),
      company: isThirdParty(host) ? companyOf(host) : undefined,
      tracker: trackerCalls.find(({ data }) => data.host === host)?.tracker,
      cname,
      requests: group.reduce((sum, { count }) => sum + count, 0),
      seenIn: passesOf(group),
      firstPage: group[0].page,
    };
  });
  return { cookies, storage, hosts, trackerCalls };
}
