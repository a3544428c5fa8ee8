import { matching } from "../../../shared/database/conditions.ts";
import type { Sql } from "../../../shared/database/database.ts";
import { NotFound } from "../../../shared/errors.ts";
import { type ScanRecord, scanRecord } from "../../../streams/scan.ts";
import type { ScanStatus } from "../../../streams/scan-report.ts";
import { cutPage, numberIn, type Page, type Paging } from "./paging.ts";
import { recordsOf, type Stored } from "./records.ts";

/** An undefined tenant stands for all of them, here and in the other queries. */
function visibleTo(sql: Sql, tenant: string | undefined) {
  return sql`not deleted and ${matching(sql, { tenant })}`;
}

export async function findScan(sql: Sql, tenant: string | undefined, id: string): Promise<ScanRecord> {
  const [scan] = recordsOf(
    scanRecord,
    await sql<Stored[]>`select record from scan where id = ${id} and ${visibleTo(sql, tenant)}`,
  );
  if (scan === undefined) {
    throw new NotFound(`There is no scan ${id}.`);
  }
  return scan;
}

export async function pageOfScans(
  sql: Sql,
  tenant: string | undefined,
  { domain, status, after, limit }: Paging & { domain?: string | undefined; status?: ScanStatus | undefined },
): Promise<Page<ScanRecord>> {
  const rows = await sql<Stored[]>`
    select record from scan
    where ${visibleTo(sql, tenant)}
      and ${matching(sql, { domain, status })}
      and (${after ?? null}::text is null or (created_at, id) < (select created_at, id from scan where id = ${after ?? null}))
    order by created_at desc, id desc limit ${limit + 1}`;
  return cutPage(recordsOf(scanRecord, rows), limit, ({ id }) => id);
}

export interface Site {
  /** The newest scan, whatever became of it. */
  readonly latest: ScanRecord;
  /** Of the newest completed scan, and against the one before that. */
  readonly riskScore: number | null;
  readonly change: number | null;
}

/** One row for each tenant's domain, the riskiest first. */
export async function pageOfSites(sql: Sql, tenant: string | undefined, { after, limit }: Paging): Promise<Page<Site>> {
  const offset = numberIn(after) ?? 0;
  const rows = await sql<(Stored & Omit<Site, "latest">)[]>`
    with site as (
      select (array_agg(id order by created_at desc))[1] as id,
             array_agg(risk order by created_at desc) filter (where risk is not null) as risks
      from scan where ${visibleTo(sql, tenant)} group by tenant, domain
    )
    select record, risks[1] as risk_score, risks[1] - risks[2] as change
    from site join scan using (id)
    order by risks[1] desc nulls last, domain, tenant offset ${offset} limit ${limit + 1}`;
  const sites = rows.flatMap((row) => recordsOf(scanRecord, [row]).map((latest) => ({ ...row, latest })));
  return cutPage(sites, limit, () => String(offset + limit));
}

/** Notes that an address asks for an express scan. False where its last one has not ended. */
export async function claimExpress(sql: Sql, address: string, scanId: string): Promise<boolean> {
  const claimed = await sql`
    insert into express_caller as last (address, scan_id) values (${address}, ${scanId})
    on conflict (address) do update set scan_id = excluded.scan_id, at = now()
    where coalesce(
      (select deleted or status in ('completed', 'failed') from scan where id = last.scan_id),
      last.at < now() - interval '2 minutes')`;
  return claimed.count > 0;
}

export async function releaseExpress(sql: Sql, scanId: string): Promise<void> {
  await sql`delete from express_caller where scan_id = ${scanId}`;
}
