import { getDomain } from "tldts";

/** The registrable domain, which is what makes a party first or third. Each name under `.localhost` is its own. */
export function siteOf(host: string): string {
  const name = host.replace(/^\*?\./, "");
  return getDomain(name, { allowPrivateDomains: true }) ?? name;
}

export function isWithin(host: string, domain: string): boolean {
  return host === domain || host.endsWith(`.${domain}`);
}

export function withoutWww(host: string): string {
  return host.replace(/^www\./, "");
}

/** A typed host as browsers write it: lower case, Punycode, no port. A leading `*.` stays. */
export function canonicalHost(typed: string): string {
  const wildcard = typed.startsWith("*.") ? "*." : "";
  return wildcard + (URL.parse(`http://${typed.slice(wildcard.length)}`)?.hostname ?? typed);
}
