import { createHash } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import * as undici from "undici";
import { afterAll, beforeAll, expect, test } from "vitest";
import { Chromium } from "../../shared/browser/chromium.ts";
import { guardedAgent } from "../../shared/egress/agent.ts";
import { EgressGuard, RefusedAddress } from "../../shared/egress/guard.ts";
import { createLogger } from "../../shared/log.ts";
import { readSettings } from "../../shared/settings/read.ts";
import { nodeSettings } from "../../shared/settings/system.ts";
import { startWeb } from "../support/web.ts";

// Two servers of this test's own, on one port: 127.0.0.1 is allowed, and 127.0.0.2 stands for the private network.
const addresses = { "inside.localhost": "127.0.0.2" };
const resolver = async (host) => [{ address: addresses[host] ?? "127.0.0.1", family: 4 }];
const guard = new EgressGuard(["127.0.0.1/32"], resolver);
let reachedInside = 0;
let web;
let inside;
let chromium;

beforeAll(async () => {
  web = await startWeb({ "open/": "<h1>Open</h1>", "moving/": { headers: { connection: "close" }, body: "here" } });
  web.routes["open/to-name"] = { status: 302, headers: { location: web.url("inside") } };
  web.routes["open/to-address"] = { status: 302, headers: { location: `http://127.0.0.2:${web.port}/` } };
  web.server.on("upgrade", ({ headers }, socket) => {
    const proof = createHash("sha1").update(`${headers["sec-websocket-key"]}258EAFA5-E914-47DA-95CA-C5AB0DC85B11`);
    const fields = ["Upgrade: websocket", "Connection: Upgrade", `Sec-WebSocket-Accept: ${proof.digest("base64")}`];
    socket.on("error", () => undefined).resume();
    socket.end(["HTTP/1.1 101 Switching Protocols", ...fields, "\r\n"].join("\r\n"));
  });
  inside = createServer((_, response) => response.end()).on("connection", () => {
    reachedInside += 1;
  });
  await once(inside.listen(web.port, "127.0.0.2"), "listening");
  chromium = Chromium.hold({ guard, settings: readSettings(nodeSettings, process.env), log: createLogger("silent") });
});

afterAll(async () => {
  await chromium.release();
  inside.close();
  await web.stop();
});

test("downloads and webhooks reach no refused address, by name, by redirect, or by a name that moves", async () => {
  const dispatcher = guardedAgent(guard);
  const outcome = (url) =>
    undici.fetch(url, { dispatcher }).then(
      (response) => response.text(),
      ({ cause }) => cause,
    );
  for (const url of [web.url("inside"), web.url("open", "/to-name"), web.url("open", "/to-address")]) {
    expect(await outcome(url)).toBeInstanceOf(RefusedAddress);
  }
  expect(await outcome(web.url("moving"))).toBe("here");
  addresses["moving.localhost"] = "127.0.0.2";
  expect((await outcome(web.url("moving"))).message).toContain("add its range to SPOOR_ALLOW_PRIVATE");
  expect(reachedInside).toBe(0);
  await dispatcher.close();
});

test("a connection goes to the address that was checked, whatever the name says next", async () => {
  const answers = ["127.0.0.1", "127.0.0.2"];
  const shifting = new EgressGuard(["127.0.0.1/32"], async () => [{ address: answers.shift(), family: 4 }]);
  const socket = await shifting.connect("shifting.localhost", web.port);
  expect(socket.remoteAddress).toBe("127.0.0.1");
  socket.destroy();
});

test("the browser reaches no refused address by redirect, sub-resource, worker or WebSocket", async () => {
  await chromium.withContext("scan", async (context, proxy) => {
    const page = await context.newPage();
    await page.goto(web.url("open"));
    const attempt = (host) =>
      page.evaluate((origin) => {
        const settled = (target, event) =>
          new Promise((resolve) => {
            target.addEventListener(event, ({ data = true }) => resolve(data));
            target.addEventListener("error", () => resolve(false));
          });
        const request = `fetch("http://${origin}/", { mode: "no-cors" }).then(() => true, () => false)`;
        return Promise.all([
          fetch(`http://${origin}/`, { mode: "no-cors" }).then(
            () => true,
            () => false,
          ),
          settled(new Worker(URL.createObjectURL(new Blob([`${request}.then(postMessage)`]))), "message"),
          settled(new WebSocket(`ws://${origin}/`), "open"),
        ]);
      }, `${host}:${web.port}`);
    expect(await attempt("open.localhost")).toEqual([true, true, true]);
    expect(await attempt("inside.localhost")).toEqual([false, false, false]);
    expect(await attempt("127.0.0.2")).toEqual([false, false, false]);
    await expect(page.goto(web.url("open", "/to-address"))).rejects.toThrow("net::ERR");
    expect(proxy.failureOf("127.0.0.2")).toContain("is a private address");
  });
  expect(reachedInside).toBe(0);
});
