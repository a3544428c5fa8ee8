import { z } from "zod";
import { leafUser } from "./accounts.ts";

export interface LeafOptions {
  readonly region: string;
  readonly password: string;
  readonly listen: string;
  readonly nodePassword: string;
  /** The hub's leaf port: `tls://`, `wss://`, or `nats://` on loopback. */
  readonly hubUrl: string;
  readonly caFile?: string | undefined;
}

/** A leaf runs no JetStream, and dials the hub: nothing needs to connect to an edge. */
export function leafConfig({ region, password, listen, nodePassword, hubUrl, caFile }: LeafOptions): object {
  const { protocol, host } = new URL(hubUrl);
  const url = `${protocol}//${leafUser(region)}:${password}@${host}`;
  // With a `tls` block the leaf insists on TLS. Without one it would follow a hub that offers none.
  const tls = protocol === "nats:" ? undefined : { timeout: 5, ca_file: caFile };
  return {
    listen,
    authorization: { user: "node", password: nodePassword },
    leafnodes: { reconnect: 1, remotes: [{ url, tls }] },
  };
}

/** Where the hub listens for leaves. The certificate's paths are as the hub sees them. */
export const links = z.object({
  host: z.string(),
  /** Each is the `HOST:PORT` that leaves dial. */
  tls: z.string().optional(),
  wss: z.string().optional(),
  certFile: z.string(),
  keyFile: z.string(),
});
export type Links = z.infer<typeof links>;

export const LEAF_PORT = 7422;

/** Unless it is told what to advertise, a hub tells leaves its own address, which they then try past any balancer. */
export function linksConfig({ host, tls, wss, certFile, keyFile }: Links): object {
  const listener = (advertise: string | undefined): object => ({
    host,
    port: advertise === undefined ? LEAF_PORT : Number(advertise.split(":").at(-1)),
    advertise,
    tls: { cert_file: certFile, key_file: keyFile },
  });
  return { leafnodes: listener(tls), ...(wss === undefined ? {} : { websocket: listener(wss) }) };
}

/** NATS reads JSON values in its configuration. */
export function renderConfig(config: object): string {
  const entries = Object.entries(config).map(([key, value]) => `${key}: ${JSON.stringify(value, undefined, 2)}`);
  return ["# Written by Spoor, and written again on every change. It holds passwords.", ...entries, ""].join("\n");
}
