import { setTimeout } from "node:timers/promises";

/** Waits for the time to pass or the signal to abort, whichever is first. Never rejects. */
export async function pause(ms: number, signal?: AbortSignal): Promise<void> {
  await setTimeout(ms, undefined, { signal }).catch(() => undefined);
}

/** Whether the work settled in time. The work itself is not stopped. */
export async function settlesWithin(ms: number, work: Promise<unknown>): Promise<boolean> {
  const timer = new AbortController();
  const settled = work.then(
    () => true,
    () => true,
  );
  const inTime = await Promise.race([settled, pause(ms, timer.signal).then(() => false)]);
  timer.abort();
  return inTime;
}

/** A delay that doubles with each attempt, from 1. */
export function backoffMs(attempt: number, firstMs: number, longestMs: number): number {
  return Math.min(firstMs * 2 ** (attempt - 1), longestMs);
}
