import assert from "node:assert/strict";
import { startWeb } from "../../support/web.ts";
import { runPeer } from "../baselines.ts";
import { figure, medians, secondsOf } from "../figures.ts";
import { startEmbedded } from "../system.ts";

/** `_ga` waits for consent, and `_fbp` does not. */
const SHOP = `<!doctype html><html lang="en"><title>Shop</title><h1>Shop</h1><p>Teapots and kettles.</p>
  <div id="cookie-banner" role="dialog" aria-label="Cookie consent" hidden
       style="position: fixed; inset: auto 0 0 0; padding: 2em; background: #eee">
    <p>We use cookies for analytics and advertising. See our <a href="/">privacy policy</a>.</p>
    <button id="accept" onclick="choose('yes')">Accept all</button>
    <button id="reject" onclick="choose('no')">Reject all</button>
  </div>
  <script>
    function apply() {
      document.getElementById("cookie-banner").hidden = document.cookie.includes("cookie_consent=");
      if (document.cookie.includes("cookie_consent=yes")) document.cookie = "_ga=GA1.1.1.1; max-age=86400";
    }
    function choose(answer) {
      document.cookie = "cookie_consent=" + answer + "; max-age=86400";
      apply();
    }
    document.cookie = "_fbp=fb.1.1.1; max-age=86400";
    apply();
  </script>`;

export async function* banner({ runs, folder, using }) {
  const url = (await using(startWeb({ "shop/": SHOP }))).url("shop");
  const system = await using(startEmbedded(folder));

  async function scanShop() {
    const { cookies, consent } = await system.spoor("scan", url);
    const passesOf = (name) => cookies.find((cookie) => cookie.name === name)?.seenIn.toSorted();
    assert.ok(consent.accepted && consent.rejected, "The banner was not answered both ways");
    assert.deepEqual(passesOf("_ga"), ["accepted"]);
    assert.deepEqual(passesOf("_fbp"), ["accepted", "no-choice", "rejected"]);
  }

  async function peerSeconds() {
    const { seconds, accepted, errors } = await runPeer("gdpr-cookie-scanner", url, folder);
    assert.deepEqual(errors, [], "The peer did not answer the banner");
    assert.ok(accepted.includes("_ga"), "The peer missed a cookie");
    return seconds;
  }

  await scanShop();
  const [seconds, peer] = await medians(runs, () => secondsOf(scanShop), peerSeconds);
  yield {
    work: "One page with a banner, three passes",
    spoor: `${figure(seconds)} s (${figure(peer / seconds)}× faster)`,
    baseline: `gdpr-cookie-scanner: ${figure(peer)} s`,
    target: "3× faster",
    met: peer >= 3 * seconds,
  };
}
