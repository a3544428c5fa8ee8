import { figure, medians, secondsOf } from "../figures.ts";
import { startEmbedded } from "../system.ts";

export async function* start({ runs, folder, using }) {
  async function secondsToReady() {
    let system;
    const seconds = await secondsOf(async () => {
      system = await using(startEmbedded(folder));
    });
    // A system that says it is ready must answer.
    await system.spoor("roster", "status");
    await system.stop();
    return seconds;
  }

  const first = await secondsToReady();
  const [later] = await medians(runs, secondsToReady);
  yield {
    work: "Embedded system ready, second start",
    spoor: `${figure(later)} s`,
    baseline: `The first: ${figure(first)} s`,
    target: "5 s",
    met: later <= 5,
  };
}
