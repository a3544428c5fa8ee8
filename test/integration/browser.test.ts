import { createSocket } from "node:dgram";
import { once } from "node:events";
import { mkdirSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { chromium as launcher } from "playwright";
import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { Chromium } from "../../shared/browser/chromium.ts";
import { requireThirdPartyCookies } from "../../shared/browser/third-party-check.ts";
import { EgressGuard } from "../../shared/egress/guard.ts";
import { createLogger } from "../../shared/log.ts";
import { requireProgram } from "../../shared/programs.ts";
import { html } from "../support/scans.ts";
import { scratchFolder } from "../support/scratch.ts";
import { startWeb } from "../support/web.ts";

const temporary = scratchFolder();
const profiles = () => readdirSync(temporary).filter((name) => name.startsWith("spoor-browser-"));
const asked = new Set();
let web;
let chromium;

beforeAll(async () => {
  vi.stubEnv("TMPDIR", temporary);
  mkdirSync(join(temporary, "spoor-browser-1-gone-abcdef"));
  web = await startWeb({ "site/": html('<form><input name="email"><input type="password"></form>') });
  // Resolves nothing but the test's own site, and notes whatever else the browser asks for.
  const guard = new EgressGuard(["127.0.0.0/8"], async (host) => {
    asked.add(host);
    return host === "site.localhost" ? [{ address: "127.0.0.1", family: 4 }] : [];
  });
  chromium = Chromium.hold({ guard, settings: {}, log: createLogger("silent") });
});
afterAll(() => web.stop());

async function openSite(context) {
  const page = await context.newPage();
  await page.goto(web.url("site"));
  return page;
}

test("the browser asks for nothing of its own, and WebRTC sends no datagram round the proxy", async () => {
  const stun = createSocket("udp4");
  const datagrams = [];
  await once(stun.on("message", (datagram) => datagrams.push(datagram)).bind(0, "127.0.0.1"), "listening");
  await chromium.withContext("scan", async (context) =>
    (await openSite(context)).evaluate(async (port) => {
      const peer = new RTCPeerConnection({ iceServers: [{ urls: `stun:127.0.0.1:${port}` }] });
      peer.createDataChannel("probe");
      const gathered = new Promise((resolve) =>
        peer.addEventListener("icecandidate", ({ candidate }) => candidate || resolve()),
      );
      await peer.setLocalDescription();
      await gathered;
    }, stun.address().port),
  );
  stun.close();
  expect(datagrams).toEqual([]);
  expect([...asked]).toEqual(["site.localhost"]);
});

test("the start-up check passes Spoor's browser, and refuses one that blocks third-party cookies", async () => {
  await chromium.withContext("scan", (context) => requireThirdPartyCookies(context.browser()));
  const blocking = await launcher.launch({
    executablePath: requireProgram("chromium"),
    args: ["--test-third-party-cookie-phaseout", "--host-resolver-rules=MAP * ~NOTFOUND"],
  });
  try {
    await expect(requireThirdPartyCookies(blocking)).rejects.toThrow("blocks third-party cookies");
  } finally {
    await blocking.close();
  }
});

test("a crashed browser is replaced, and no profile is left: its own, the next one's or an earlier process's", async () => {
  const [first] = profiles();
  expect(profiles()).toEqual([expect.stringContaining(`-${process.pid}-`)]);
  await chromium.withContext("scan", async (context) => {
    const { processInfo } = await (await context.browser().newBrowserCDPSession()).send("SystemInfo.getProcessInfo");
    const gone = new Promise((resolve) => context.browser().once("disconnected", resolve));
    process.kill(processInfo.find(({ type }) => type === "browser").id, "SIGKILL");
    await gone;
  });
  expect(await chromium.withContext("scan", async (context) => (await openSite(context)).title())).toBe("Shop");
  await expect.poll(profiles).not.toContain(first);
  await chromium.release();
  await expect.poll(profiles).toEqual([]);
});
