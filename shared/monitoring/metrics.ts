import { Counter, Gauge, Histogram } from "prom-client";

export const messagesSettled = new Counter({
  name: "spoor_messages_total",
  help: "Deliveries by outcome: handled, retried, deferred, rejected, dead or dropped",
  labelNames: ["service", "consumer", "outcome"],
});

export const handlerSeconds = new Histogram({
  name: "spoor_handler_seconds",
  help: "Time from taking a message to settling it",
  labelNames: ["service", "consumer"],
  buckets: [0.01, 0.1, 1, 10, 60, 600],
});

export const exceptions = new Counter({
  name: "spoor_exceptions_total",
  help: "Unexpected exceptions. A page's or a document's error is not one",
  labelNames: ["service"],
});

export const outboxBlocked = new Gauge({
  name: "spoor_outbox_blocked_streams",
  help: "Streams that refused this service's committed messages in its last round",
  labelNames: ["service"],
});

// The rest describe the whole system, and every dispatcher reports them.

export const consumerMessages = new Gauge({
  name: "spoor_consumer_messages",
  help: "A consumer's pending, in-flight and redelivered messages",
  labelNames: ["stream", "consumer", "state"],
});

export const streamFill = new Gauge({
  name: "spoor_stream_fill_ratio",
  help: "A stream's size over its limit",
  labelNames: ["stream"],
});

export const deadLetterCount = new Gauge({ name: "spoor_dead_letters", help: "Dead letters", labelNames: ["service"] });

export const nodeCount = new Gauge({ name: "spoor_nodes", help: "Nodes by state", labelNames: ["region", "state"] });
