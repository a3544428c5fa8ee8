import { spawn } from "node:child_process";
import { requireProgram } from "../../shared/programs.ts";
import { hubAccounts, leafConfig, leafUser, renderConfig } from "../nats/config.ts";
import { upstreamPermissions } from "../nats/permissions.ts";
import { Child, isListening } from "./child.ts";
import type { DataFolder } from "./folder.ts";
import type { Ports } from "./ports.ts";
import type { Secrets } from "./secrets.ts";

// Streams reserve their size limits against this, so it is a ceiling on promises and not on the disk.
const RESERVABLE_BYTES = 2 ** 44;

export function natsUrl(user: string, password: string, port: number): string {
  return `nats://${user}:${password}@127.0.0.1:${port}`;
}

async function startServer(folder: DataFolder, name: string, config: object, port: number): Promise<Child> {
  const program = requireProgram("nats-server");
  const path = folder.write(`nats/${name}.conf`, renderConfig(config));
  const log = folder.openLog(name);
  const child = new Child(folder, {
    name,
    stopSignal: "SIGINT",
    spawn: () => spawn(program, ["--config", path], { stdio: ["ignore", log, log], env: {} }),
    isReady: () => isListening(port),
  });
  await child.start();
  return child;
}

export function startHub(folder: DataFolder, ports: Ports, secrets: Secrets, region: string): Promise<Child> {
  const logins = [
    { user: "core", password: secrets.core },
    { user: "upstream", password: secrets.upstream, permissions: upstreamPermissions() },
  ];
  const config = {
    server_name: "hub",
    listen: `127.0.0.1:${ports.hub}`,
    jetstream: { store_dir: folder.path("nats"), max_file_store: RESERVABLE_BYTES },
    leafnodes: { listen: `127.0.0.1:${ports.leafLink}` },
    accounts: hubAccounts(logins, [{ name: region, password: secrets.leaf }]),
  };
  return startServer(folder, "hub", config, ports.hub);
}

export function startLeaf(folder: DataFolder, ports: Ports, secrets: Secrets, region: string): Promise<Child> {
  const config = leafConfig({
    region,
    listen: `127.0.0.1:${ports.leaf}`,
    nodePassword: secrets.node,
    hubUrl: natsUrl(leafUser(region), secrets.leaf, ports.leafLink),
  });
  return startServer(folder, "leaf", config, ports.leaf);
}
