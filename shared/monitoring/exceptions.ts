import { createLogger, type Logger } from "../log.ts";
import { trackerSettings } from "../settings/monitoring.ts";
import { type Environment, readSettings } from "../settings/read.ts";
import { processSettings } from "../settings/system.ts";
import { exceptions } from "./metrics.ts";
import { errorTracker } from "./tracker.ts";

/** A logger on which `error({ err })` means an unexpected exception, and so is also counted and tracked. */
export function monitoredLogger(env: Environment): Logger {
  const { SPOOR_SENTRY_DSN: dsn } = readSettings(trackerSettings, env);
  const track = dsn === undefined ? undefined : errorTracker(dsn);
  return createLogger(readSettings(processSettings, env).SPOOR_LOG_LEVEL, (error, bindings) => {
    exceptions.inc({ service: String(bindings.service ?? "host") });
    track?.(error, bindings);
  });
}

/** For a process that hosts services. One job's stray rejection must not take the others down with it. */
export function logStrayErrors(env: Environment): void {
  const log = monitoredLogger(env);
  process.on("unhandledRejection", (err) => log.error({ err }, "unhandled rejection"));
  process.on("uncaughtException", (err) => {
    log.error({ err }, "uncaught exception; exiting");
    // Long enough for the tracker's request to leave.
    setTimeout(() => process.exit(1), 500);
  });
}
