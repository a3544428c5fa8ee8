import { sha256 } from "../../shared/bus/chunks.ts";
import type { Sql } from "../../shared/database/database.ts";
import type { Chunk } from "../../streams/edge.ts";

/**
 * Keeps a chunk and, once all are there in whatever order, calls `use` with the whole: undefined where it fails its
 * hash. Two replicas may both see the last chunk arrive, so `use` must be idempotent.
 */
export async function reassemble(
  sql: Sql,
  name: string,
  chunk: Chunk,
  use: (bytes: Uint8Array | undefined) => Promise<void>,
): Promise<void> {
  const checked = (bytes: Uint8Array): Uint8Array | undefined => (sha256(bytes) === chunk.sha256 ? bytes : undefined);
  if (chunk.count === 1) {
    return use(checked(chunk.bytes));
  }
  const whole = sha256(`${name} ${chunk.count} ${chunk.sha256}`);
  await sql`insert into chunk (whole, index, bytes) values (${whole}, ${chunk.index}, ${chunk.bytes}) on conflict do nothing`;
  const pieces = await sql<{ bytes: Buffer }[]>`
    select bytes from chunk
    where whole = ${whole} and (select count(*) from chunk where whole = ${whole}) = ${chunk.count}
    order by index`;
  if (pieces.length > 0) {
    await use(checked(Buffer.concat(pieces.map(({ bytes }) => bytes))));
    await sql`delete from chunk where whole = ${whole}`;
  }
}

/** A lost node, or a chunk delivered again after its whole was stored, leaves pieces behind. */
export async function forgetOrphans(sql: Sql): Promise<void> {
  await sql`delete from chunk where at < now() - interval '1 day'`;
}
