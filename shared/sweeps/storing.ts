import { z } from "zod";
import type { Sql } from "../database/database.ts";
import { parseInput } from "../errors.ts";

/** PostgreSQL refuses NUL and lone surrogates, which outside text has. */
export function storable(text: string): string {
  return text.replace(/[\0\p{Cs}]/gu, "\ufffd");
}

/** A paged question's `after`, where that is a row number. */
export function rowAfter(after: string | undefined, start = 0): number {
  return after === undefined ? start : parseInput(z.coerce.number().int(), after, "page cursor");
}

/**
 * Whether a command is being applied for the first time. A second delivery or a replay would otherwise undo whatever
 * an operator has changed since. The service needs a `command` table; the row outlives the command's stream.
 */
export async function isFirstTime(sql: Sql, messageId: string): Promise<boolean> {
  await sql`delete from command where at < now() - interval '60 days'`;
  return (await sql`insert into command (id) values (${messageId}) on conflict do nothing`).count > 0;
}

/**
 * For the rest of the transaction, rows are reached through indexes, in their order. A sweep's or a roster's rows
 * multiply faster than the statistics follow, and a plan that reads them all for each batch makes the work quadratic.
 */
export async function useIndexes(sql: Sql): Promise<void> {
  await sql`select set_config(name, 'off', true)
    from unnest('{enable_seqscan,enable_bitmapscan,enable_hashjoin,enable_mergejoin,jit}'::text[]) as name`;
}
