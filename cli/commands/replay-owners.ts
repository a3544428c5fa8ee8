// Replays that work from their owners' tables and blobs, and so also after the streams' messages have expired.
import type { Command } from "commander";
import { z } from "zod";
import { Failure } from "../../shared/errors.ts";
import { pause } from "../../shared/waiting.ts";
import { readModelPart, rebuildReadModel } from "../../streams/gateway.ts";
import { reclassifyScans } from "../../streams/scan.ts";
import { token } from "../../streams/subjects.ts";
import { rematchDocuments, showSweep } from "../../streams/sweep.ts";
import { parsedBy } from "../options.ts";
import { print, printJson, progress, table } from "../output.ts";
import { type System, withSystem } from "../system.ts";

export const pointInTime = z
  .union([z.iso.datetime({ offset: true }), z.iso.date()], {
    error: "use a date (UTC), or a time such as 2026-03-01T09:00:00Z",
  })
  .transform((text) => new Date(text));

interface Options {
  tenant?: string;
  since?: Date;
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

const rematch: Job = async ({ client }, { tenant = "default", since, dryRun = false }) => {
  let sweep = await client.command(rematchDocuments, {}, { tenant, since: since?.toISOString(), dryRun });
  while (sweep.endedAt === null) {
    progress.update(`Matched ${sweep.totals.scanned} of ${sweep.totals.urls} retained documents`);
    await pause(200);
    ({ sweep } = await client.ask(showSweep, { sweepId: sweep.id }));
  }
  if (sweep.status !== "completed") {
    throw new Failure(`The rematch ${sweep.id} ended as ${sweep.status}. ${sweep.error ?? ""}`);
  }
  const { urls, scanned, alerts, newAlerts } = sweep.totals;
  const text = dryRun
    ? `Would match ${urls} retained documents.`
    : `Matched ${scanned} of ${urls} retained documents: ${alerts} alerts, ${newAlerts} of them new.`;
  return { result: { sweepId: sweep.id, documents: urls, scanned, alerts, newAlerts }, text };
};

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

export function ownerReplayCommands(replay: Command): void {
  const add = (name: string, description: string, job: Job): Command =>
    replay
      .command(name)
      .description(description)
      .option("--dry-run", "only say what it would do")
      .option("--json", "print JSON")
      .action(async (options: Options) => {
        const { result, text } = await withSystem((system) => job(system, options));
        if (options.json) {
          printJson({ dryRun: options.dryRun ?? false, ...result });
        } else {
          print(text);
        }
      });
  add("reclassify", "rebuild finished scans' reports with today's taxonomy, with no new crawl", reclassify)
    .option("--tenant <id>", "only this tenant's", parsedBy(token))
    .option("--since <time>", "only scans since then", parsedBy(pointInTime));
  add("rematch", "match retained documents against today's roster, with no search and no download", rematch)
    .option("--tenant <id>", "whose documents and roster", parsedBy(token), "default")
    .option("--since <time>", "only documents scanned since then", parsedBy(pointInTime));
  add("read-model", "rebuild the gateway's read model from the services that own its records", readModel);
}
