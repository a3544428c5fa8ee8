import { z } from "zod";
import type { Banner } from "../../../streams/scan-work.ts";
import type { Frame, Tab } from "../tab.ts";
import { platforms } from "./platforms/index.ts";
import type { Platform } from "./platforms/platform.ts";
import { roles } from "./wording.ts";

const button = z.object({ label: z.string(), role: z.enum([...roles, "other"]), link: z.boolean() });
const found = z.object({ hinted: z.boolean(), floating: z.boolean(), buttons: z.array(button) });
type Button = z.infer<typeof button>;

/** What a page shows of a consent question. */
export interface Sight {
  readonly platform: Platform | undefined;
  /** The frame with something that looks like a banner. */
  readonly frame: Frame | undefined;
  /** Whether it lies over the page, as banners do, or in its flow. */
  readonly floating: boolean;
  /** Empty where its wording is not understood. */
  readonly buttons: readonly Button[];
}

const attempt = (expression: string): string => `(() => { try { return Boolean(${expression}) } catch {} })()`;
const WHICH_PLATFORM = `[${platforms.map(({ ready }) => attempt(ready))}].indexOf(true)`;

export async function holds(tab: Tab, expression: string): Promise<boolean> {
  return (await tab.evaluate(tab.top, `(async () => Boolean(await (${expression})))()`, z.boolean())) === true;
}

export async function look(tab: Tab): Promise<Sight> {
  const [index = -1, ...frames] = await Promise.all([
    tab.read(tab.top, WHICH_PLATFORM, z.number()),
    ...tab.frames.map(async (frame) => {
      const seen = await tab.read(frame, "__spoor.banner()", found);
      return { frame, ...(seen?.hinted && !(await tab.isHidden(frame)) ? seen : undefined) };
    }),
  ]);
  const understood = frames.filter(({ buttons = [] }) => buttons.length > 0);
  const best = understood.find(({ floating }) => floating) ?? understood[0] ?? frames.find(({ hinted }) => hinted);
  return {
    platform: platforms[index],
    frame: best?.frame,
    floating: best?.floating ?? false,
    buttons: best?.buttons ?? [],
  };
}

/** A button whose words are not understood may be the refusal, so it keeps the banner from being accused. */
export function refusalOn(buttons: readonly Button[]): Banner["refusal"] {
  const has = (wanted: Button["role"]): boolean => buttons.some(({ role }) => role === wanted);
  if (has("reject") || has("save")) {
    return "offered";
  }
  if (buttons.length === 0 || buttons.some(({ role, link }) => role === "other" && !link)) {
    return "unknown";
  }
  if (has("settings")) {
    return "behind-settings";
  }
  return has("accept") ? "absent" : "notice";
}
