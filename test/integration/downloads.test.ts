import { gzipSync, inflateRawSync } from "node:zlib";
import { afterAll, beforeAll, expect, test } from "vitest";
import { retryAfterMs } from "../../services/crawler/downloads/hosts.ts";
import { downloads } from "../../services/crawler/downloads/index.ts";
import { sha256 } from "../../shared/bus/chunks.ts";
import { decode } from "../../shared/bus/codec.ts";
import { compose } from "../../shared/bus/message.ts";
import { downloadLeases, downloadsParcel } from "../../streams/documents.ts";
import { leaseReports, parcelChunks } from "../../streams/edge.ts";
import { startStack } from "../support/stack.ts";
import { startWeb } from "../support/web.ts";

const region = { region: "local" };
const ARTICLE = `<p>${"Un testo abbastanza lungo da non essere un guscio. ".repeat(6)}</p>`;
let stack;
let web;
let edge;
let reports;
let chunks;
let leases = 0;

beforeAll(async () => {
  web = await startWeb();
  stack = await startStack();
  const env = { SPOOR_HOST_DELAY_MS: "0", SPOOR_HOST_CONCURRENCY: "2", SPOOR_DOWNLOAD_MAX_BYTES: String(2 ** 20) };
  edge = await stack.host([{ side: "edge", name: "crawler", start: downloads }], env);
  reports = stack.collect(leaseReports, region);
  chunks = stack.collect(parcelChunks, region);
});
afterAll(() => Promise.all([stack.stop(), web.stop()]));

/** Leases the URLs as the dispatcher would, and gives the lease's last report and its results in order. */
async function lease(work) {
  leases += 1;
  const ticket = { leaseId: `lease${leases}`, jobId: "job", mac: "" };
  const startBy = new Date(Date.now() + 600_000).toISOString();
  const list = work.map((item) => (typeof item === "string" ? { url: item } : item));
  await stack.client.publish(compose(downloadLeases, region, { ticket, startBy, work: list }, ticket.leaseId));
  const ours = (bodies) => bodies.filter((body) => body.ticket.leaseId === ticket.leaseId);
  await expect.poll(() => ours(reports)).toHaveLength(2);
  const report = ours(reports)[1];
  await expect.poll(() => ours(chunks)).toHaveLength(report.parcels);
  const parcels = ours(chunks).map(({ chunk }) => downloadsParcel.schema.parse(decode(inflateRawSync(chunk.bytes))));
  return { report, results: parcels.flatMap(({ results }) => results).sort((one, other) => one.index - other.index) };
}

const requestsTo = (site) => web.requests.filter((request) => request.site === site);
const textOf = ({ document }) => document.pieces.map(({ text }) => text).join("\n");

test("each URL gets one GET and one outcome", async () => {
  const packed = gzipSync("nome;tel\nAda;1\n");
  const routes = {
    "/list.pdf": { headers: { "content-encoding": "gzip", etag: '"v1"' }, body: packed },
    "/cached": (request) => ({ status: request.headers["if-none-match"] === '"v1"' ? 304 : 200 }),
    "/gone": { status: 410 },
    "/private": { status: 401 },
    "/down": { status: 500 },
    "/huge": { body: Buffer.alloc(2 ** 21) },
    "/bomb": { headers: { "content-encoding": "gzip" }, body: gzipSync(Buffer.alloc(2 ** 21)) },
    "/broken": { body: "%PDF-1.4 and no more" },
    "/reset": (request) => void request.socket.destroy(),
    "/away": { status: 302, headers: { location: "ftp://files.localhost/a" } },
  };
  for (const [path, route] of Object.entries(routes)) {
    web.routes[`files${path}`] = route;
  }
  const work = Object.keys(routes).map((path) => ({ url: web.url("files", path), etag: '"v1"' }));
  const { report, results } = await lease(work);
  expect(report.state).toBe("finished");
  expect(results).toMatchObject([
    {
      outcome: "read",
      document: { format: "text", pieces: [{ text: "nome\ttel\nAda\t1" }] },
      contentHash: sha256(Buffer.from("nome;tel\nAda;1\n")),
      bytes: packed.length,
      etag: '"v1"',
      rendered: false,
    },
    { outcome: "unchanged" },
    { outcome: "gone", status: 410 },
    { outcome: "failed", retry: false, reason: expect.stringContaining("logging in") },
    { outcome: "failed", retry: true },
    { outcome: "unreadable", reason: "it is larger than 1 MB" },
    { outcome: "unreadable", reason: "it is larger than 1 MB" },
    { outcome: "unreadable", reason: "it is a damaged pdf" },
    { outcome: "failed", retry: true },
    { outcome: "failed", retry: false },
  ]);
  const asked = requestsTo("files").map(({ method, path }) => `${method} ${path}`);
  expect(asked.sort()).toEqual(
    Object.keys(routes)
      .map((path) => `GET ${path}`)
      .sort(),
  );
});

test("redirects are followed, but not for ever, and no password is sent", async () => {
  web.routes["moved/"] = { status: 301, headers: { location: web.url("target") } };
  web.routes["target/"] = "<p>Arrivato";
  web.routes["loop/"] = { status: 302, headers: { location: "/" } };
  const { results } = await lease([web.url("moved").replace("//", "//user:secret@"), web.url("loop")]);
  expect(textOf(results[0])).toBe("Arrivato");
  expect(results[1]).toMatchObject({ outcome: "failed", retry: false, reason: "it redirects more than 10 times" });
  expect(requestsTo("moved")[0].headers.authorization).toBeUndefined();
});

test("only a page that needs its scripts is rendered, with no second download", async () => {
  web.routes["app/"] = `${ARTICLE}<div id="root"></div><script src="/app.js"></script>`;
  web.routes["app/app.js"] = { body: "fetch('/data').then(r => r.text()).then(t => root.textContent = t)" };
  web.routes["app/data"] = "ada@example.com";
  web.routes["article/"] = `${ARTICLE}<script src="/stats.js"></script>`;
  const { results } = await lease([web.url("app"), web.url("article")]);
  expect(results.map(({ rendered }) => rendered)).toEqual([true, false]);
  expect(textOf(results[0])).toContain("ada@example.com");
  expect(requestsTo("app").filter(({ path }) => path === "/")).toHaveLength(1);
  expect(requestsTo("article")).toHaveLength(1);
});

test("a host has only so many requests open, and does not hold up another", async () => {
  const held = [];
  web.routes["slow/*"] = (_, response) => void held.push(response);
  web.routes["quick/"] = "<p>ok";
  const slow = lease([1, 2, 3, 4].map((page) => web.url("slow", `/${page}`)));
  await expect.poll(() => held).toHaveLength(2);
  expect((await lease([web.url("quick")])).results).toMatchObject([{ outcome: "read" }]);
  expect(held).toHaveLength(2);
  web.routes["slow/*"] = "<p>ok";
  for (const response of held) {
    response.end("<p>ok");
  }
  expect((await slow).results.map(({ outcome }) => outcome)).toEqual(["read", "read", "read", "read"]);
});

test("a short Retry-After is waited out, and a long one closes the host", async () => {
  web.routes["busy/"] = () =>
    requestsTo("busy").length === 1 ? { status: 503, headers: { "retry-after": "1" } } : "<p>ok";
  web.routes["closed/*"] = { status: 429, headers: { "retry-after": "3600" } };
  const closed = { outcome: "failed", retry: true, retryAfterSeconds: expect.toSatisfy((seconds) => seconds > 3000) };
  expect((await lease([web.url("busy"), web.url("closed")])).results).toMatchObject([{ outcome: "read" }, closed]);
  expect((await lease([web.url("closed", "/other")])).results).toMatchObject([closed]);
  expect(requestsTo("closed")).toHaveLength(1);
});

test("Retry-After may be a date", () => {
  const now = Date.parse("2024-01-01T00:00:00Z");
  const headers = ["Mon, 01 Jan 2024 00:01:00 GMT", "Sun, 31 Dec 2023 00:00:00 GMT", "soon"];
  expect(headers.map((header) => retryAfterMs(header, now))).toEqual([60_000, 0, undefined]);
});

test("a node that stops returns its lease, and blames no URL", async () => {
  web.routes["endless/"] = () => undefined;
  const returned = lease([web.url("endless")]);
  await expect.poll(() => requestsTo("endless")).toHaveLength(1);
  await edge.stop();
  expect(await returned).toMatchObject({ report: { state: "returned" }, results: [] });
});
