import type { Platform } from "./platform.ts";

export const iubenda: Platform = {
  name: "iubenda",
  ready: "typeof _iub.cs.api.acceptAll === 'function'",
  accept: "_iub.cs.api.acceptAll()",
  reject: "_iub.cs.api.rejectAll()",
  answered: "_iub.cs.api.isPreferenceExpressed()",
};
