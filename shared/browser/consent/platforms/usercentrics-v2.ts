import type { Platform } from "./platform.ts";

export const usercentricsV2: Platform = {
  name: "usercentrics",
  ready: "!window.__ucCmp && UC_UI.isInitialized()",
  accept: "UC_UI.acceptAllConsents().then(() => UC_UI.closeCMP())",
  reject: "UC_UI.denyAllConsents().then(() => UC_UI.closeCMP())",
  answered: "localStorage.getItem('uc_user_interaction') === 'true'",
};
