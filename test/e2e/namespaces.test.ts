// Three network namespaces of this test's own: the core, an edge, and between them a router that also serves the web.
import { execFileSync, spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { DataFolder } from "../../deploy/embedded/folder.ts";
import { freePort } from "../../deploy/embedded/ports.ts";
import { postgresUrl, startPostgres } from "../../deploy/embedded/postgres.ts";
import { generateKey } from "../../shared/keyring.ts";
import { packagePath } from "../../shared/package.ts";
import { lacksProgram, skipWhere } from "../support/needs.ts";
import { hubFolder, startNats } from "../support/outside-hub.ts";
import { startRelay } from "../support/relay.ts";
import { scratchFolder } from "../support/scratch.ts";
import { startProcess } from "../support/server-process.ts";
import { startWeb } from "../support/web.ts";

const [CORE, EDGE, WEB] = ["10.201.1.2", "10.201.2.2", "10.201.3.1"];
const [LEAF_PORT, HUB_PORT, DATABASE_PORT, HTTP_PORT, METRICS_PORT] = [7422, 4222, 5432, 8420, 9464];
const names = Object.fromEntries(["core", "edge", "router"].map((role) => [role, `spoor-${process.pid}-${role}`]));
const scratch = scratchFolder();
const running = [];
const made = [];

const within = (role, ...command) => ["ip", "netns", "exec", names[role], ...command];
const run = ([command, ...args], input) => execFileSync(command, args, { input, encoding: "utf8", stdio: "pipe" });
const ip = (role, line) => run(within(role, "ip", ...line.split(" ")));

const firewall = `table inet spoor {
  chain forward {
    type filter hook forward priority 0; policy drop;
    ct state established accept
    ip saddr ${EDGE} ip daddr ${CORE} tcp dport ${LEAF_PORT} accept
    meta l4proto tcp reject with tcp reset
  }
}`;

function buildNetwork() {
  ip("router", `address add ${WEB}/32 dev lo`);
  for (const [role, address] of [
    ["core", CORE],
    ["edge", EDGE],
  ]) {
    const gateway = address.replace(/2$/, "1");
    ip("router", `link add ${role} type veth peer name eth0 netns ${names[role]}`);
    for (const [side, device, own] of [
      ["router", role, gateway],
      [role, "eth0", address],
    ]) {
      ip(side, `address add ${own}/24 dev ${device}`);
      ip(side, `link set ${device} up`);
      ip(side, "link set lo up");
    }
    ip(role, `route add 10.201.0.0/16 via ${gateway}`);
  }
  run(within("router", "sh", "-c", "echo 1 > /proc/sys/net/ipv4/ip_forward"));
  run(within("router", "nft", "-f", "-"), firewall);
}

async function start([command, ...args], ready, env = {}) {
  const started = await startProcess(command, args, { ready, env: { PATH: process.env.PATH, HOME: scratch, ...env } });
  running.push(started);
  return started;
}

/** Makes a server of this process appear inside a namespace. A Unix socket is what crosses over. */
async function bridge(role, host, port, realPort) {
  const path = join(scratch, `${role}-${port}`);
  running.push(await startRelay({ path }, [{ host: "127.0.0.1", port: realPort }]));
  const code = `net.createServer((near) => stream.pipeline(near, net.connect("${path}"), near, () => {}))
    .listen(${port}, "${host}", () => console.log("listening"))`;
  await start(within(role, process.execPath, "-e", code), /listening/);
}

function reaches(role, host, port) {
  const [command, ...args] = within(role, "bash", "-c", `exec 3<> /dev/tcp/${host}/${port}`);
  return spawnSync(command, args, { timeout: 20_000 }).status === 0;
}

afterAll(async () => {
  for (const server of running.reverse()) {
    await server.stop();
  }
  for (const name of made) {
    run(["ip", "netns", "delete", name]);
  }
});

test("both jobs work while the edge reaches only the leaf port and the web, and the core cannot reach the edge", async (context) => {
  skipWhere(context, lacksProgram("ip"), lacksProgram("nft"));
  made.push(...Object.values(names).filter((name) => spawnSync("ip", ["netns", "add", name]).status === 0));
  skipWhere(context, made.length < 3 && "making network namespaces needs root");
  buildNetwork();

  const json = (body) => ({ headers: { "content-type": "application/json" }, body: JSON.stringify(body) });
  const web = await startWeb({
    [`${WEB}/`]: '<script>document.cookie = "_ga=1"</script>',
    [`${WEB}/list`]: "An invented person: Ada Inventata, ada@example.org",
    [`${WEB}/search`]: json({ results: [{ url: `http://${WEB}/list` }] }),
  });
  const databasePort = await freePort();
  running.push(web, await startPostgres(new DataFolder(scratchFolder()), databasePort, "secret"));
  await Promise.all([bridge("router", WEB, 80, web.port), bridge("core", "0.0.0.0", DATABASE_PORT, databasePort)]);

  const setup = hubFolder(CORE);
  const region = await setup.addRegion("far", `tls://${CORE}:${LEAF_PORT}`);
  const hubUrl = (await setup.login("core"))(HUB_PORT);
  running.push(
    await startNats(["-c", join(setup.folder, "hub.conf")], {
      prefix: within("core"),
      env: { HUB_STORE: scratchFolder() },
    }),
  );
  running.push(await startNats(["-c", region.config], { prefix: within("edge") }));

  const spoor = (role, ...args) => within(role, process.execPath, packagePath("dist/cli/main.js"), ...args);
  const core = {
    SPOOR_NATS_URL: hubUrl,
    SPOOR_DATABASE_URL: postgresUrl(DATABASE_PORT, "secret"),
    SPOOR_KEYS: generateKey(),
    SPOOR_REGIONS: "far",
    SPOOR_DATA_DIR: scratchFolder(),
    SPOOR_HTTP_HOST: "0.0.0.0",
  };
  const edge = {
    ...region.env,
    SPOOR_ALLOW_PRIVATE: `${WEB}/32`,
    SPOOR_METRICS_HOST: "0.0.0.0",
    SPOOR_METRICS_PORT: `${METRICS_PORT}`,
  };
  await Promise.all([
    start(spoor("core", "up"), /Spoor is up/, core),
    start(spoor("edge", "run", "crawler", "verifier"), /"started"/, edge),
  ]);

  const roster = join(scratch, "roster.csv");
  writeFileSync(roster, "id,name,email\nA1,Ada Inventata,ada@example.org\n");
  const resultOf = async (...args) => {
    const { output } = await start(spoor("core", ...args, "--json"), /^\{.*\n/m, core);
    return JSON.parse(/^\{.*/m.exec(output)[0]);
  };
  const [report, sweep] = await Promise.all([
    resultOf("scan", `http://${WEB}/`),
    resultOf(
      "sweep",
      "--roster",
      roster,
      "--search",
      "searxng",
      "--search-url",
      `http://${WEB}`,
      "--search-rate",
      "50",
    ),
  ]);
  expect(report).toMatchObject({ status: "completed", cookies: [{ name: "_ga", notCompliant: true }] });
  expect(sweep.alerts).toMatchObject([{ customerId: "A1", confidence: "high" }]);

  // The router reaches each of these, which shows that they listen and that the probe works.
  const targets = [
    [CORE, LEAF_PORT],
    [CORE, HUB_PORT],
    [CORE, DATABASE_PORT],
    [CORE, HTTP_PORT],
    [WEB, 80],
  ];
  expect(targets.map((target) => reaches("router", ...target))).toEqual([true, true, true, true, true]);
  expect(targets.map((target) => reaches("edge", ...target))).toEqual([true, false, false, false, true]);
  expect(["router", "core"].map((role) => reaches(role, EDGE, METRICS_PORT))).toEqual([true, false]);
});
