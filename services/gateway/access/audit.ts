import { z } from "zod";
import { matching } from "../../../shared/database/conditions.ts";
import type { Sql } from "../../../shared/database/database.ts";
import { timestamp } from "../../../streams/subjects.ts";
import { cutPage, numberIn, type Page, type Paging } from "../model/paging.ts";

export const auditEntry = z.object({
  id: z.int(),
  at: timestamp,
  who: z.string(),
  address: z.string().nullable(),
  action: z.string(),
  tenant: z.string().nullable(),
  detail: z.string(),
});
export type AuditEntry = z.infer<typeof auditEntry>;

export async function recordAudit(
  sql: Sql,
  entry: { who: string; action: string; detail: string; address?: string | undefined; tenant?: string | undefined },
): Promise<void> {
  const { who, action, address, tenant } = entry;
  const detail = entry.detail.slice(0, 1000).replace(/[\p{Cc}\p{Cs}]/gu, " ");
  await sql`insert into audit ${sql({ who, action, detail, address, tenant })}`;
}

export async function pageOfAudit(
  sql: Sql,
  tenant: string | undefined,
  { after, limit }: Paging,
): Promise<Page<AuditEntry>> {
  const rows = await sql<(Omit<AuditEntry, "at"> & { at: Date })[]>`
    select * from audit
    where ${matching(sql, { tenant })} and id < ${numberIn(after) ?? Number.MAX_SAFE_INTEGER}
    order by id desc limit ${limit + 1}`;
  return cutPage(
    rows.map((row) => ({ ...row, at: row.at.toISOString() })),
    limit,
    ({ id }) => String(id),
  );
}
