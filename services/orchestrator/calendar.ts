import { compose } from "../../shared/bus/message.ts";
import type { CoreContext } from "../../shared/runtime/service.ts";
import { monthsEnded } from "../../streams/notifications.ts";

/** Repeated through a month's first week, so that an outage loses no report. The notifier sends each once. */
export async function announceMonthEnd(
  { settings, publish }: Pick<CoreContext, "settings" | "publish">,
  now = new Date(),
): Promise<void> {
  if (settings.SPOOR_SCHEDULES && now.getUTCDate() <= 7) {
    const month = new Date(Date.UTC(now.getUTCFullYear(), now.getUTCMonth() - 1)).toISOString().slice(0, 7);
    await publish(compose(monthsEnded, {}, { month }, month));
  }
}
