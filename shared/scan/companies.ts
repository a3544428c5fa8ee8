import thirdPartyWeb from "third-party-web/nostats-subset.js";
import type { SeenHost } from "../../streams/scan-work.ts";
import { isWithin } from "./sites.ts";

/** The `social` and `marketing` groups also hold image hosts and shop systems, so only these of them count. */
const TRACKING_PLATFORMS =
  /^(Facebook|Twitter|LinkedIn|Pinterest|TikTok|Snapchat|VK|AddThis|ShareThis|Disqus|Hubspot|Marketo|Klaviyo)/i;
/** These count visits without storing or reading anything on the device. */
const COOKIELESS = /^(Plausible|Fathom|Simple Analytics|Cloudflare)/i;

/** Where trackers have their customers point a first-party name. */
const CLOAKING_DOMAINS: Readonly<Record<string, readonly string[]>> = {
  "Adobe Experience Cloud": ["omtrdc.net", "2o7.net", "data.adobedc.net"],
  Criteo: ["dnsdelegation.io", "storetail.io"],
  Eulerian: ["eulerian.net"],
  "Piano Analytics": ["at-o.net"],
  Keyade: ["keyade.com"],
  "Commanders Act": ["tagcommander.com", "commander1.com"],
  Mapp: ["wt-eu02.net", "webtrekk.net"],
  Wizaly: ["wizaly.com"],
  "Oracle Eloqua": ["hs.eloqua.com"],
  "Salesforce Pardot": ["go.pardot.com"],
  "Act-On": ["actonsoftware.com", "actonservice.com"],
};

export function companyOf(host: string): string | undefined {
  const entity = thirdPartyWeb.getEntity(`https://${host}/`);
  return entity?.company ?? entity?.name;
}

/** The tracking product that a host belongs to. */
export function trackerAt(host: string): string | undefined {
  const cloaker = Object.entries(CLOAKING_DOMAINS).find(([, domains]) =>
    domains.some((domain) => isWithin(host, domain)),
  );
  const { name = "", category = "" } = thirdPartyWeb.getEntity(`https://${host}/`) ?? {};
  const tracks = (["ad", "analytics"].includes(category) || TRACKING_PLATFORMS.test(name)) && !COOKIELESS.test(name);
  return cloaker?.[0] ?? (tracks ? name : undefined);
}

/** A tracker's own site is not accused of calling itself. */
export function trackerBehind({ host, beacon, cname }: SeenHost, thirdParty: boolean): string | undefined {
  return beacon ?? (cname === undefined ? undefined : trackerAt(cname)) ?? (thirdParty ? trackerAt(host) : undefined);
}
