import { createHmac, timingSafeEqual } from "node:crypto";
import type { Ticket } from "../../streams/edge.ts";
import type { Keyring } from "../keyring.ts";

function mac(key: Buffer, leaseId: string, jobId: string, region: string): string {
  return createHmac("sha256", key).update(`${leaseId} ${jobId} ${region}`).digest("base64url");
}

export function issueTicket(keys: Keyring, leaseId: string, jobId: string, region: string): Ticket {
  return { leaseId, jobId, mac: mac(keys.derive("lease"), leaseId, jobId, region) };
}

/** `region` comes from the subject, which a region's account cannot choose. */
export function isGenuine(keys: Keyring, ticket: Ticket, region: string): boolean {
  const given = Buffer.from(ticket.mac);
  return keys.ids.some((id) => {
    const expected = Buffer.from(mac(keys.derive("lease", id), ticket.leaseId, ticket.jobId, region));
    return expected.length === given.length && timingSafeEqual(expected, given);
  });
}
