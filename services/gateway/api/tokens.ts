import { z } from "zod";
import { newApiToken } from "../../../shared/api-tokens.ts";
import { tokenRecord } from "../../../streams/gateway.ts";
import { token } from "../../../streams/subjects.ts";
import { auditEntry, pageOfAudit } from "../access/audit.ts";
import { allTokens, insertToken, markRevoked } from "../access/tokens.ts";
import { pageSchema, paging } from "../model/paging.ts";
import { operation } from "./operation.ts";

export const listApiTokens = operation({
  method: "get",
  path: "/api/tokens",
  summary: "The named tokens",
  access: "operator",
  input: z.object({}),
  output: z.object({ items: z.array(tokenRecord) }),
  run: async (_, { sql }) => ({ items: await allTokens(sql) }),
});

export const createApiToken = operation({
  method: "post",
  path: "/api/tokens",
  summary: "Make a token, for an operator or for one tenant. Only this answer shows it",
  access: "operator",
  input: z.object({ name: token, tenant: token.optional() }),
  output: tokenRecord.extend({ token: z.string() }),
  audit: ({ name }) => ({ action: "token.create", detail: name }),
  async run(input, { sql }) {
    const { secret, hash } = newApiToken();
    return { ...(await insertToken(sql, { ...input, hash })), token: secret };
  },
});

export const revokeApiToken = operation({
  method: "delete",
  path: "/api/tokens/:name",
  summary: "Revoke a token, and end its console sign-ins",
  access: "operator",
  input: z.object({ name: token }),
  output: tokenRecord,
  audit: (_, { name, tenant }) => ({ action: "token.revoke", detail: name, tenant: tenant ?? undefined }),
  run: ({ name }, { sql }) => markRevoked(sql, name),
});

export const listAudit = operation({
  method: "get",
  path: "/api/audit",
  summary: "Who exported or changed what, newest first",
  access: "tenant",
  input: z.object({ tenant: token.optional(), ...paging }),
  output: pageSchema(auditEntry),
  run: (input, { sql, tenant }) => pageOfAudit(sql, tenant, input),
});
