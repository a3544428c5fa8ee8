import { plannedStreams, trimStreams } from "../../shared/bus/provision.ts";
import { type CoreActor, type CoreService, combine } from "../../shared/runtime/service.ts";
import type { LeaseKind } from "./leases/lease.ts";
import { leaseTracking } from "./leases/tracking.ts";

const leaseKinds: LeaseKind[] = [];

const streamUpkeep: CoreActor = {
  handlers: [],
  timers: [{ name: "trim streams", everyMs: 2000, run: ({ bus, env }) => trimStreams(bus, plannedStreams(env)) }],
};

export const dispatcher: CoreService = {
  side: "core",
  name: "dispatcher",
  concurrency: 4,
  start: () => combine(leaseTracking(leaseKinds), streamUpkeep),
};
