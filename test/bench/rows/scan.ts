import assert from "node:assert/strict";
import { bareBrowserRate, runPeer } from "../baselines.ts";
import { figure, medians } from "../figures.ts";
import { startEmbedded } from "../system.ts";
import { startSite } from "../workloads/site.ts";

export async function* scan({ runs, sized, folder, using }) {
  const pages = sized(200);
  const site = await using(startSite(pages));
  const system = await using(startEmbedded(folder));
  // The baseline's browser is not started on the clock either.
  await system.spoor("scan", site.urls[0], "--max-pages", 1);

  const [rate, bare] = await medians(
    runs,
    async () => pages / (await site.scanWith(system)),
    () => bareBrowserRate(site.urls),
  );
  yield {
    work: `Scan of ${figure(pages)} pages, no banner`,
    spoor: `${figure(rate)} pages/s (${figure(rate / bare)}×), all ${site.cookies.size} cookies`,
    baseline: `Bare Playwright: ${figure(bare)} pages/s`,
    target: "Every cookie, at 0.5×",
    met: rate >= 0.5 * bare,
  };

  const crawlee = await runPeer("crawlee", site.urls[0], folder);
  assert.equal(crawlee.pages, pages, "Crawlee missed pages");
  const peerRate = pages / crawlee.seconds;
  yield {
    work: "The same, beside Crawlee",
    spoor: `${figure(rate / peerRate)}×`,
    baseline: `Crawlee, one run: ${figure(peerRate)} pages/s`,
  };
}
