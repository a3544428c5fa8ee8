// Replays that work from their owners' tables and blobs, and so also after the streams' messages have expired.
import type { Command } from "commander";
import { z } from "zod";
import type { AlertConfidence } from "../../streams/alert.ts";
import { readModelPart, rebuildReadModel } from "../../streams/gateway.ts";
import { reclassifyScans } from "../../streams/scan.ts";
import { token } from "../../streams/subjects.ts";
import { rematchDocuments } from "../../streams/sweep.ts";
import { parsedBy } from "../options.ts";
import { print, printJson, progress, table } from "../output.ts";
import { confidenceOption, tenantOption } from "../sweeps/input.ts";
import { type System, withSystem } from "../system.ts";

export const pointInTime = z
  .union([z.iso.datetime({ offset: true }), z.iso.date()], {
    error: "use a date (UTC), or a time such as 2026-03-01T09:00:00Z",
  })
  .transform((text) => new Date(text));

interface Options {
  tenant?: string;
  since?: Date;
  minConfidence?: AlertConfidence;
  dryRun?: boolean;
  json?: boolean;
}

type Job = (system: System, options: Options) => Promise<{ result: object; text: string }>;

const reclassify: Job = async ({ client }, { tenant, since, dryRun = false }) => {
  const changed = [];
  let examined = 0;
  let cursor: string | undefined;
  do {
    const page = await client.command(reclassifyScans, {}, { tenant, since: since?.toISOString(), dryRun, cursor });
    examined += page.examined;
    changed.push(...page.changed);
    cursor = page.cursor;
    progress.update(`Examined ${examined} scans`);
  } while (cursor !== undefined);
  const rows = changed.map(({ id, url, riskBefore, riskAfter }) => [id, url, `risk ${riskBefore} to ${riskAfter}`]);
  const headline = `Examined ${examined} scans; ${changed.length} ${dryRun ? "would change" : "changed"}.`;
  return { result: { examined, changed }, text: `${headline}\n${table(rows, "  ")}`.trimEnd() };
};

async function rematch({ tenant = "default", since, minConfidence, dryRun, json }: Options): Promise<void> {
  const { finishSweep, requireCompleted } = await import("../sweeps/run.ts");
  const request = { tenant, minConfidence, dryRun, since: since?.toISOString() };
  requireCompleted(
    await withSystem(async (system) =>
      finishSweep(system, await system.client.command(rematchDocuments, {}, request), { json }),
    ),
  );
}

const readModel: Job = async ({ client }, { dryRun = false }) => {
  const rows: Record<string, number> = {};
  for (const part of readModelPart.options) {
    let from: { after: string; since: string } | undefined;
    do {
      const page = await client.command(rebuildReadModel, {}, { part, from, dryRun });
      rows[part] = (rows[part] ?? 0) + page.rows;
      from = page.next;
      progress.update(`Read ${rows[part]} ${part}s`);
    } while (from !== undefined);
  }
  return { result: { rows }, text: table([["PART", dryRun ? "WOULD REBUILD" : "REBUILT"], ...Object.entries(rows)]) };
};

function printing(job: Job): (options: Options) => Promise<void> {
  return async (options) => {
    const { result, text } = await withSystem((system) => job(system, options));
    if (options.json) {
      printJson({ dryRun: options.dryRun ?? false, ...result });
    } else {
      print(text);
    }
  };
}

export function ownerReplayCommands(replay: Command): void {
  const add = (name: string, description: string, action: (options: Options) => Promise<void>): Command =>
    replay
      .command(name)
      .description(description)
      .option("--dry-run", "only say what it would do")
      .option("--json", "print JSON")
      .action(action);
  add("reclassify", "rebuild finished scans' reports with today's taxonomy, with no new crawl", printing(reclassify))
    .option("--tenant <id>", "only this tenant's", parsedBy(token))
    .option("--since <time>", "only scans since then", parsedBy(pointInTime));
  add("rematch", "match retained documents against today's roster, with no search and no download", rematch)
    .addOption(tenantOption())
    .addOption(confidenceOption())
    .option("--since <time>", "only documents scanned since then", parsedBy(pointInTime));
  add("read-model", "rebuild the gateway's read model from the services that own its records", printing(readModel));
}
