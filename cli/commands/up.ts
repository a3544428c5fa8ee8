import type { Command } from "commander";
import { untilInterrupted } from "../interrupt.ts";
import { print, printJson } from "../output.ts";
import { withSystem } from "../system.ts";

export function upCommand(program: Command): void {
  program
    .command("up")
    .description("run the whole system until stopped, and carry on what was unfinished")
    .option("--json", "print the addresses as one JSON object once ready")
    .action(({ json }: { json?: boolean }) =>
      withSystem(async ({ upstreamUrl }) => {
        if (json) {
          printJson({ natsUrl: upstreamUrl });
        } else {
          print(`Spoor is up. Upstream systems connect to ${upstreamUrl}`);
        }
        await untilInterrupted();
      }, true),
    );
}
