const interstitials: readonly [vendor: string, pattern: RegExp][] = [
  ["Cloudflare", /_cf_chl_opt|<title>(Just a moment|Attention Required! \| Cloudflare)/i],
  ["DataDome", /captcha-delivery\.com/],
  ["HUMAN", /id="px-captcha"/],
  ["Imperva", /Incapsula incident ID|_Incapsula_Resource\?(CWUDNSAI|SWUDNSAI)/],
  ["Akamai", /<title>Access Denied<[\s\S]*(edgesuite|Reference #)|id="sec-if-cpt-container"/],
  ["Sucuri", /sucuri_cloudproxy_js/],
  ["Anubis", /id="anubis_challenge"/],
];
const PLEA = /captcha|verify (that )?you are (a )?human|are you a robot|checking your browser|unusual traffic/i;

/** Whose bot challenge answered in a page's place, if one did. A form that merely has a CAPTCHA is none. */
export function challengeIn(status: number, headers: Record<string, string>, html: string): string | undefined {
  if (headers["cf-mitigated"] === "challenge") {
    return "Cloudflare";
  }
  if (/^(challenge|captcha)$/.test(headers["x-amzn-waf-action"] ?? "")) {
    return "AWS WAF";
  }
  const known = interstitials.find(([, pattern]) => pattern.test(html))?.[0];
  return known ?? ([403, 429, 503].includes(status) && PLEA.test(html) ? "an unknown vendor" : undefined);
}
