import { type Environment, readSettings } from "../../shared/settings/read.ts";
import { coreSettings } from "../../shared/settings/system.ts";
import { HubAccess } from "../nats/access.ts";
import { type Child, endLeftovers } from "./child.ts";
import type { DataFolder } from "./folder.ts";
import { natsUrl, startHub, startLeaf } from "./nats.ts";
import { choosePorts } from "./ports.ts";
import { postgresUrl, startPostgres } from "./postgres.ts";
import { loadSecrets } from "./secrets.ts";

export interface Servers {
  /** The settings that lead services and clients to these servers. */
  readonly env: Readonly<Record<string, string>>;
  readonly upstreamUrl: string;
  readonly hub: Child;
  readonly leaf: Child;
  /** Unset where the settings name an outside database. */
  readonly postgres: Child | undefined;
  stop(): Promise<void>;
}

/** Starts a private hub, leaf and PostgreSQL on loopback. The caller holds the folder's lock. */
export async function startServers(folder: DataFolder, env: Environment): Promise<Servers> {
  const settings = readSettings(coreSettings, env);
  const [region = "local"] = settings.SPOOR_REGIONS;
  await endLeftovers(folder);
  const secrets = loadSecrets(folder);
  const ports = await choosePorts(folder);

  const access = new HubAccess(folder.path("nats"));
  const core = access.login("core", "core");
  const upstream = access.login("upstream", "upstream");
  const edge = access.region(region);

  const startingHub = startHub(folder, ports);
  const starting = [
    startingHub,
    startingHub.then(() => startLeaf(folder, ports, edge, secrets.node)),
    settings.SPOOR_DATABASE_URL === undefined ? startPostgres(folder, ports.postgres, secrets.database) : undefined,
  ] as const;
  const started = (await Promise.allSettled(starting)).map((one) =>
    one.status === "fulfilled" ? one.value : undefined,
  );
  const stop = async (): Promise<void> => {
    await Promise.all(started.map((child) => child?.stop()));
  };
  const [hub, leaf, postgres] = await Promise.all(starting).catch(async (error: unknown) => {
    await stop();
    throw error;
  });

  return {
    env: {
      SPOOR_DATA_DIR: folder.root,
      SPOOR_NATS_URL: natsUrl(core.user, core.password, ports.hub),
      SPOOR_DATABASE_URL: settings.SPOOR_DATABASE_URL ?? postgresUrl(ports.postgres, secrets.database),
      SPOOR_KEYS: settings.SPOOR_KEYS ?? secrets.keys,
      SPOOR_LEAF_URL: natsUrl("node", secrets.node, ports.leaf),
      SPOOR_REGION: region,
      SPOOR_API_TOKENS: env.SPOOR_API_TOKENS || secrets.token,
    },
    upstreamUrl: natsUrl(upstream.user, upstream.password, ports.hub),
    hub,
    leaf,
    postgres,
    stop,
  };
}
