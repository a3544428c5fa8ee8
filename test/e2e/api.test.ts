import { createHmac } from "node:crypto";
import { afterAll, beforeAll, expect, test } from "vitest";
import { operations } from "../../services/gateway/api/index.ts";
import { coreServiceNames, edgeServiceNames } from "../../streams/declare.ts";
import { gatewayAddress } from "../../streams/gateway.ts";
import { spoor } from "../support/cli.ts";
import { startStack } from "../support/stack.ts";
import { startWeb } from "../support/web.ts";
import { addWorld, apiClient, leakedCustomers, rosterCsv } from "../support/world.ts";

let stack;
let web;
let world;
let base;
let operator;
let owner;
let job;
let sweep;

async function tokenFor(tenant, name = tenant) {
  return apiClient(base, (await operator("POST /api/tokens", { name, tenant })).body.token);
}

beforeAll(async () => {
  web = await startWeb({ "hooks/": "ok", "slow/": () => undefined });
  world = addWorld(web, "secret");
  const env = { SPOOR_ALLOW_PRIVATE: "127.0.0.1/32", SPOOR_TRUSTED_PROXIES: "127.0.0.1/32", SPOOR_UPLOAD_MAX_MB: "1" };
  stack = await startStack([...coreServiceNames, ...edgeServiceNames], env);
  ({ url: base } = await stack.client.ask(gatewayAddress, {}));
  operator = apiClient(base, stack.env.SPOOR_API_TOKENS);
  owner = await tokenFor("secretbank");
});
afterAll(() => Promise.all([stack.stop(), web.stop()]));

test("a job is readable at once, limits its caller's IP, and ends in a report, a screenshot and a public summary", async () => {
  const request = { domain: world.shopUrl, settings: { maxPages: 2, webhook: { url: web.url("hooks"), key: "shh" } } };
  job = (await owner("POST /api/job", request)).body.newJob;
  expect(job).toMatchObject({ status: 0, tenant: "secretbank", report: null });
  expect(JSON.stringify(job)).not.toContain("shh");
  const early = await Promise.all(
    [`job/${job.id}`, `report/${job.id}`, `job/${job.id}/checkpoint`].map((path) => owner(`GET /api/${path}`)),
  );
  expect(early.map(({ status }) => status)).toEqual([200, 409, 200]);
  expect((await owner("POST /api/job", request)).status).toBe(429);

  await expect
    .poll(async () => (await owner(`GET /api/job/${job.id}`)).body)
    .toMatchObject({ status: 5, progress: 100 });
  const { body } = await owner(`GET /api/report/${job.id}`);
  expect(body.job.report.cookieCounts.marketing).toBe(1);
  expect(body.report.findings).toContainEqual(expect.objectContaining({ rule: "set-before-consent", subject: "_fbp" }));

  const anyone = apiClient(base);
  const key = createHmac("sha256", "shh").update(job.id).digest("hex");
  expect((await anyone(`GET /api/express-report/${job.id}?key=${key}`)).body).toMatchObject({
    riskScore: body.report.riskScore,
  });
  expect((await anyone(`GET /api/express-report/${job.id}?key=${"0".repeat(64)}`)).status).toBe(403);
  expect((await anyone(`GET /widget/${job.id}?key=${key}`)).body).toContain("Risk score");
  expect((await anyone(`GET ${body.report.screenshotUrl}`)).headers.get("content-type")).toBe("image/png");
});

test("another IP behind the proxy may scan meanwhile, and a running scan can be deleted", async () => {
  const start = (address) => operator("POST /api/job", { domain: web.url("slow") }, { "x-forwarded-for": address });
  const answers = [await start("203.0.113.1"), await start("203.0.113.2"), await start("192.0.2.9, 203.0.113.2")];
  expect(answers.map(({ status }) => status)).toEqual([200, 200, 429]);
  for (const { body } of answers.slice(0, 2)) {
    expect((await operator(`DELETE /api/job/${body.newJob.id}`)).status).toBe(200);
    expect((await operator(`GET /api/job/${body.newJob.id}`)).status).toBe(404);
  }
});

test("a roster upload and a sweep give alerts that can be paged, triaged and exported", async () => {
  await operator("PUT /api/tenants/secretbank", { search: world.search });
  const upload = await owner("POST /api/tenants/secretbank/roster", `${rosterCsv}D09,No,Phone,,3.93E+11\n`);
  expect(upload.body).toMatchObject({ added: 8, refused: 1, refusals: [{ line: 10 }] });
  sweep = (await owner("POST /api/tenants/secretbank/sweeps")).body;
  const path = "/api/tenants/secretbank/alerts";
  await expect.poll(async () => (await owner(`GET ${path}`)).body.items).toHaveLength(6);
  const first = (await owner(`GET ${path}?limit=4`)).body;
  const second = (await owner(`GET ${path}?limit=4&after=${first.next}`)).body;
  expect([...first.items, ...second.items].map(({ customerId }) => customerId).sort()).toEqual(leakedCustomers);
  expect(second.next).toBeUndefined();

  const source = world.fileUrl("/club/members.html");
  expect((await owner(`POST ${path}/triage`, { source, state: "acknowledged" })).body).toEqual({ changed: 2 });
  expect((await owner(`GET ${path}/sources?state=acknowledged`)).body.items).toMatchObject([
    { source, open: 0, alerts: 2 },
  ]);
  expect((await owner(`GET ${path}/export?state=open`)).body.trim().split("\n")).toHaveLength(5);
  const audit = (await owner("GET /api/audit?limit=2")).body.items;
  expect(audit).toMatchObject([
    { action: "alerts.export", who: "secretbank" },
    { action: "alerts.triage", address: "127.0.0.1" },
  ]);
});

test("on every route, no token gets 401, and another tenant's token sees and changes nothing of this one", async () => {
  await owner("POST /api/blacklist", {
    reason: "secret reason",
    entries: [{ kind: "domain", value: "secret.example" }],
  });
  await owner("PUT /api/tenants/secretbank/sites", { url: world.shopUrl });
  await expect.poll(async () => (await owner("GET /api/deliveries?state=delivered")).body.items).toHaveLength(2);
  const [delivery] = (await owner("GET /api/deliveries")).body.items;
  const stranger = await tokenFor("other");
  await operator("PUT /api/tenants/other");
  const state = () =>
    Promise.all(
      ["audit", "blacklist", "jobs", "tenants/secretbank/alerts"].map(
        async (path) => (await owner(`GET /api/${path}`)).body,
      ),
    );
  const before = await state();

  const fields = {
    month: new Date().toISOString().slice(0, 7),
    url: "https://secret.example/",
    source: world.fileUrl("/club/members.html"),
    state: "resolved",
    entries: [{ kind: "domain", value: "secret.example" }],
  };
  for (const { method, path, access } of operations.filter((operation) => operation.access !== "public")) {
    for (const tenant of ["secretbank", "other", undefined]) {
      const id = path.includes("deliveries") ? delivery.id : job.id;
      const values = { tenant: tenant ?? "other", id, sweepId: sweep.id, action: "cancel", name: "secretbank" };
      const filled = path.replace(/:(\w+)/g, (_, name) => values[name]);
      const query = new URLSearchParams({ month: fields.month, url: fields.url, ...(tenant && { tenant }) });
      const [line, body] = [
        `${method.toUpperCase()} ${filled}?${query}`,
        ["post", "put"].includes(method) ? { ...fields, tenant } : undefined,
      ];
      const answer = await stranger(line, body);
      const shown = JSON.stringify(answer.body).replaceAll(fields.url, "");
      if (access === "operator" || /:(id|sweepId)/.test(path) || filled.includes("secretbank")) {
        expect([403, 404], line).toContain(answer.status);
      } else if (answer.status === 200) {
        // What it sent itself may come back.
        expect(shown, line).not.toMatch(new RegExp(`secretbank|secret reason|secret-shop|D0\\d|${job.id}|${sweep.id}`));
      }
      expect(answer.status, line).toBeLessThan(500);
      expect((await apiClient(base)(line, body)).status, line).toBe(401);
    }
  }
  expect(await state()).toEqual(before);
});

test.each([
  [400, "private address", "POST /api/job", { domain: "http://127.0.0.2/" }],
  [400, "domain:", "POST /api/job", { domain: "not a domain" }],
  [400, "one JSON object", "POST /api/job", "{"],
  [400, "NUL", "GET /api/jobs?domain=%00"],
  [400, "limit:", "GET /api/jobs?limit=5000"],
  [400, "roster file", "POST /api/tenants/secretbank/roster", "colour,size\nred,3\n"],
  [403, "Only an operator may set search", "PUT /api/tenants/secretbank", { search: { url: "https://a.example" } }],
  [404, "no such route", "GET /api/nothing"],
  [413, "over the limit", "POST /api/job", { domain: "x".repeat(1_000_000) }],
  [413, "over the limit of 1 MB", "POST /api/tenants/secretbank/roster", "x".repeat(1_100_000)],
])("%i: %s", async (status, cause, line, body) => {
  expect(await owner(line, body)).toMatchObject({ status, body: { error: expect.stringContaining(cause) } });
});

test("the taxonomy, the OpenAPI document and the open routes answer", async () => {
  const { cookies } = (await owner("GET /api/cookies/prefix")).body;
  expect(cookies.length).toBeGreaterThan(20);
  expect(cookies.filter(({ prefix }) => !prefix)).toEqual([]);
  const { paths } = (await owner("GET /api/openapi.json")).body;
  expect(Object.values(paths).flatMap(Object.keys)).toHaveLength(operations.length);
  expect(paths["/api/job"].post.requestBody.content["application/json"].schema.required).toEqual(["domain"]);
  expect(
    await Promise.all(["/", "/health"].map(async (path) => (await apiClient(base)(`GET ${path}`)).status)),
  ).toEqual([200, 200]);
});

test("a token from the CLI works until it is revoked, and deleting a scan deletes its blobs", async () => {
  const api = apiClient(base, (await spoor(["token", "create", "ci"], stack.env)).stdout.trim());
  expect((await api(`DELETE /api/job/${job.id}`)).status).toBe(200);
  const blobs = [
    ["express", "json"],
    ["screenshots", "png"],
  ].map(([bucket, type]) => ({ bucket, key: `${job.domain}/${job.id}.${type}` }));
  await expect.poll(() => Promise.all(blobs.map((blob) => stack.blobs.get(blob)))).toEqual([undefined, undefined]);
  await operator("DELETE /api/tokens/ci");
  expect((await api("GET /api/jobs")).status).toBe(401);
});
