import { execFileSync } from "node:child_process";
import { copyFileSync, cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { register } from "prom-client";
import { expect, test } from "vitest";
import { DataFolder } from "../../deploy/embedded/folder.ts";
import { freePort } from "../../deploy/embedded/ports.ts";
import { startPostgres } from "../../deploy/embedded/postgres.ts";
import { retentionDays } from "../../shared/blobs/store.ts";
import { migrate, openDatabase } from "../../shared/database/database.ts";
import "../../shared/monitoring/metrics.ts";
import { packagePath } from "../../shared/package.ts";
import { settingsGroups } from "../../shared/settings/catalogue.ts";
import { readSettings } from "../../shared/settings/read.ts";
import { coreSettings } from "../../shared/settings/system.ts";
import { coreServiceNames, edgeServiceNames } from "../../streams/declare.ts";
import { lacksProgram, skipWhere } from "../support/needs.ts";
import { selfSignedCertificate } from "../support/outside-hub.ts";
import { scratchFolder } from "../support/scratch.ts";

const run = (command, args, options = {}) =>
  execFileSync(command, args, { encoding: "utf8", stdio: "pipe", ...options });

test("the compose file has no default secret, and no container on both networks", (context) => {
  skipWhere(context, lacksProgram("docker-compose"));
  const cwd = scratchFolder();
  copyFileSync(packagePath("docker-compose.yml"), join(cwd, "docker-compose.yml"));
  const config = () =>
    JSON.parse(run("docker-compose", ["config", "--format", "json"], { cwd, env: { PATH: process.env.PATH } }));
  expect(config).toThrow("run deploy/compose/init.sh");

  run(packagePath("deploy/compose/init.sh"), [cwd]);
  const { services } = config();
  const on = (network) =>
    Object.keys(services)
      .filter((name) => network in services[name].networks)
      .sort();
  expect(on("edge")).toEqual([...edgeServiceNames, "leaf"].sort());
  expect(on("core")).toEqual([...coreServiceNames, "hub", "mail", "postgres", "s3"].sort());

  const namesOf = (groups) => groups.flatMap(({ schema }) => Object.keys(schema.shape));
  for (const [name, { environment = {} }] of Object.entries(services)) {
    const permitted = namesOf(settingsGroups.filter(({ edge }) => edge || !on("edge").includes(name)));
    const given = Object.keys(environment).filter(
      (variable) => variable.startsWith("SPOOR_") || on("edge").includes(name),
    );
    expect(permitted).toEqual(expect.arrayContaining(given));
    for (const { schema } of settingsGroups) {
      readSettings(schema, environment);
    }
  }
  expect(readFileSync(join(cwd, "deploy/compose/state/edge/leaf.conf"), "utf8")).toContain(
    "@host.docker.internal:7422",
  );
});

test("the OpenTofu module is valid against the AWS provider's schema", (context) => {
  const plugins = process.env.TOFU_PLUGINS;
  skipWhere(context, lacksProgram("tofu"), !plugins && "TOFU_PLUGINS does not name a folder with the AWS provider");
  const cwd = scratchFolder();
  cpSync(packagePath("deploy/opentofu"), cwd, { recursive: true });
  const env = { PATH: process.env.PATH, HOME: cwd };
  run("tofu", ["fmt", "-check"], { cwd, env });
  run("tofu", ["init", "-backend=false", `-plugin-dir=${plugins}`], { cwd, env });
  expect(run("tofu", ["validate", "-no-color"], { cwd, env })).toContain("The configuration is valid");
});

test("the module's buckets keep blobs for as long as the code does", () => {
  const declared = readFileSync(packagePath("deploy/opentofu/buckets.tf"), "utf8").match(
    /retention_days = \{(.*?)\}/s,
  )[1];
  const days = [...declared.matchAll(/(\w+) += (\w+)/g)].map(([, name, value]) => [
    name,
    JSON.parse(value) ?? undefined,
  ]);
  expect(Object.fromEntries(days)).toStrictEqual(retentionDays);
});

test("the alert rules name only metrics that exist", () => {
  const named = new Set(readFileSync(packagePath("deploy/prometheus/alerts.yml"), "utf8").match(/spoor_\w+/g));
  expect(named.size).toBeGreaterThan(5);
  expect([...named].filter((name) => register.getSingleMetric(name) === undefined)).toEqual([]);
});

test("PostgreSQL over verified TLS works, with reserved characters in the password", async () => {
  const password = "p@ss:w/o?r#d%20 &=+'\"\\é";
  const [folder, port] = [new DataFolder(scratchFolder()), await freePort()];
  const server = await startPostgres(folder, port, password);
  const opened = [];
  const open = (env) => opened[opened.push(openDatabase(readSettings(coreSettings, env), "uploader")) - 1];
  const plain = {
    SPOOR_DATABASE_URL: `postgres://spoor@localhost:${port}/postgres`,
    SPOOR_DATABASE_PASSWORD: password,
  };
  try {
    const { cert, key } = selfSignedCertificate();
    const admin = open(plain);
    // The server writes the files itself, and so owns them whichever user it runs as.
    for (const [path, name] of [
      [cert, "server.crt"],
      [key, "server.key"],
    ]) {
      await admin.unsafe(
        `copy (select where false) to program $$umask 077; echo "${readFileSync(path, "utf8")}" > ${name}$$`,
      );
    }
    await admin`alter system set ssl = on`;
    await admin`select pg_reload_conf()`;

    const url = `postgres://spoor:${encodeURIComponent(password)}@localhost:${port}/postgres?sslmode=verify-full`;
    for (const env of [plain, { SPOOR_DATABASE_URL: url }]) {
      const sql = open({ ...env, SPOOR_DATABASE_CA_FILE: cert });
      await expect.poll(() => sql`select ssl from pg_stat_ssl where pid = pg_backend_pid()`).toEqual([{ ssl: true }]);
      await migrate(sql, "uploader");
    }
    await expect(migrate(open({ SPOOR_DATABASE_URL: url }), "uploader")).rejects.toThrow(/self.signed certificate/);
  } finally {
    await Promise.all(opened.map((sql) => sql.end({ timeout: 1 })));
    await server.stop();
  }
});
