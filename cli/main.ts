#!/usr/bin/env node
import { CommanderError } from "commander";
import { codeOf, Failure, InputError, messageOf } from "../shared/errors.ts";
import { note } from "./output.ts";
import { createProgram } from "./program.ts";

/** Says what went wrong, and gives the exit status. */
function report(error: unknown): number {
  if (error instanceof CommanderError) {
    return error.exitCode === 0 ? 0 : 2;
  }
  const expected = error instanceof InputError || error instanceof Failure;
  if (process.env.SPOOR_LOG_LEVEL === "debug" && error instanceof Error) {
    note(error.stack ?? error.message);
  } else {
    note(`spoor: ${messageOf(error)}${expected ? "" : "\nThis was unexpected. SPOOR_LOG_LEVEL=debug shows where."}`);
  }
  return error instanceof InputError ? 2 : 1;
}

// A reader such as `head` may close the pipe early, which is no failure.
for (const stream of [process.stdout, process.stderr]) {
  stream.on("error", (error) => {
    if (codeOf(error) !== "EPIPE") {
      process.exitCode = 1;
    }
  });
}

try {
  await createProgram().parseAsync();
} catch (error) {
  process.exitCode = report(error);
}
// Work that was cut short may still hold timers, so the process ends as soon as its output is written.
process.stdout.write("", () => process.stderr.write("", () => process.exit()));
