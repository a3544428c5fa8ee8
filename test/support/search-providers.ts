import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";

export const SEARCH_KEY = "test-key";

const json = (status, body, headers = {}) => ({ status, body, headers });
const braveError = (status, code, headers) => json(status, { type: "ErrorResponse", error: { status, code } }, headers);
const braveLimits = (remaining) => ({
  "x-ratelimit-limit": "1, 2000",
  "x-ratelimit-remaining": remaining,
  "x-ratelimit-reset": "1, 1419704",
});

/** Each provider's request and replies, after its documentation. None of the real ones is ever called. */
const dialects = {
  brave: {
    path: "/res/v1/web/search",
    read: ({ searchParams }) => ({
      q: searchParams.get("q"),
      page: Number(searchParams.get("offset") ?? 0) + 1,
      size: Number(searchParams.get("count") ?? 20),
      excluded: [...(searchParams.get("goggles") ?? "").matchAll(/^\$discard,site=(.+)$/gm)].map((match) => match[1]),
    }),
    refuse({ q, page, size }, headers) {
      if (headers["x-subscription-token"] !== SEARCH_KEY) {
        return braveError(422, "SUBSCRIPTION_TOKEN_INVALID");
      }
      const invalid = q.length > 400 || q.split(" ").length > 50 || page > 10 || size > 20;
      return invalid ? braveError(422, "VALIDATION") : undefined;
    },
    throttled: braveError(429, "RATE_LIMITED", braveLimits("0, 1985")),
    exhausted: braveError(429, "QUOTA_LIMITED", braveLimits("1, 0")),
    results: (urls, more, q) => ({
      type: "search",
      query: { original: q, more_results_available: more },
      ...(urls.length > 0 && { web: { results: urls.map((url) => ({ url, description: q })) } }),
    }),
  },
  serper: {
    path: "/search",
    read(_url, body) {
      const { q, page = 1 } = JSON.parse(body);
      return { q, page, size: 10, excluded: [...q.matchAll(/-site:(\S+)/g)].map((match) => match[1]) };
    },
    refuse: (_, headers) =>
      headers["x-api-key"] !== SEARCH_KEY && json(403, { message: "Unauthorized.", statusCode: 403 }),
    throttled: json(429, { message: "Too many requests", statusCode: 429 }),
    exhausted: json(400, { message: "Not enough credits", statusCode: 400 }),
    results: (urls, _more, q) => ({ searchParameters: { q }, organic: urls.map((link) => ({ link, snippet: q })) }),
  },
  searxng: {
    path: "/search",
    read: ({ searchParams }) => ({
      q: searchParams.get("q"),
      page: Number(searchParams.get("pageno") ?? 1),
      size: 10,
      excluded: [],
      format: searchParams.get("format"),
    }),
    refuse: ({ format }) => format !== "json" && json(403, "Forbidden"),
    throttled: json(429, "Too Many Requests"),
    exhausted: json(200, { results: [], unresponsive_engines: [["google", "Suspended: too many requests"]] }),
    results: (urls, _more, q) => ({
      query: q,
      results: urls.map((url) => ({ url, content: q })),
      unresponsive_engines: [],
    }),
  },
};

/** The URLs of the documents that hold every quoted phrase of one of the query's alternatives. */
export function lookUp(documents, query) {
  const alternatives = query.split(" OR ").map((part) => [...part.matchAll(/"([^"]+)"/g)].map((match) => match[1]));
  const holds = (content) => alternatives.some((phrases) => phrases.every((phrase) => content.includes(phrase)));
  return Object.keys(documents).filter((url) => holds(documents[url]));
}

/**
 * A loopback stand-in for a provider, over `documents` (URL to text). A test may set `throttle` (429s to give next),
 * `quota` (answers left) and `gate` (a promise that each answer waits for).
 */
export async function startProvider(name, documents = {}) {
  const dialect = dialects[name];
  const provider = { documents, requests: [], throttle: 0, quota: Number.POSITIVE_INFINITY, gate: undefined };

  function answer(asked, headers) {
    const refusal = dialect.refuse(asked, headers);
    if (refusal) {
      return refusal;
    }
    if (provider.throttle > 0) {
      provider.throttle -= 1;
      return dialect.throttled;
    }
    if (provider.quota === 0) {
      return dialect.exhausted;
    }
    provider.quota -= 1;
    const all = lookUp(provider.documents, asked.q).filter((url) => !asked.excluded.includes(new URL(url).hostname));
    const end = asked.page * asked.size;
    return json(200, dialect.results(all.slice(end - asked.size, end), all.length > end, asked.q));
  }

  const server = createServer(async (request, response) => {
    const url = new URL(request.url, "http://provider");
    if (url.pathname !== dialect.path) {
      response.writeHead(404).end();
      return;
    }
    const asked = dialect.read(url, await text(request));
    provider.requests.push({ ...asked, at: performance.now() });
    await provider.gate;
    const { status, body, headers } = answer(asked, request.headers);
    response.writeHead(status, { "content-type": "application/json", ...headers }).end(JSON.stringify(body));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return Object.assign(provider, {
    url: `http://127.0.0.1:${server.address().port}`,
    async stop() {
      server.close();
      server.closeAllConnections();
      await once(server, "close");
    },
  });
}
