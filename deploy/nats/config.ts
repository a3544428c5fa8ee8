import { EDGE_API_PREFIX } from "../../shared/bus/bus.ts";
import { topics } from "../../streams/catalogue.ts";
import { inbound, leases } from "../../streams/edge.ts";
import { streamName, subjectOf } from "../../streams/subjects.ts";

const CORE_ACCOUNT = "CORE";

export interface Login {
  readonly user: string;
  readonly password: string;
  /** Unset for the core's own login, which may do anything in its account. */
  readonly permissions?: object;
}

export interface RegionAccess {
  readonly name: string;
  readonly password: string;
}

/**
 * All that a region can reach in the core's account: pulls from and acks to its own leases, and its own result
 * subjects. Permissions inside one account would not do, since a reply subject can name the JetStream API.
 */
function crossings(region: string): { subject: string; to?: string; streamed?: boolean }[] {
  const stream = streamName(leases, region);
  const api = (call: string) => ({
    subject: `$JS.API.CONSUMER.${call}.${stream}.*`,
    to: `${EDGE_API_PREFIX}.CONSUMER.${call}.${stream}.*`,
  });
  return [
    { ...api("MSG.NEXT"), streamed: true },
    api("INFO"),
    { subject: `$JS.ACK.${stream}.>` },
    ...topics
      .filter((topic) => topic.stream === inbound)
      .map((topic) => ({ subject: subjectOf(topic.subject, { region }) })),
  ];
}

function accountOf(region: string): string {
  return `EDGE_${region}`;
}

export function leafUser(region: string): string {
  return `leaf-${region}`;
}

/** The hub's `accounts` block. */
export function hubAccounts(logins: readonly Login[], regions: readonly RegionAccess[]): object {
  const core = {
    jetstream: "enabled",
    users: logins.map((login) => ({ ...login, allowed_connection_types: ["STANDARD"] })),
    exports: regions.flatMap(({ name }) =>
      crossings(name).map(({ subject, streamed }) => ({
        service: subject,
        accounts: [accountOf(name)],
        ...(streamed ? { response_type: "stream" } : {}),
      })),
    ),
  };
  const edges = regions.map(({ name, password }) => [
    accountOf(name),
    {
      users: [{ user: leafUser(name), password, allowed_connection_types: ["LEAFNODE", "LEAFNODE_WS"] }],
      imports: crossings(name).map(({ subject, to }) => ({ service: { account: CORE_ACCOUNT, subject }, to })),
    },
  ]);
  return { [CORE_ACCOUNT]: core, ...Object.fromEntries(edges) };
}

export interface LeafOptions {
  readonly region: string;
  readonly listen: string;
  readonly nodePassword: string;
  /** With the region's user and password. */
  readonly hubUrl: string;
  readonly caFile?: string | undefined;
}

/** A leaf runs no JetStream, and dials the hub: nothing needs to connect to an edge. */
export function leafConfig({ listen, nodePassword, hubUrl, caFile }: LeafOptions): object {
  return {
    listen,
    authorization: { user: "node", password: nodePassword },
    leafnodes: { reconnect: 1, remotes: [{ url: hubUrl, ...(caFile ? { tls: { ca_file: caFile } } : {}) }] },
  };
}

/** NATS reads JSON as configuration. */
export function renderConfig(config: object): string {
  return `${JSON.stringify(config, undefined, 2)}\n`;
}
