// The demo's shop, bank and leaks, on a test's own web. Everyone in it is invented.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { publicFiles } from "../../cli/demo/bank.ts";
import { indexFiles } from "../../cli/demo/search.ts";
import { advertisingTag, shopPage } from "../../cli/demo/shop.ts";

export { rosterCsv } from "../../cli/demo/bank.ts";

export const leakedCustomers = ["D01", "D02", "D03", "D04", "D05", "D06"];

const files = await publicFiles();
const search = await indexFiles(files);
const typed = (type, body) => ({ headers: { "content-type": type }, body });

/** Adds sites whose names start with `name`. Set `tracking` to false for a shop with no fault. */
export function addWorld(web, name) {
  const world = {
    tracking: true,
    shopUrl: web.url(`${name}-shop`),
    search: {
      provider: "searxng",
      url: web.url(`${name}-search`).replace(/[\w-]+\.localhost/, "127.0.0.1") + name,
      rate: 200,
    },
    fileUrl: (path) => web.url(`${name}-files`, path),
  };
  for (const [file, type] of [
    ["cookieconsent.umd.js", "text/javascript"],
    ["cookieconsent.css", "text/css"],
  ]) {
    const path = createRequire(import.meta.url).resolve(`vanilla-cookieconsent/dist/${file}`);
    web.routes[`${name}-shop/${file}`] = typed(type, readFileSync(path));
  }
  web.routes[`${name}-shop/*`] = (_, __, url) =>
    shopPage(url.pathname, web.url(`${name}-ads`, "/tag.js")) ?? { status: 404 };
  web.routes[`${name}-ads/tag.js`] = () => typed("text/javascript", world.tracking ? advertisingTag : "");
  for (const [path, { type, bytes }] of files) {
    web.routes[`${name}-files${path}`] = typed(type, bytes);
  }
  web.routes[`127.0.0.1/${name}/search`] = (_, __, url) => {
    const results = search(url.searchParams.get("q")).map((path) => ({ url: world.fileUrl(path) }));
    return typed("application/json", JSON.stringify({ results }));
  };
  return world;
}

/** Calls the gateway with a token. Gives the status, and the body as JSON where it is. */
export function apiClient(base, token) {
  return async (line, body, headers = {}) => {
    const [method, path] = line.split(" ");
    const response = await fetch(base + path, {
      method,
      headers: { ...(token ? { authorization: `Bearer ${token}` } : {}), ...headers },
      body: body?.constructor === Object ? JSON.stringify(body) : body,
    });
    const isJson = response.headers.get("content-type")?.includes("json");
    return {
      status: response.status,
      headers: response.headers,
      body: await (isJson ? response.json() : response.text()),
    };
  };
}
