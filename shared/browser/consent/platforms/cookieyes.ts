import type { Platform } from "./platform.ts";

export const cookieyes: Platform = {
  name: "cookieyes",
  ready: "typeof performBannerAction === 'function'",
  accept: "performBannerAction('accept_all')",
  reject: "performBannerAction('reject')",
  answered: "getCkyConsent().isUserActionCompleted",
  granted: "getCkyConsent().categories.analytics || getCkyConsent().categories.advertisement",
};
