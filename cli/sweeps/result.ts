import { mkdir, writeFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import type { Client } from "../../shared/bus/client.ts";
import { codeOf, InputError } from "../../shared/errors.ts";
import { allPages } from "../../shared/sweeps/batches.ts";
import { listSweepAlerts, type SweepAlert } from "../../streams/alert.ts";
import { listSweptUrls, type SweepRecord, type SweptUrl } from "../../streams/sweep.ts";

export interface SweepResult extends Omit<SweepRecord, "publicId" | "version"> {
  readonly alerts: SweepAlert[];
  readonly documents: SweptUrl[];
}

export async function gatherResult(client: Client, sweep: SweepRecord): Promise<SweepResult> {
  const { publicId: _, version: __, ...record } = sweep;
  const which = { tenant: sweep.tenant, sweepId: sweep.id };
  const result: SweepResult = { ...record, alerts: [], documents: [] };
  for await (const alert of allPages((after) => client.ask(listSweepAlerts, { ...which, after }))) {
    result.alerts.push(alert);
  }
  for await (const document of sweep.dryRun
    ? []
    : allPages((after) => client.ask(listSweptUrls, { ...which, after }))) {
    result.documents.push(document);
  }
  return result;
}

/** Call it before the sweep too, so that a wrong folder costs no queries. */
export async function prepareFolder(folder: string): Promise<void> {
  await mkdir(folder, { recursive: true }).catch((error: unknown) => {
    throw new InputError(`Cannot use ${folder} for the results (${codeOf(error)}). Give --out another folder.`);
  });
}

/** Writes a sweep's files into a folder, and returns their paths. */
export async function writeResult(result: SweepResult, folder: string): Promise<string[]> {
  await prepareFolder(folder);
  const json = resolve(join(folder, `sweep-${result.id}.json`));
  await writeFile(json, `${JSON.stringify(result, undefined, 2)}\n`, { mode: 0o600 });
  return [json];
}
