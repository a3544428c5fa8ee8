import { z } from "zod";
import { type CoreServiceName, consumer, coreServiceNames, stream, topic } from "./declare.ts";
import { token } from "./subjects.ts";

export const replays = topic({
  stream: stream({ name: "REPLAYS", description: "Stored messages that an operator sends again", maxAgeDays: 7 }),
  subject: "spoor.replay.{service}",
  description: "Names a stored message, or a dead letter, for one consumer of one service to handle again",
  from: ["cli", "gateway"],
  schema: z.object({
    replayId: token,
    consumer: token,
    stream: token,
    sequence: z.int(),
    /** The stream and sequence are a dead letter's, which is removed once its message has been handled. */
    deadLetter: z.boolean(),
  }),
});

export function replayConsumerOf(service: CoreServiceName) {
  return consumer({
    name: `${service}-replays`,
    service,
    topic: replays,
    only: { service },
    ordered: true,
    description: `Replays and retried dead letters for the ${service}`,
  });
}

export const replayConsumers = coreServiceNames.map(replayConsumerOf);
