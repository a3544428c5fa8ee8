const interruption = new AbortController();

/** Aborts on Ctrl-C or a request to terminate. From the first call, only a second one ends the process at once. */
export function interrupted(): AbortSignal {
  if (process.listenerCount("SIGINT") === 0) {
    let firstAt = 0;
    for (const name of ["SIGINT", "SIGTERM", "SIGHUP"]) {
      process.on(name, () => {
        // npm passes on a Ctrl-C that the terminal has already sent, which is not a second one.
        if (interruption.signal.aborted && Date.now() - firstAt > 500) {
          process.exit(130);
        }
        firstAt ||= Date.now();
        interruption.abort();
      });
    }
    process.on("disconnect", () => interruption.abort());
  }
  return interruption.signal;
}

export function untilInterrupted(): Promise<void> {
  const signal = interrupted();
  return new Promise((resolve) => (signal.aborted ? resolve() : signal.addEventListener("abort", () => resolve())));
}
