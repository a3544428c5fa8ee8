import type { Platform } from "./platform.ts";

export const cookiehub: Platform = {
  name: "cookiehub",
  ready: "typeof cookiehub.allowAll === 'function'",
  accept: "cookiehub.allowAll()",
  reject: "cookiehub.denyAll()",
  answered: "cookiehub.hasAnswered()",
  granted: "cookiehub.hasConsented('marketing')",
};
