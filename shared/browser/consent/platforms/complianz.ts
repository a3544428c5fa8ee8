import type { Platform } from "./platform.ts";

export const complianz: Platform = {
  name: "complianz",
  ready: "typeof cmplz_accept_all === 'function'",
  accept: "cmplz_accept_all(); cmplz_set_banner_status('dismissed')",
  reject: "cmplz_deny_all(); cmplz_set_banner_status('dismissed')",
  answered: "/cmplz_\\w*marketing=(allow|deny)/.test(document.cookie)",
  granted: "/cmplz_\\w*marketing=allow/.test(document.cookie)",
};
