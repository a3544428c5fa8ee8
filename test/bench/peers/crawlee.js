import { createRequire } from "node:module";

const { url, launchOptions, packages } = JSON.parse(process.argv[2]);
const load = createRequire(packages);
const { Configuration, PlaywrightCrawler } = load("@crawlee/playwright");

const crawler = new PlaywrightCrawler(
  { launchContext: { launchOptions }, requestHandler: ({ enqueueLinks }) => enqueueLinks() },
  new Configuration({ persistStorage: false }),
);
const began = performance.now();
const { requestsFinished } = await crawler.run([url]);
console.log(JSON.stringify({ pages: requestsFinished, seconds: (performance.now() - began) / 1000 }));
