import { Argument, type Command } from "commander";
import { coreServiceNames, edgeServiceNames, type ServiceName } from "../../streams/declare.ts";
import { interrupted, untilInterrupted } from "../interrupt.ts";

export function runCommand(program: Command): void {
  program
    .command("run")
    .description("run just these services, against the servers that the settings name")
    .addArgument(new Argument("<service...>").choices([...coreServiceNames, ...edgeServiceNames]))
    .action((names: ServiceName[]) => runServices([...new Set(names)]));
}

export async function runServices(names: readonly ServiceName[], onReady?: () => Promise<void>): Promise<void> {
  const signal = interrupted();
  const { loadServices } = await import("../../services/index.ts");
  const { hostServices } = await import("../../shared/runtime/host.ts");
  (await import("../../shared/monitoring/exceptions.ts")).logStrayErrors(process.env);
  const host = await hostServices(await loadServices(names), process.env, signal);
  try {
    await onReady?.();
    await untilInterrupted();
  } finally {
    await host.stop();
  }
}
