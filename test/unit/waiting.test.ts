import { getEventListeners } from "node:events";
import { expect, test } from "vitest";
import { pause, settlesWithin } from "../../shared/waiting.ts";

const DAY_MS = 86_400_000;

test("a pause ends with its time or its signal, and leaves no listener", async () => {
  const stopping = new AbortController();
  await pause(1, stopping.signal);
  const long = pause(DAY_MS, stopping.signal);
  expect(getEventListeners(stopping.signal, "abort")).toHaveLength(1);
  stopping.abort();
  await long;
  await pause(DAY_MS, stopping.signal);
  expect(getEventListeners(stopping.signal, "abort")).toEqual([]);
});

test("work that fails has settled too, and work that goes on has not", async () => {
  expect(await settlesWithin(DAY_MS, Promise.resolve())).toBe(true);
  expect(await settlesWithin(DAY_MS, Promise.reject(new Error("no")))).toBe(true);
  expect(await settlesWithin(1, new Promise(() => undefined))).toBe(false);
});
