import { copyFileSync, existsSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import type { Command } from "commander";
import { z } from "zod";
import { AFTER_ADDING, AFTER_REVOKING, HubAccess } from "../../deploy/nats/access.ts";
import { LEAF_PORT, type Links, leafConfig, renderConfig } from "../../deploy/nats/config.ts";
import { newSecret, writePrivate } from "../../deploy/private-files.ts";
import { InputError } from "../../shared/errors.ts";
import { packagePath } from "../../shared/package.ts";
import { token } from "../../streams/subjects.ts";
import { parsedBy } from "../options.ts";
import { note, print } from "../output.ts";

const hubUrl = z.url({ protocol: /^(tls|wss)$/, error: "use tls://HOST:PORT or wss://HOST:PORT" });

interface AddOptions {
  hubDir: string;
  hubUrl: string;
  out: string;
  cert?: string;
  key?: string;
  bind?: string;
  ca?: string;
  listen: string;
  leafHost: string;
}

function addressOf(url: URL): string {
  return `${url.hostname}:${url.port || (url.protocol === "wss:" ? 443 : LEAF_PORT)}`;
}

/** The hub has one address for each kind of link, which every region of that kind shares. */
function linksFor(url: URL, options: AddOptions, known: Links | undefined): Links {
  const certFile = options.cert ?? known?.certFile;
  const keyFile = options.key ?? known?.keyFile;
  if (certFile === undefined || keyFile === undefined) {
    throw new InputError("The first region needs the hub's certificate. Give --cert and --key.");
  }
  const dialled = url.protocol === "wss:" ? { wss: addressOf(url) } : { tls: addressOf(url) };
  return { ...known, ...dialled, host: options.bind ?? known?.host ?? "0.0.0.0", certFile, keyFile };
}

function addRegion(name: string, options: AddOptions): void {
  const { hubDir, out, ca, listen, leafHost } = options;
  const url = new URL(options.hubUrl);
  const access = new HubAccess(hubDir);
  const links = linksFor(url, options, access.links);
  const { password } = access.region(name, links);
  if (!existsSync(join(hubDir, "hub.conf"))) {
    copyFileSync(packagePath("deploy/nats/hub.conf"), join(hubDir, "hub.conf"));
  }

  const nodePassword = newSecret();
  const dialled = `${url.protocol}//${addressOf(url)}`;
  const leaf = leafConfig({ region: name, password, listen, nodePassword, hubUrl: dialled, caFile: ca });
  const leafUrl = `nats://node:${nodePassword}@${leafHost}:${listen.split(":").at(-1)}`;
  mkdirSync(out, { recursive: true, mode: 0o700 });
  print(writePrivate(join(out, "leaf.conf"), renderConfig(leaf)));
  print(writePrivate(join(out, "node.env"), `SPOOR_REGION=${name}\nSPOOR_LEAF_URL=${leafUrl}\n`));

  note(AFTER_ADDING);
  note(`Then restart the core services with SPOOR_REGIONS=${access.regions.map((region) => region.name).join(",")}`);
}

export function edgeCommand(program: Command): void {
  const edge = program.command("edge").description("add and revoke edge regions");
  const add = (name: string, description: string): Command =>
    edge
      .command(name)
      .description(description)
      .argument("<region>", "the region's name", parsedBy(token))
      .requiredOption("--hub-dir <folder>", "the hub's configuration folder");

  add("add", "give a region its own account on the hub, and write its leaf's configuration")
    .requiredOption("--hub-url <url>", "what the leaf dials: tls://HOST:PORT or wss://HOST:PORT", parsedBy(hubUrl))
    .requiredOption("--out <folder>", "where to write leaf.conf and node.env, for the region's hosts")
    .option("--cert <file>", "the hub's certificate, as the hub sees it; remembered")
    .option("--key <file>", "its private key, as the hub sees it; remembered")
    .option("--bind <address>", "the address on which the hub listens for leaves; remembered (default: all)")
    .option("--ca <file>", "the CA that signed it, as the leaf sees it, where the system does not trust it")
    .option("--listen <host:port>", "where the leaf listens for nodes", "127.0.0.1:4223")
    .option("--leaf-host <host>", "the name by which nodes reach the leaf", "127.0.0.1")
    .action(addRegion);

  add("revoke", "cut a region off, live links included").action((name: string, { hubDir }: { hubDir: string }) => {
    new HubAccess(hubDir).revokeRegion(name);
    note(AFTER_REVOKING);
    note(`Move its tenants to another region, then take ${name} out of SPOOR_REGIONS.`);
  });
}
