import { z } from "zod";
import type { Bridge } from "../in-page/bridge.ts";
import type { Collector } from "./collector.ts";

const tcData = z.object({
  tcString: z.string().regex(/^[\w.-]{0,20000}$/),
  cmpId: z.int().optional().catch(undefined),
});

function inPage(bridge: Bridge): void {
  const wait = window.setTimeout.bind(window);
  bridge.calls.tcf = () => {
    const api: unknown = Reflect.get(window, "__tcfapi");
    if (typeof api !== "function") {
      return undefined;
    }
    return new Promise((resolve) => {
      wait(() => resolve({ tcString: "" }), 500);
      // Version 2.2 dropped `getTCData`; a listener is called at once with the present state.
      for (const command of ["addEventListener", "getTCData"]) {
        api(command, 2, (data?: { tcString?: string; cmpId?: number }) => {
          if (data) {
            resolve({ tcString: data.tcString ?? "", cmpId: data.cmpId });
          }
        });
      }
    });
  };
}

/** The IAB's Transparency and Consent Framework. */
export const tcf: Collector = {
  name: "TCF",
  inPage,
  start:
    ({ tab }) =>
    async () => {
      const data = await tab.read(tab.top, "__spoor.tcf()", tcData);
      return { signals: data === undefined ? [] : [{ kind: "tcf", ...data }] };
    },
};
