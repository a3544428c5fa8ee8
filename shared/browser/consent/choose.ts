import { z } from "zod";
import { pause } from "../../waiting.ts";
import { settle } from "../settle.ts";
import type { Tab } from "../tab.ts";
import { tryAutoconsent } from "./autoconsent.ts";
import { holds, look, type Sight } from "./look.ts";
import type { Platform } from "./platforms/platform.ts";
import type { Role } from "./wording.ts";

const CONFIRMATION_MS = 2500;
const HOME_MADE = "custom";

export interface Outcome {
  readonly platform: string;
  /** Whether anything on the page was touched. If so, what follows is no longer evidence of "no choice". */
  readonly attempted: boolean;
  readonly confirmed: boolean;
}

/** Answers a banner by the platform's API, else by autoconsent, else by its buttons, until the page shows the choice. */
export async function choose(tab: Tab, sight: Sight, accept: boolean): Promise<Outcome> {
  let platform = sight.platform?.name;
  let attempted = platform !== undefined;
  let confirmed = sight.platform !== undefined && (await byApi(tab, sight.platform, accept));
  if (!confirmed && sight.frame !== undefined) {
    const rule = await tryAutoconsent(tab, sight.frame, accept);
    platform ??= rule?.toLowerCase();
    attempted ||= rule !== undefined;
    confirmed = rule !== undefined && (await bannerGoes(tab));
  }
  if (!confirmed && sight.buttons.length > 0) {
    const pressing = await byButtons(tab, accept);
    attempted ||= pressing !== "no button";
    confirmed = pressing === "confirmed";
  }
  return { platform: platform ?? HOME_MADE, attempted, confirmed };
}

async function eventually(tab: Tab, test: () => Promise<boolean>): Promise<boolean> {
  const deadline = Date.now() + CONFIRMATION_MS;
  for (let tries = 0; tab.usable && (tries < 3 || Date.now() < deadline); tries += 1) {
    await settle(tab, { horizonMs: tries === 0 ? 1000 : 0, stay: false }, Date.now() + 10_000);
    if (await test()) {
      return true;
    }
    await pause(100);
  }
  return false;
}

function bannerGoes(tab: Tab): Promise<boolean> {
  return eventually(tab, async () => (await look(tab)).frame === undefined && tab.usable);
}

async function byApi(tab: Tab, platform: Platform, accept: boolean): Promise<boolean> {
  await tab.evaluate(tab.top, `${accept ? platform.accept : platform.reject}; undefined`, z.unknown());
  return eventually(
    tab,
    async () => (await holds(tab, platform.answered)) && (accept || !(await holds(tab, platform.granted ?? "false"))),
  );
}

type Pressing = "confirmed" | "ignored" | "no button";

async function byButtons(tab: Tab, accept: boolean): Promise<Pressing> {
  const direct: Role[] = accept ? ["accept", "acknowledge"] : ["reject", "save"];
  const first = await pressAndConfirm(tab, direct, false);
  if (first !== "no button" || accept || !(await press(tab, ["settings"], {}))) {
    return first;
  }
  const opened = await eventually(tab, () => press(tab, direct, { secondLayer: true, focusOnly: true }));
  return opened ? pressAndConfirm(tab, direct, true) : "no button";
}

async function pressAndConfirm(tab: Tab, roles: readonly Role[], secondLayer: boolean): Promise<Pressing> {
  const documents = tab.documents;
  // A button that reloads the page can end the call before it answers.
  if (!(await press(tab, roles, { secondLayer })) && tab.documents === documents) {
    return "no button";
  }
  if (await bannerGoes(tab)) {
    return "confirmed";
  }
  if (!(await press(tab, roles, { secondLayer, focusOnly: true }))) {
    return "ignored";
  }
  await tab.pressEnter();
  return (await bannerGoes(tab)) ? "confirmed" : "ignored";
}

async function press(
  tab: Tab,
  roles: readonly Role[],
  how: { secondLayer?: boolean; focusOnly?: boolean },
): Promise<boolean> {
  for (const role of roles) {
    for (const frame of tab.frames) {
      // No answer means that the press removed the frame.
      if ((await tab.call(frame, z.boolean(), "press", role, how)) ?? !tab.frames.includes(frame)) {
        return true;
      }
    }
  }
  return false;
}
