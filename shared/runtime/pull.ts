import type { Delivery, Source } from "../bus/bus.ts";
import { messageOf } from "../errors.ts";
import { pause } from "../waiting.ts";
import type { BaseContext } from "./service.ts";
import type { Slots } from "./slots.ts";

const AFTER_FAILED_PULL_MS = 500;
const WHILE_HELD_BACK_MS = 200;

export interface Pull {
  readonly source: Source;
  readonly slots: Slots;
  /** Where other consumers share the slots, one pull must not claim them all. */
  readonly oneAtATime: boolean;
  readonly ackWaitMs: number;
  heldBack(): Promise<boolean>;
  /** Settles the delivery, one way or another. */
  deliver(delivery: Delivery): Promise<void>;
}

/**
 * Pulls until the context's signal aborts, then waits for what it holds. It never asks for more than its free slots,
 * so no message ages in a buffer while another replica is idle.
 */
export async function pullUntilStopped(pull: Pull, { bus, log, signal }: BaseContext): Promise<void> {
  const held = new Set<Promise<void>>();
  let failing = false;
  while (!signal.aborted) {
    try {
      await pull.slots.vacancy(signal);
      if (await pull.heldBack()) {
        await pause(WHILE_HELD_BACK_MS, signal);
        continue;
      }
      for await (const delivery of bus.pull(pull.source, pull.oneAtATime ? 1 : Math.max(1, pull.slots.free), signal)) {
        const work = hold(delivery, pull)
          .catch((err: unknown) => log.error({ err, ...pull.source }, "could not settle a message"))
          .finally(() => held.delete(work));
        held.add(work);
      }
      failing = false;
    } catch (error) {
      if (!failing && !signal.aborted) {
        log.warn({ ...pull.source, reason: messageOf(error) }, "cannot pull; trying again");
      }
      failing = true;
      await pause(AFTER_FAILED_PULL_MS, signal);
    }
  }
  await Promise.all(held);
}

async function hold(delivery: Delivery, pull: Pull): Promise<void> {
  const extension = setInterval(() => {
    try {
      delivery.extend();
    } catch {
      // The connection is closed, and the message will come again.
    }
  }, pull.ackWaitMs / 4).unref();
  try {
    await pull.slots.run(() => pull.deliver(delivery));
  } finally {
    clearInterval(extension);
  }
}
