import assert from "node:assert/strict";
import { startProvider } from "../../support/search-providers.ts";
import { startWeb } from "../../support/web.ts";
import { figure } from "../figures.ts";
import { startEmbedded } from "../system.ts";
import { person, stranger, writeRoster } from "../workloads/people.ts";
import { seeded, times } from "../workloads/words.ts";

const PAIRS = [
  ["name", "email"],
  ["name", "phone"],
  ["email", "phone"],
];
/** More than a page of results, so that a pack must be split. */
const COPIES_OF_ONE_LEAK = 30;

/** One customer in twenty has two fields on a page, and as many have a namesake. One is leaked all over the web. */
function plant(customers) {
  const below = seeded(7);
  const leak = (one, fields) => ({ id: one.id, text: fields.map((field) => one[field]).join(", ") });
  const some = (make) => times(Math.ceil(customers / 20), (at) => make(person(below(customers)), at));
  return [
    ...some((one, at) => leak(one, PAIRS[at % PAIRS.length])),
    ...some((one, at) => ({ text: `${one.name}, ${stranger(at).email}` })),
    ...times(COPIES_OF_ONE_LEAK, () => leak(person(0), PAIRS[0])),
  ];
}

export async function* queries({ sized, folder, using }) {
  const customers = sized(1000);
  const web = await using(startWeb());
  const pages = plant(customers).map((page, at) => ({ ...page, url: web.url(`site${at}`) }));
  for (const [at, { text }] of pages.entries()) {
    web.routes[`site${at}/`] = `<!doctype html><title>Contacts</title><p>${text}</p>`;
  }
  const provider = await using(startProvider("brave", Object.fromEntries(pages.map(({ url, text }) => [url, text]))));
  const system = await using(startEmbedded(folder));
  const roster = await writeRoster(folder, customers);
  const leaks = pages.filter(({ id }) => id !== undefined).map(({ id, url }) => `${id} ${url}`);

  async function requestsOf(plan) {
    const before = provider.requests.length;
    const search = ["--search", "brave", "--search-url", provider.url, "--search-rate", 1000, "--plan", plan];
    const { alerts } = await system.spoor("sweep", "--roster", roster, "--tenant", plan, ...search);
    const found = alerts.map(({ customerId, source }) => `${customerId} ${source}`);
    assert.deepEqual(found.sort(), leaks.sort(), `The ${plan} plan did not find the planted leaks`);
    return (provider.requests.length - before) / customers;
  }

  const packed = await requestsOf("packed");
  const pairs = await requestsOf("pairs");
  yield {
    work: `Requests a customer, of ${figure(customers)}`,
    spoor: `Packed: ${figure(packed)} (${figure(packed / pairs)}×), all ${leaks.length} leaks`,
    baseline: `Pairs: ${figure(pairs)}, the same leaks`,
    target: "0.2×",
    met: packed <= pairs / 5,
  };
}
