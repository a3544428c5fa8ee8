import { Worker } from "node:worker_threads";
import { extract } from "./extract.ts";
import type { ParseJob } from "./parser-process.ts";

new Worker(new URL("./watchdog.worker.js", import.meta.url), { workerData: Number(process.argv[2]) }).unref();

// Ctrl-C reaches the whole process group. Dying of it would mark a sound file as unreadable, so the pool decides.
for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) {
  process.on(signal, () => undefined);
}
// pdf.js leaves promises rejected behind a damaged file, whose error it has already reported.
process.on("unhandledRejection", () => undefined);
process.on("disconnect", () => process.exit());

process.on("message", ({ bytes, charset, settings }: ParseJob) => {
  extract(Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length), settings, charset).then(
    (extraction) => process.send?.(extraction),
    () => process.exit(1),
  );
});
process.send?.({ ready: true });
