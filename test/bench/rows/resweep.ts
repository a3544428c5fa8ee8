import { figure, megabytes } from "../figures.ts";
import { startEmbedded } from "../system.ts";
import { startDocuments } from "../workloads/documents.ts";
import { writeRoster } from "../workloads/people.ts";

const CUSTOMERS = 1000;

export async function* resweep({ sized, folder, using }) {
  const count = sized(500);
  const web = await using(startDocuments(CUSTOMERS));
  const system = await using(startEmbedded(folder));
  await system.spoor("roster", "import", await writeRoster(folder, CUSTOMERS));

  async function bytesOf(...flags) {
    const before = web.bytesSent();
    await web.sweepWith(system, { folder, count, flags });
    return web.bytesSent() - before;
  }

  const first = await bytesOf();
  const recent = await bytesOf();
  const asked = await bytesOf("--refresh");
  yield {
    work: `Second sweep of ${figure(count)} unchanged URLs`,
    spoor: `${megabytes(recent)}; asking each site again, ${megabytes(asked)} (${figure(asked / first)}×)`,
    baseline: `The first: ${megabytes(first)}`,
    target: "0.1×",
    met: Math.max(recent, asked) <= first / 10,
  };
}
