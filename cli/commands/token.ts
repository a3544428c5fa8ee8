import { userInfo } from "node:os";
import type { Command } from "commander";
import { newApiToken } from "../../shared/api-tokens.ts";
import { addToken, listTokens, revokeToken } from "../../streams/gateway.ts";
import { token } from "../../streams/subjects.ts";
import { parsedBy } from "../options.ts";
import { note, print, printJson, table } from "../output.ts";
import { withSystem } from "../system.ts";

function operator(): string {
  return `cli:${userInfo().username}`;
}

async function create(name: string, { tenant, json }: { tenant?: string; json?: boolean }): Promise<void> {
  const { secret, hash } = newApiToken();
  const record = await withSystem(({ client }) => client.command(addToken, {}, { name, tenant, hash, by: operator() }));
  if (json) {
    printJson({ ...record, token: secret });
  } else {
    print(secret);
    note("Keep it now: it is not stored, and cannot be shown again.");
  }
}

async function list({ json }: { json?: boolean }): Promise<void> {
  const tokens = await withSystem(({ client }) => client.ask(listTokens, {}));
  if (json) {
    tokens.forEach(printJson);
    return;
  }
  const rows = tokens.map(({ name, tenant, createdAt, revokedAt }) => [
    name,
    tenant ?? "(operator)",
    createdAt,
    revokedAt ?? "",
  ]);
  print(table([["NAME", "TENANT", "CREATED", "REVOKED"], ...rows]));
}

export function tokenCommand(program: Command): void {
  const tokens = program.command("token").description("make, list and revoke tokens for the API and the console");
  tokens
    .command("create")
    .description("make a token and print it, once")
    .argument("<name>", "who or what it is for; the audit log shows it", parsedBy(token))
    .option("--tenant <id>", "limit it to this tenant; by default it is an operator's", parsedBy(token))
    .option("--json", "print JSON")
    .action(create);
  tokens.command("list").description("list the named tokens").option("--json", "print JSON").action(list);
  tokens
    .command("revoke <name>")
    .description("revoke a token, and end its console sign-ins")
    .action(async (name: string) => {
      await withSystem(({ client }) => client.command(revokeToken, {}, { name, by: operator() }));
      note(`Revoked ${name}.`);
    });
}
