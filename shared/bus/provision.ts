import { planStreams, type StreamPlan } from "../../streams/plan.ts";
import { type Environment, readSettings } from "../settings/read.ts";
import { coreSettings, processSettings } from "../settings/system.ts";
import type { Bus } from "./bus.ts";

const NEAR_FULL = 0.7;

export function plannedStreams(env: Environment): StreamPlan[] {
  const core = readSettings(coreSettings, env);
  return planStreams({
    regions: core.SPOOR_REGIONS,
    replicas: core.SPOOR_STREAM_REPLICAS,
    maxBytes: core.SPOOR_STREAM_MAX_BYTES,
    ackWaitMs: readSettings(processSettings, env).SPOOR_ACK_WAIT_SECONDS * 1000,
  });
}

export async function provision(bus: Bus, plans: readonly StreamPlan[]): Promise<void> {
  await Promise.all(plans.map((plan) => bus.admin.apply(plan)));
}

/** Purges what every consumer is done with from streams that are near full, so only open work can fill one. */
export async function trimStreams(bus: Bus, plans: readonly StreamPlan[]): Promise<void> {
  for (const { name } of plans) {
    const state = await bus.admin.stream(name);
    if (state.bytes >= state.maxBytes * NEAR_FULL) {
      const needed = (await bus.admin.consumers(name)).map(({ neededFrom }) => neededFrom);
      // The newest tenth stays for readers that follow the stream with no durable consumer.
      const newest = state.lastSequence + 1 - Math.floor(state.messages / 10);
      const keepFrom = Math.min(newest, ...needed);
      // The server takes a purge up to sequence 1 as a purge of everything.
      if (keepFrom > Math.max(1, state.firstSequence)) {
        await bus.admin.purgeBefore(name, keepFrom);
      }
    }
  }
}
