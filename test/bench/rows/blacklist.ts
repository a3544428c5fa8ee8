import assert from "node:assert/strict";
import { figure, medians, secondsOf } from "../figures.ts";
import { built, connect, startApart } from "../system.ts";
import { seeded, times } from "../workloads/words.ts";

const ENTRIES_A_COMMAND = 5000;
const URLS_A_MESSAGE = 1000;
const MESSAGES = 60;

const listedUrl = (number) => `https://www.site${number % 50_021}.example/archive/${number}/notice.html?page=2`;

/** A third are listed. The others differ from a listed URL by one character, or were never listed. */
function lookUp(number, entries, below) {
  const entry = (below(1 << 20) * 4099 + number) % entries;
  return [listedUrl(entry), `${listedUrl(entry)}0`, listedUrl(entries + entry)][number % 3];
}

export async function* blacklist({ runs, sized, folder, using }) {
  const { addToBlacklist } = await built("streams/blacklist");
  const { filterOrders, verdicts } = await built("streams/sweep-work");
  const { compose } = await built("shared/bus/message");
  // The dispatcher purges the stream that the entries pass through.
  const system = await using(startApart(folder, ["blacklist", "dispatcher"]));
  const { client } = await using(connect(system.env));
  const answers = client.watch(verdicts, {});
  let entries = 0;

  async function fillTo(size) {
    async function send() {
      while (entries < size) {
        const batch = times(Math.min(ENTRIES_A_COMMAND, size - entries), (at) => listedUrl(entries + at));
        entries += batch.length;
        const request = { reason: "benchmark", entries: batch.map((value) => ({ kind: "url", value })) };
        await client.command(addToBlacklist, {}, request, 600_000);
      }
    }
    await Promise.all([send(), send()]);
  }

  async function lookUpRate(run) {
    const sweepId = `run-${entries}-${run}`;
    const below = seeded(entries + run);
    const orders = times(MESSAGES, (message) => {
      const numbers = times(URLS_A_MESSAGE, (at) => message * URLS_A_MESSAGE + at);
      const urls = numbers.map((number) => ({ number, url: lookUp(number, entries, below), ignoreEntries: false }));
      return compose(filterOrders, {}, { sweepId, tenant: "default", reuse: "recent", urls }, `${sweepId} ${message}`);
    });
    const open = new Set(times(MESSAGES * URLS_A_MESSAGE, (number) => number));
    const seconds = await secondsOf(async () => {
      await Promise.all(orders.map((order) => client.publish(order)));
      while (open.size > 0) {
        for (const { number, result } of (await answers.next()).value.urls) {
          assert.equal(result.verdict, number % 3 === 0 ? "blacklisted" : "download", "A verdict is wrong");
          open.delete(number);
        }
      }
    });
    return (MESSAGES * URLS_A_MESSAGE) / seconds;
  }

  await fillTo(sized(100_000));
  // This only warms the service.
  await lookUpRate(runs);
  const [small] = await medians(runs, lookUpRate);
  await fillTo(sized(20_000_000));
  const [large] = await medians(runs, lookUpRate);
  await answers.return();
  yield {
    work: `Blacklist of ${figure(entries)} URLs`,
    spoor: `${figure(large)} look-ups/s (${figure(small / large)}× the time), none wrong`,
    baseline: `With ${figure(sized(100_000))}: ${figure(small)} look-ups/s`,
    target: "20,000/s; 2× the time",
    met: large >= 20_000 && small <= 2 * large,
  };
}
