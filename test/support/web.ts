import { once } from "node:events";
import { createServer } from "node:http";

/**
 * A loopback server for any number of sites under `.localhost`. `routes` maps "site/path" (or "site/*") to HTML, to
 * `{ status, headers, body }`, or to a function of `(request, response, url)` that returns one of those or answers
 * by itself. Tests may add routes later, which is how a page names the server's own port.
 */
export async function startWeb(routes = {}) {
  const requests = [];
  const server = createServer(async (request, response) => {
    const url = new URL(request.url, `http://${request.headers.host}`);
    const site = url.hostname.replace(/\.localhost$/, "");
    requests.push({ site, path: url.pathname, url, method: request.method, headers: request.headers });
    const route = routes[site + url.pathname] ?? routes[`${site}/*`] ?? { status: 404, body: "No such page" };
    const page = typeof route === "function" ? await route(request, response, url) : route;
    if (typeof page === "string") {
      response.writeHead(200, { "content-type": "text/html; charset=utf-8" }).end(page);
    } else if (page?.constructor === Object) {
      response.writeHead(page.status ?? 200, { "content-type": "text/html; charset=utf-8", ...page.headers });
      response.end(page.body);
    }
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address();
  return {
    server,
    port,
    routes,
    requests,
    url: (site, path = "/") => `http://${site}.localhost:${port}${path}`,
    async stop() {
      server.close();
      server.closeAllConnections();
      await once(server, "close");
    },
  };
}
