import type { Command } from "commander";

export function demoCommand(program: Command): void {
  program
    .command("demo")
    .description("scan and sweep a sample web on loopback, through the real services")
    .option("--out <dir>", "where to write the reports", "spoor-demo")
    .option("--json", "print the scan's report and the sweep's result as JSON")
    .action(async (options: { out: string; json?: boolean }) => (await import("../demo/run.ts")).runDemo(options));
}
