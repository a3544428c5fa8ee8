import type { QueuedPage } from "./frontier.ts";

export const LARGEST_BATCH = 25;
/** A lease costs a browser context and a consent choice, so a few pages are not spread thin. */
const SMALLEST_BATCH = 4;
const SMALL_BUDGET = 30;

export interface Demand {
  readonly freeLeases: number;
  /** How many more pages may be leased. */
  readonly budget: number;
  /** The pages that nodes hold now. */
  readonly leased: readonly QueuedPage[];
}

/** Splits the head of the frontier into leases. */
export function planBatches(queued: readonly QueuedPage[], { freeLeases, budget, leased }: Demand): QueuedPage[][] {
  // A page of a new kind may link to further kinds, so the last of a budget is not spent on near-copies before it.
  const novelAhead = [...queued, ...leased].some(({ rank }) => rank === 0);
  const worthIt = queued.filter(
    ({ rank, resumed }, index) => resumed || rank === 0 || !novelAhead || budget - index > SMALL_BUDGET,
  );
  const chosen = worthIt.slice(0, Math.max(0, budget));

  // A page that was open when its lease failed may be the cause, and goes alone.
  const batches = chosen.filter(({ attempts }) => attempts > 0).map((page) => [page]);
  const rest = chosen.filter(({ attempts }) => attempts === 0);
  if (rest.length >= SMALLEST_BATCH || leased.length === 0 || rest.some(({ resumed }) => resumed)) {
    const size = Math.min(LARGEST_BATCH, Math.max(SMALLEST_BATCH, Math.ceil(rest.length / Math.max(1, freeLeases))));
    for (let at = 0; at < rest.length; at += size) {
      batches.push(rest.slice(at, at + size));
    }
  }
  return batches.slice(0, Math.max(0, freeLeases));
}
