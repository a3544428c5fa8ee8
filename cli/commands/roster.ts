import type { Command } from "commander";
import { rosterChangeCommands } from "./roster-changes.ts";
import { rosterCheckCommand } from "./roster-check.ts";

export function rosterCommand(program: Command): void {
  const roster = program.command("roster").description("Check and manage the customers that sweeps look for");
  rosterCheckCommand(roster);
  rosterChangeCommands(roster);
}
