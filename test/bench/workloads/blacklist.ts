import assert from "node:assert/strict";
import postgres from "postgres";
import { figure, secondsOf } from "../figures.ts";
import { built, connect, startApart } from "../system.ts";
import { seeded, times } from "./words.ts";

const ENTRIES_A_COMMAND = 5000;
const TELL_EVERY = 2_000_000;
const URLS_A_MESSAGE = 1000;
const MESSAGES = 60;

const listedUrl = (number) => `https://www.site${number % 50_021}.example/archive/${number}/notice.html?page=2`;

/** A third are listed. The others differ from a listed URL by one character, or were never listed. */
function lookUp(number, entries, below) {
  const entry = (below(1 << 20) * 4099 + number) % entries;
  return [listedUrl(entry), `${listedUrl(entry)}0`, listedUrl(entries + entry)][number % 3];
}

async function fill(client, size) {
  const { addToBlacklist } = await built("streams/blacklist");
  let entries = 0;
  async function send() {
    while (entries < size) {
      const batch = times(Math.min(ENTRIES_A_COMMAND, size - entries), (at) => listedUrl(entries + at));
      entries += batch.length;
      if (entries % TELL_EVERY === 0) {
        console.error(`  ${figure(entries)} entries…`);
      }
      const request = { reason: "benchmark", entries: batch.map((value) => ({ kind: "url", value })) };
      await client.command(addToBlacklist, {}, request, 600_000);
    }
  }
  await Promise.all([send(), send()]);
}

/** The blacklist service on servers of its own, with this many URLs added through it. */
export async function startBlacklist(folder, size, using) {
  const { filterOrders, verdicts } = await built("streams/sweep-work");
  const { compose } = await built("shared/bus/message");
  // The dispatcher purges the stream that the entries pass through.
  const system = await using(startApart(folder, ["blacklist", "dispatcher"]));
  const { client } = await using(connect(system.env));
  await fill(client, size);
  let round = 0;

  async function awaitVerdicts(sweepId, since) {
    const open = new Set(times(MESSAGES * URLS_A_MESSAGE, (number) => number));
    const { decode } = await built("shared/bus/codec");
    const { signal } = new AbortController();
    for await (const { data } of client.bus.follow(verdicts.stream.name, verdicts.subject, since, signal)) {
      const answer = decode(data);
      for (const { number, result } of answer.sweepId === sweepId ? answer.urls : []) {
        assert.equal(result.verdict, number % 3 === 0 ? "blacklisted" : "download", "A verdict is wrong");
        open.delete(number);
      }
      if (open.size === 0) {
        return;
      }
    }
    assert.fail("Verdicts are missing");
  }

  return {
    /** Does now the upkeep that PostgreSQL would do in the minutes after an import. */
    async settle() {
      const sql = postgres(system.env.SPOOR_DATABASE_URL);
      await sql`vacuum analyze blacklist.entry`;
      await sql`checkpoint`;
      await sql.end();
    },

    /** Each round asks about other URLs. */
    async lookUpRate() {
      round += 1;
      const sweepId = `round-${round}`;
      const below = seeded(round);
      const orders = times(MESSAGES, (message) => {
        const numbers = times(URLS_A_MESSAGE, (at) => message * URLS_A_MESSAGE + at);
        const urls = numbers.map((number) => ({ number, url: lookUp(number, size, below), ignoreEntries: false }));
        const order = { sweepId, tenant: "default", reuse: "recent", urls };
        return compose(filterOrders, {}, order, `${sweepId} ${message}`);
      });
      const { lastSequence } = await client.bus.admin.stream(verdicts.stream.name);
      const seconds = await secondsOf(() =>
        Promise.all([awaitVerdicts(sweepId, lastSequence + 1), ...orders.map((order) => client.publish(order))]),
      );
      return (MESSAGES * URLS_A_MESSAGE) / seconds;
    },
  };
}
