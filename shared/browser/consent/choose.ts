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
    confirmed = rule !== undefined && (await bannerGoes(tab, sight));
  }
  if (!confirmed && sight.buttons.length > 0) {
    const pressing = await byButtons(tab, sight, accept);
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

const asks = ({ buttons }: Sight): boolean => buttons.some(({ role }) => ["accept", "reject", "save"].includes(role));

/** What remains may be a blocked video's placeholder or a word of thanks, and not the banner that was answered. */
function bannerGoes(tab: Tab, before: Sight): Promise<boolean> {
  return eventually(tab, async () => {
    const now = await look(tab);
    const isPlaceholder = before.floating && !now.floating;
    return tab.usable && (now.frame === undefined || isPlaceholder || (asks(before) && !asks(now)));
  });
}

async function byApi(tab: Tab, platform: Platform, accept: boolean): Promise<boolean> {
  await tab.evaluate(tab.top, `${accept ? platform.accept : platform.reject}; undefined`, z.unknown());
  return eventually(
    tab,
    async () => (await holds(tab, platform.answered)) && (accept || !(await holds(tab, platform.granted ?? "false"))),
  );
}

type Pressing = "confirmed" | "ignored" | "no button";

interface Manner {
  /** Which way the switches are set before a choice is saved. */
  readonly accept: boolean;
  readonly secondLayer?: boolean;
  readonly focusOnly?: boolean;
}

async function byButtons(tab: Tab, sight: Sight, accept: boolean): Promise<Pressing> {
  const direct: Role[] = accept ? ["accept", "acknowledge", "save"] : ["reject", "save"];
  const first = await pressAndConfirm(tab, sight, direct, { accept });
  if (first !== "no button" || !(await press(tab, ["settings"], { accept }))) {
    return first;
  }
  const opened = await eventually(tab, () => press(tab, direct, { accept, secondLayer: true, focusOnly: true }));
  return opened ? pressAndConfirm(tab, sight, direct, { accept, secondLayer: true }) : "no button";
}

async function pressAndConfirm(tab: Tab, sight: Sight, roles: readonly Role[], how: Manner): Promise<Pressing> {
  if (!(await press(tab, roles, how))) {
    return "no button";
  }
  if (await bannerGoes(tab, sight)) {
    return "confirmed";
  }
  if (!(await press(tab, roles, { ...how, focusOnly: true }))) {
    return "ignored";
  }
  await tab.pressEnter();
  return (await bannerGoes(tab, sight)) ? "confirmed" : "ignored";
}

async function press(tab: Tab, roles: readonly Role[], how: Manner): Promise<boolean> {
  // The second layer may open in any frame.
  const frames = how.secondLayer ? tab.frames : [(await look(tab)).frame].flatMap((frame) => frame ?? []);
  for (const role of roles) {
    for (const frame of frames) {
      // A press that removes its frame or leaves the page ends the call with no answer.
      if ((await tab.call(frame, z.boolean(), "press", role, how)) ?? (tab.usable && !how.secondLayer)) {
        return true;
      }
    }
  }
  return false;
}
