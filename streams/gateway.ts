import { z } from "zod";
import { alertStates } from "./alert.ts";
import { command, consumer, question } from "./declare.ts";
import { scanStates } from "./scan.ts";
import { timestamp, token } from "./subjects.ts";
import { sweepStates } from "./sweep.ts";
import { tenantStates } from "./tenant.ts";

const feeds = { service: "gateway", description: "Keeps the gateway's read model" } as const;

export const gatewayScans = consumer({ ...feeds, name: "gateway-scans", topic: scanStates });
export const gatewaySweeps = consumer({ ...feeds, name: "gateway-sweeps", topic: sweepStates });
export const gatewayAlerts = consumer({ ...feeds, name: "gateway-alerts", topic: alertStates });
export const gatewayTenants = consumer({ ...feeds, name: "gateway-tenants", topic: tenantStates });

export const readModelPart = z.enum(["tenant", "scan", "sweep", "alert"]);
export type ReadModelPart = z.infer<typeof readModelPart>;

const rebuildPosition = z.object({ after: z.string(), since: timestamp });

export const rebuildReadModel = command({
  owner: "gateway",
  name: "rebuild",
  description: "Fills one page of the read model from its owner. After the last, rows that the owner lacks are dropped",
  schema: z.object({ part: readModelPart, from: rebuildPosition.optional(), dryRun: z.boolean() }),
  receipt: z.object({ rows: z.int(), next: rebuildPosition.optional() }),
});

export const tokenRecord = z.object({
  name: token,
  /** Null for an operator's token. */
  tenant: token.nullable(),
  createdAt: timestamp,
  revokedAt: timestamp.nullable(),
});
export type TokenRecord = z.infer<typeof tokenRecord>;

export const addToken = command({
  owner: "gateway",
  name: "add-token",
  description: "Registers an API token by its hash; the token itself never enters a stream",
  schema: z.object({ name: token, tenant: token.optional(), hash: z.hash("sha256"), by: z.string().max(200) }),
  receipt: tokenRecord,
});

export const revokeToken = command({
  owner: "gateway",
  name: "revoke-token",
  description: "Revokes an API token, and ends its console sign-ins",
  schema: z.object({ name: token, by: z.string().max(200) }),
  receipt: tokenRecord,
});

export const listTokens = question({
  owner: "gateway",
  name: "tokens",
  description: "The named API tokens",
  schema: z.object({}),
  answer: z.array(tokenRecord),
});

export const gatewayAddress = question({
  owner: "gateway",
  name: "address",
  description: "Where the gateway serves HTTP",
  schema: z.object({}),
  answer: z.object({ url: z.string().optional() }),
});
