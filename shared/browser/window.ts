import type { CDPSession } from "playwright";

/** With no part of the page in its window, Chromium would give it one frame a second. */
const SMALL_WINDOW = { width: 500, height: 200 };
const TOOLBAR_HEIGHT = 87;

/**
 * Headless Chromium still draws each window, toolbar and all, which is a quarter of its work on a light page. The
 * page's own size is emulated, so its layout, its frames and its screenshot are the same in a small window.
 */
export async function shrinkWindow(session: CDPSession): Promise<void> {
  const { windowId } = await session.send("Browser.getWindowForTarget");
  await session.send("Browser.setWindowBounds", { windowId, bounds: SMALL_WINDOW });
}

function reportSize(toolbarHeight: number): void {
  Object.defineProperty(window, "outerWidth", { get: () => screen.width });
  Object.defineProperty(window, "outerHeight", { get: () => screen.height + toolbarHeight });
}

/** Runs in each frame, so that no script takes the small window for a phone's or a robot's. */
export const USUAL_WINDOW = `(${reportSize})(${TOOLBAR_HEIGHT})`;
