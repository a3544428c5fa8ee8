import type { Platform } from "./platform.ts";

export const usercentricsV3: Platform = {
  name: "usercentrics",
  ready: "typeof __ucCmp.acceptAllConsents === 'function'",
  accept: "__ucCmp.acceptAllConsents().then(() => __ucCmp.saveConsents()).then(() => __ucCmp.closeCmp())",
  reject: "__ucCmp.denyAllConsents().then(() => __ucCmp.saveConsents()).then(() => __ucCmp.closeCmp())",
  answered: "__ucCmp.getConsentDetails().then(({ consent }) => /^explicit$/i.test(consent.type))",
  granted: "__ucCmp.getConsentDetails().then(({ consent }) => consent.status === 'ALL_ACCEPTED')",
};
