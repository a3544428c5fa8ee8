import { randomBytes } from "node:crypto";
import { sha256 } from "../../../shared/bus/chunks.ts";
import type { Sql } from "../../../shared/database/database.ts";

export const SIGN_IN_SECONDS = 12 * 60 * 60;

/** Returns the cookie's value. A sign-in stands for its token, so it ends when that is revoked. */
export async function signIn(sql: Sql, tokenHash: string): Promise<string> {
  const secret = randomBytes(32).toString("base64url");
  await sql`
    insert into sign_in (hash, token_hash, expires_at)
    values (${sha256(secret)}, ${tokenHash}, now() + make_interval(secs => ${SIGN_IN_SECONDS}))`;
  return secret;
}

export async function tokenHashOf(sql: Sql, secret: string): Promise<string | undefined> {
  const [row] = await sql<{ tokenHash: string }[]>`
    select token_hash from sign_in where hash = ${sha256(secret)} and expires_at > now()`;
  return row?.tokenHash;
}

export async function signOut(sql: Sql, secret: string): Promise<void> {
  await sql`delete from sign_in where hash = ${sha256(secret)}`;
}

/** IP addresses are personal data too, and go with the sign-ins once they are of no more use. */
export async function forgetVisitors(sql: Sql): Promise<void> {
  await sql`delete from sign_in where expires_at < now()`;
  await sql`delete from express_caller where at < now() - interval '1 day'`;
}
