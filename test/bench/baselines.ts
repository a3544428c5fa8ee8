import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { chromium } from "playwright";
import { packagePath } from "../../shared/package.ts";
import { requireProgram } from "../../shared/programs.ts";
import { secondsOf } from "./figures.ts";

const TABS = 4;
const PEERS_FOLDER = packagePath("test/bench/.peers");
const PEERS = { "@crawlee/playwright": "3.18.1", "@slashgear/gdpr-cookie-scanner": "3.8.2", playwright: "1.66.1" };
const run = promisify(execFile);

/** The system's Chromium, which can resolve no name but the benchmark's own. */
function launchOptions() {
  return {
    executablePath: process.env.SPOOR_CHROMIUM ?? requireProgram("chromium"),
    args: [
      "--host-resolver-rules=MAP *.localhost 127.0.0.1, MAP * ~NOTFOUND",
      "--no-proxy-server",
      "--disable-background-networking",
      "--disable-component-update",
      "--disable-sync",
    ],
  };
}

/** Pages a second that bare Playwright loads in four tabs, capturing nothing. The browser's start is not counted. */
export async function bareBrowserRate(urls) {
  const browser = await chromium.launch(launchOptions());
  try {
    const context = await browser.newContext();
    const tabs = await Promise.all(Array.from({ length: TABS }, () => context.newPage()));
    const queue = urls.values();
    async function work(tab) {
      for (const url of queue) {
        assert.equal((await tab.goto(url)).status(), 200);
      }
    }
    return urls.length / (await secondsOf(() => Promise.all(tabs.map(work))));
  } finally {
    await browser.close();
  }
}

async function installPeers() {
  const stamp = join(PEERS_FOLDER, "installed.json");
  const manifest = JSON.stringify({ private: true, dependencies: PEERS });
  if (existsSync(stamp) && readFileSync(stamp, "utf8") === manifest) {
    return;
  }
  console.error("  Installing the peers…");
  mkdirSync(PEERS_FOLDER, { recursive: true });
  writeFileSync(join(PEERS_FOLDER, "package.json"), manifest);
  await run("npm", ["install", "--prefix", PEERS_FOLDER, "--ignore-scripts", "--no-audit", "--no-fund"]);
  writeFileSync(stamp, manifest);
}

/** Runs a script of `peers/` in a process of its own, and gives the JSON that it prints last. */
export async function runPeer(name, url, cwd) {
  await installPeers();
  const task = JSON.stringify({ url, launchOptions: launchOptions(), packages: `${PEERS_FOLDER}/` });
  const { stdout } = await run(process.execPath, [packagePath(`test/bench/peers/${name}.js`), task], { cwd });
  return JSON.parse(stdout.trimEnd().split("\n").at(-1));
}
