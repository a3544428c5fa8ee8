import { isOutage } from "../database/database.ts";
import { messageOf } from "../errors.ts";
import { backoffMs, pause } from "../waiting.ts";
import type { BaseContext } from "./service.ts";

/** Runs the work again for as long as a server is away. Once the signal has aborted, the outage is thrown. */
export async function throughOutages<Value>(
  { log, signal }: Pick<BaseContext, "log" | "signal">,
  work: () => Promise<Value>,
): Promise<Value> {
  for (let attempt = 1; ; attempt += 1) {
    try {
      return await work();
    } catch (error) {
      if (!isOutage(error) || signal.aborted) {
        throw error;
      }
      if (attempt % 20 === 1) {
        log.warn({ reason: messageOf(error) }, "waiting for a server");
      }
      await pause(backoffMs(attempt, 200, 3000), signal);
    }
  }
}
