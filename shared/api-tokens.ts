import { randomBytes } from "node:crypto";
import { sha256 } from "./bus/chunks.ts";

/** The secret is shown once. Only its hash is sent and stored. */
export function newApiToken(): { secret: string; hash: string } {
  const secret = `spoor_${randomBytes(32).toString("base64url")}`;
  return { secret, hash: sha256(secret) };
}
