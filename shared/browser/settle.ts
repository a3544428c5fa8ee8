import { z } from "zod";
import type { Advance } from "./in-page/clock.ts";
import type { Tab } from "./tab.ts";

const progress = z.enum(["busy", "paused", "ran", "idle"]);
let settlings = 0;

/**
 * Waits for the page's requests and runs its timers up to a horizon, in every frame, until neither leads to more or
 * the deadline comes. Tells whether the page did anything. `until` is asked now and then, and can end it early.
 */
export async function settle(
  tab: Tab,
  reach: Omit<Advance, "id">,
  deadline: number,
  until?: () => Promise<boolean>,
): Promise<boolean> {
  settlings += 1;
  const advance = { ...reach, id: settlings, pausing: until !== undefined };
  const activity = (): number => tab.traffic.begun + tab.documents;
  let active = false;
  while (tab.usable && Date.now() < deadline) {
    await tab.traffic.quiet(deadline);
    const before = activity();
    const answers = await Promise.all(tab.frames.map((frame) => tab.call(frame, progress, "advance", advance)));
    if (answers.includes("paused")) {
      if (await until?.()) {
        return true;
      }
    } else if (activity() === before && !answers.includes("busy")) {
      return active || answers.includes("ran");
    }
    active = true;
  }
  return active;
}

/** Does what wakes the trackers that wait for a sign of a person. */
export async function stir(tab: Tab): Promise<void> {
  if ((await tab.call(tab.top, z.boolean(), "stir")) || tab.frames.length > 1) {
    await Promise.all([tab.moveMouse(200, 200), tab.moveMouse(640, 400)]);
  }
}

/** Some trackers write or send only as the visitor goes. */
export async function takeLeave(tab: Tab, deadline: number): Promise<void> {
  if (await tab.call(tab.top, z.boolean(), "leave")) {
    await settle(tab, { horizonMs: 0, stay: true }, deadline);
  }
}
