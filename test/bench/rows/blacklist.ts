import { join } from "node:path";
import { figure, medians } from "../figures.ts";
import { startBlacklist } from "../workloads/blacklist.ts";

/** A round takes seconds and the import many minutes, so there are several even where the row runs once. */
const ROUNDS = 5;

export async function* blacklist({ sized, folder, using }) {
  const [few, many] = [sized(100_000), sized(20_000_000)];
  const small = await startBlacklist(join(folder, "small"), few, using);
  await small.lookUpRate();
  await small.settle();
  const large = await startBlacklist(join(folder, "large"), many, using);
  const atOnce = await large.lookUpRate();
  await large.settle();

  const [rate, withFew] = await medians(ROUNDS, large.lookUpRate, small.lookUpRate);
  yield {
    work: `Blacklist of ${figure(many)} URLs`,
    spoor: `${figure(rate)} look-ups/s (${figure(withFew / rate)}× the time), none wrong`,
    baseline: `With ${figure(few)}: ${figure(withFew)} look-ups/s`,
    target: "20,000/s; 2× the time",
    met: rate >= 20_000 && withFew <= 2 * rate,
  };
  yield { work: "The same, straight after its import", spoor: `${figure(atOnce)} look-ups/s` };
}
