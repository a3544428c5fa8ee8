import { z } from "zod";
import type { Signal } from "../../../streams/scan-work.ts";
import type { Bridge } from "../in-page/bridge.ts";
import type { Collector } from "./collector.ts";

/** In the order of their letters in `gcd`. */
const CONSENT_TYPES = ["ad_storage", "analytics_storage", "ad_user_data", "ad_personalization"];
const GOOGLE_TAG = /\/gtm\.js\?|\/gtag\/js\?|[?&;]gc[sd]=|[?&]tid=G-/;

type Settings = Record<string, "granted" | "denied">;
type GoogleTag = Extract<Signal, { kind: "google-tag" }>;

const commands = z.array(z.object({ action: z.string(), settings: z.record(z.string(), z.unknown()) }));
type Command = z.infer<typeof commands>[number];

function inPage(bridge: Bridge): void {
  bridge.calls.consentCommands = () => {
    const layer: unknown = Reflect.get(window, "dataLayer");
    const entries = Array.isArray(layer) ? layer.filter((entry) => entry?.[0] === "consent") : [];
    return entries.map((entry) => ({ action: entry[1], settings: entry[2] }));
  };
}

/** Google Consent Mode as the page's `gtag("consent", …)` calls and its requests show it. The requests have the last word. */
export function readConsentMode(given: readonly Command[], urls: readonly string[]): GoogleTag {
  const defaults: Settings = {};
  const state: Settings = {};
  // A default for some regions says nothing of the others, so a denial anywhere is taken as meant for Europe.
  for (const { action, settings } of given) {
    for (const type of CONSENT_TYPES) {
      const value = settings[type];
      if (value === "granted" || value === "denied") {
        if (action === "default" && defaults[type] !== "denied") {
          defaults[type] = value;
        }
        state[type] = action === "default" ? (defaults[type] ?? value) : value;
      }
    }
  }
  for (const url of urls) {
    const gcd = /[?&;]gcd=(\w+)/.exec(url)?.[1] ?? "";
    const gcs = /[?&;]gcs=G1([01-]{2})/.exec(url)?.[1] ?? "";
    CONSENT_TYPES.forEach((type, index) => {
      const letter = gcd[2 + 2 * index] ?? "l";
      if (/[pqrtuv]/.test(letter)) {
        defaults[type] = /[pqr]/.test(letter) ? "denied" : "granted";
      }
      if (/[mnpqrtuv]/.test(letter)) {
        state[type] = /[nrtv]/.test(letter) ? "granted" : "denied";
      } else if (/[01]/.test(gcs[index] ?? "")) {
        state[type] = gcs[index] === "1" ? "granted" : "denied";
      }
    });
  }
  return { kind: "google-tag", defaults, state };
}

export const googleTag: Collector = {
  name: "Google Consent Mode",
  inPage,
  start:
    ({ tab, requests }) =>
    async () => {
      const urls = requests.map((request) => request.url()).filter((url) => GOOGLE_TAG.test(url));
      const given = (await tab.read(tab.top, "__spoor.consentCommands()", commands)) ?? [];
      return { signals: urls.length + given.length > 0 ? [readConsentMode(given, urls)] : [] };
    },
};
