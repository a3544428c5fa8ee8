import assert from "node:assert/strict";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { figure, medians, megabytes, secondsOf } from "../figures.ts";
import { watchMemory } from "../processes.ts";
import { resultOf, startApart } from "../system.ts";
import { startDocuments } from "../workloads/documents.ts";
import { contactCells, person, writeRoster } from "../workloads/people.ts";
import { rosterIndex } from "../workloads/roster-index.ts";

const SERVICES = ["orchestrator", "query-builder", "blacklist", "matcher", "dispatcher", "uploader", "crawler"];

async function importRoster(system, path, tenant, count) {
  const command = system.start("roster", "import", path, "--tenant", tenant);
  const memory = watchMemory({ command: command.child.pid, service: system.pids()["query-builder"] });
  const seconds = await secondsOf(async () => assert.equal((await resultOf(command)).added, count));
  return { seconds, ...memory.stop() };
}

export async function* roster({ runs, sized, folder, using }) {
  const count = sized(1_000_000);
  const tenth = sized(100_000);
  const path = await writeRoster(folder, count);
  const web = await using(startDocuments(count));
  const system = await using(startApart(folder, SERVICES));

  const { bytes } = await rosterIndex(count);
  yield { work: `Index of ${figure(count)} customers`, spoor: megabytes(bytes), target: "300 MB", met: bytes <= 300e6 };

  const last = person(count - 1);
  const file = join(folder, "leak.txt");
  await writeFile(file, contactCells(last).join(", "));
  const load = await secondsOf(async () => {
    const { alerts, roster: loaded } = await system.spoor("match", "--roster", path, file);
    assert.deepEqual([loaded.customers, ...alerts.map(({ customerId }) => customerId)], [count, last.id]);
  });
  yield { work: "`spoor match` with that roster, one run", spoor: `${figure(load)} s`, target: "60 s", met: load < 60 };

  const small = await importRoster(system, await writeRoster(folder, tenth), "small", tenth);
  const large = await importRoster(system, path, "default", count);
  const told = ({ seconds, command, service }) =>
    `${figure(seconds)} s; command ${megabytes(command)}, query-builder ${megabytes(service)}`;
  yield {
    work: "Its import and peak memory, one run",
    spoor: told(large),
    baseline: `A tenth: ${told(small)}`,
    target: "Memory does not grow (1.5×)",
    met: large.command <= 1.5 * small.command && large.service <= 1.5 * small.service,
  };

  // The first sweep waits for the last fingerprints to be stored.
  const sweepOne = () => web.sweepWith(system, { folder, count: 1 });
  await sweepOne();
  const [ready] = await medians(runs, async () => {
    await system.stopService("matcher");
    return secondsOf(() => system.startService("matcher").then(sweepOne));
  });
  yield { work: "A restarted matcher's first alert", spoor: `${figure(ready)} s`, target: "20 s", met: ready <= 20 };
}
