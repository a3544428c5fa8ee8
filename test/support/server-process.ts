import { spawn } from "node:child_process";
import { once } from "node:events";
import { vi } from "vitest";

/** A process that a test can kill and start again. It is ready once its output matches. */
export async function startProcess(command, args, { ready, ...options }) {
  const handle = {
    output: "",
    child: undefined,

    async start() {
      const from = handle.output.length;
      const child = spawn(command, args, { stdio: ["ignore", "pipe", "pipe"], ...options });
      handle.child = child;
      for (const stream of [child.stdout, child.stderr]) {
        stream.setEncoding("utf8").on("data", (text) => {
          handle.output += text;
        });
      }
      const isReady = () => ready.test(handle.output.slice(from));
      await vi.waitUntil(() => isReady() || child.exitCode !== null, { timeout: 120_000, interval: 20 });
      if (!isReady()) {
        throw new Error(`${command} did not start: ${handle.output.slice(from)}`);
      }
    },

    async stop(signal = "SIGTERM") {
      const { child } = handle;
      if (child.exitCode === null && child.signalCode === null) {
        child.kill(signal);
        await once(child, "exit");
      }
    },
  };
  await handle.start();
  return handle;
}
