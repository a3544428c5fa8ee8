import { z } from "zod";
import {
  addToBlacklist,
  blacklistEntry,
  entryKind,
  explainUrl,
  listBlacklist,
  removeFromBlacklist,
} from "../../../streams/blacklist.ts";
import { token } from "../../../streams/subjects.ts";
import { pageSchema, paging } from "../model/paging.ts";
import { operation } from "./operation.ts";

function listed(entries: readonly { kind: string; value: string }[]): string {
  const shown = entries.slice(0, 10).map(({ kind, value }) => `${kind} ${value}`);
  return `${entries.length}: ${shown.join(", ")}`;
}

export const listEntries = operation({
  method: "get",
  path: "/api/blacklist",
  summary: "Blacklist entries; for a tenant, its own and the global ones",
  access: "tenant",
  input: z.object({ tenant: token.optional(), kind: entryKind.optional(), ...paging }),
  output: pageSchema(blacklistEntry),
  run: (input, { client, tenant }) => client.ask(listBlacklist, { ...input, tenant }),
});

export const addEntries = operation({
  method: "post",
  path: "/api/blacklist",
  summary: "Add entries. An operator who names no tenant adds global ones",
  access: "tenant",
  input: addToBlacklist.topic.schema,
  output: z.object({ stored: z.int() }),
  audit: ({ entries }) => ({ action: "blacklist.add", detail: listed(entries) }),
  run: (input, { client, tenant }) => client.command(addToBlacklist, {}, { ...input, tenant }),
});

export const removeEntries = operation({
  method: "post",
  path: "/api/blacklist/remove",
  summary: "Remove entries",
  access: "tenant",
  input: removeFromBlacklist.topic.schema,
  output: z.object({ removed: z.int() }),
  audit: ({ entries }) => ({ action: "blacklist.remove", detail: listed(entries) }),
  run: (input, { client, tenant }) => client.command(removeFromBlacklist, {}, { ...input, tenant }),
});

export const explain = operation({
  method: "get",
  path: "/api/blacklist/why",
  summary: "What a sweep would do with a URL",
  access: "tenant",
  input: explainUrl.schema,
  output: explainUrl.answer,
  async run({ url }, { client, tenant, caller }) {
    const found = await client.ask(explainUrl, { url, tenant });
    // That a URL was fetched lately would tell one tenant what another's sweep had found.
    const verdict = found.verdict === "recent" ? "download" : found.verdict;
    return caller.tenant === undefined ? found : { ...found, verdict, fetchedAt: null };
  },
});
