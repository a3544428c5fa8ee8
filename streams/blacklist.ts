import { z } from "zod";
import { command, question } from "./declare.ts";
import { timestamp, token } from "./subjects.ts";

export const entryKind = z.enum(["url", "prefix", "domain"]);
export type EntryKind = z.infer<typeof entryKind>;

const target = z.object({ kind: entryKind, value: z.string().min(1).max(2048) });

export const blacklistEntry = target.extend({
  /** Null for an entry that holds for every tenant. */
  tenant: token.nullable(),
  reason: z.string(),
  addedAt: timestamp,
  expiresAt: timestamp.nullable(),
});
export type BlacklistEntry = z.infer<typeof blacklistEntry>;

export const addToBlacklist = command({
  owner: "blacklist",
  name: "add",
  description: "Adds entries, or renews their reason and expiry. With no tenant they hold for all",
  schema: z.object({
    tenant: token.optional(),
    reason: z.string().min(1).max(300),
    expiresAt: timestamp.optional(),
    entries: z.array(target),
  }),
  receipt: z.object({ stored: z.int() }),
});

export const removeFromBlacklist = command({
  owner: "blacklist",
  name: "remove",
  description: "Removes entries of one tenant, or global ones",
  schema: z.object({ tenant: token.optional(), entries: z.array(target) }),
  receipt: z.object({ removed: z.int() }),
});

export const listBlacklist = question({
  owner: "blacklist",
  name: "entries",
  description: "Entries in force, in no set order: all of them, or those that hold for one tenant",
  schema: z.object({
    tenant: token.optional(),
    kind: entryKind.optional(),
    after: z.string().optional(),
    limit: z.int().min(1).max(1000).default(1000),
  }),
  answer: z.object({ items: z.array(blacklistEntry), next: z.string().optional() }),
});

export const explainUrl = question({
  owner: "blacklist",
  name: "why",
  description: "What a sweep would do with a URL. `fetchedAt` may come from any tenant's sweep, so is for operators",
  schema: z.object({ tenant: token.optional(), url: z.string() }),
  answer: z.object({
    url: z.string(),
    verdict: z.enum(["blacklisted", "recent", "download"]),
    entries: z.array(blacklistEntry),
    fetchedAt: timestamp.nullable(),
  }),
});
