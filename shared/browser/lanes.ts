import type { ordinaryCrawls, ScanWork } from "../../streams/scan-work.ts";
import { holdingLease, type LeaseContext } from "../leases/holding.ts";
import { type EdgeContext, type Handler, handle } from "../runtime/service.ts";

type Lane = typeof ordinaryCrawls;

/** Half of a node's browser slots are kept for urgent scans, and what a lost node left goes before new work. */
export function browserLanes(
  { browserSlots, settings }: EdgeContext,
  { urgent, resumed, ordinary }: Record<"urgent" | "resumed" | "ordinary", Lane>,
  perform: (work: ScanWork, context: LeaseContext) => Promise<void>,
): Handler<EdgeContext>[] {
  const hold = holdingLease(perform);
  const lowerHalf = browserSlots.below(Math.ceil(settings.SPOOR_BROWSER_LEASES / 2));
  return [
    handle(urgent, hold, { concurrency: browserSlots }),
    handle(resumed, hold, { concurrency: lowerHalf }),
    handle(ordinary, hold, { concurrency: lowerHalf, yieldsTo: resumed }),
  ];
}
