import type { Platform } from "./platform.ts";

export const cookiebot: Platform = {
  name: "cookiebot",
  ready: "typeof Cookiebot.submitCustomConsent === 'function'",
  accept: "Cookiebot.submitCustomConsent(true, true, true)",
  reject: "Cookiebot.submitCustomConsent(false, false, false)",
  answered: "Cookiebot.hasResponse",
  granted: "Cookiebot.consent.statistics || Cookiebot.consent.marketing",
};
