import type { z } from "zod";
import type { CoreContext } from "../../../shared/runtime/service.ts";
import type { addToken, revokeToken, TokenRecord } from "../../../streams/gateway.ts";
import { recordAudit } from "./audit.ts";
import { insertToken, markRevoked } from "./tokens.ts";

export async function onAddToken(
  order: z.output<typeof addToken.topic.schema>,
  { sql }: CoreContext,
): Promise<TokenRecord> {
  const record = await insertToken(sql, order);
  await recordAudit(sql, { who: order.by, action: "token.create", detail: order.name, tenant: order.tenant });
  return record;
}

export async function onRevokeToken(
  { name, by }: z.output<typeof revokeToken.topic.schema>,
  { sql }: CoreContext,
): Promise<TokenRecord> {
  const record = await markRevoked(sql, name);
  await recordAudit(sql, { who: by, action: "token.revoke", detail: name, tenant: record.tenant ?? undefined });
  return record;
}
