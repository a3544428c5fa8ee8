import type { Platform } from "./platform.ts";

export const onetrust: Platform = {
  name: "onetrust",
  ready: "typeof OneTrust.AllowAll === 'function'",
  accept: "OneTrust.AllowAll()",
  reject: "OneTrust.RejectAll()",
  answered: "OneTrust.IsAlertBoxClosed()",
};
