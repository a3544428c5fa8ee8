import { Command } from "commander";
import { version } from "../shared/package.ts";
import { runCommand } from "./commands/run.ts";
import { upCommand } from "./commands/up.ts";

/** Every start loads these files, so each imports what is heavy (parsers, browsers, PDF) inside its action. */
const commands: readonly ((program: Command) => void)[] = [upCommand, runCommand];

export function createProgram(): Command {
  const program = new Command("spoor")
    .description("Finds where personal data goes on the web.")
    .version(version)
    .showHelpAfterError("Add --help for the usage.")
    .exitOverride();
  for (const addTo of commands) {
    addTo(program);
  }
  return program;
}
