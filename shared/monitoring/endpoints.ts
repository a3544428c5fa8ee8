import { once } from "node:events";
import { createServer } from "node:http";
import { collectDefaultMetrics, register } from "prom-client";
import { codeOf, Failure, messageOf } from "../errors.ts";
import { settlesWithin } from "../waiting.ts";

const READY_WITHIN_MS = 3000;

async function readiness(check: () => Promise<void>): Promise<[number, string]> {
  const checking = check().then(
    (): [number, string] => [200, "ready\n"],
    (error: unknown): [number, string] => [503, `${messageOf(error)}\n`],
  );
  return (await settlesWithin(READY_WITHIN_MS, checking)) ? checking : [503, "A server does not answer.\n"];
}

/** `/health`: the process runs. `/ready`: its services run and reach their servers. Returns the way to stop. */
export async function serveEndpoints(host: string, port: number, check: () => Promise<void>): Promise<() => void> {
  if (register.getSingleMetric("process_start_time_seconds") === undefined) {
    collectDefaultMetrics();
  }
  const routes = new Map<string | undefined, () => Promise<[number, string]>>([
    ["/health", async () => [200, "ok\n"]],
    ["/ready", () => readiness(check)],
    ["/metrics", async () => [200, await register.metrics()]],
  ]);
  const server = createServer(async (request, response) => {
    const [status, body] = (await routes.get(request.url)?.()) ?? [404, "Try /health, /ready or /metrics.\n"];
    response.writeHead(status, { "content-type": register.contentType }).end(body);
  });
  await once(server.listen(port, host), "listening").catch((error: unknown) => {
    throw new Failure(`Cannot serve metrics on ${host}:${port} (${codeOf(error)}). Set another SPOOR_METRICS_PORT.`);
  });
  return () => {
    server.close();
    server.closeAllConnections();
  };
}
