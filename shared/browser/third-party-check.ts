import type { Browser } from "playwright";
import { Failure } from "../errors.ts";

const checks = new WeakMap<Browser, Promise<void>>();

/** A browser that blocks third-party cookies would find sites cleaner than they are. Checked once for each launch. */
export function requireThirdPartyCookies(browser: Browser): Promise<void> {
  const check = checks.get(browser) ?? setCookieInFrame(browser);
  checks.set(browser, check);
  check.catch(() => checks.delete(browser));
  return check;
}

async function setCookieInFrame(browser: Browser): Promise<void> {
  const context = await browser.newContext();
  try {
    // Both pages are answered here, so nothing is sent.
    const pages: Record<string, string> = {
      "https://first.invalid/": '<iframe src="https://third.invalid/"></iframe>',
      "https://third.invalid/": '<script>document.cookie = "check=1; SameSite=None; Secure"; document.cookie</script>',
    };
    await context.route("**", (route) =>
      route.fulfill({ contentType: "text/html", body: pages[route.request().url()] ?? "" }),
    );
    await (await context.newPage()).goto("https://first.invalid/");
    if ((await context.cookies()).length === 0) {
      throw new Failure(
        "This Chromium blocks third-party cookies, so a scan would miss them. " +
          "Lift its BlockThirdPartyCookies policy, or set SPOOR_CHROMIUM to another browser.",
      );
    }
  } finally {
    await context.close();
  }
}
