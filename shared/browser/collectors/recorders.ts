import type { Collector } from "./collector.ts";

/** Known by what they load, since their snippets define their globals before any consent. */
const products: readonly [name: string, pattern: RegExp][] = [
  ["Hotjar", /\.hotjar\.(com|io)\/|\/c\/hotjar-\d+\.js/],
  ["Microsoft Clarity", /\.clarity\.ms\//],
  ["FullStory", /\.fullstory\.com\/(s|rec)\//],
  ["Mouseflow", /\.mouseflow\.com\/(projects|init|events)/],
  ["Smartlook", /\.smartlook\.(com|cloud)\/(recorder|rec\/)/],
  ["LogRocket", /\/\/(cdn|r)\.(logrocket|lr-ingest|lr-in|lr-in-prod|lrkt-in)\.(io|com)\//],
  ["Lucky Orange", /\/\/(tools|cdn|in)\.luckyorange\.(com|net)\//],
  ["Inspectlet", /\.inspectlet\.com\/inspectlet\.js/],
  ["Contentsquare", /\.contentsquare\.net\/|\.clicktale\.net\//],
  ["Crazy Egg", /\/\/script\.crazyegg\.com\//],
  ["Quantum Metric", /\/\/cdn\.quantummetric\.com\//],
  ["Glassbox", /\.(gbqofs\.com|glassboxdigital\.io)\//],
  ["Yandex Webvisor", /\/\/mc\.yandex\.\w+\/webvisor\//],
  ["PostHog session replay", /\/static\/(lazy-|posthog-)?recorder(-v2)?\.js/],
  ["Mixpanel session replay", /\/mixpanel-recorder[\w.-]*\.js/],
  ["OpenReplay", /\/openreplay[\w.-]*\.js|\/ingest\/v1\/web\/start/],
  ["rrweb", /\/rrweb(-record)?(\.umd)?(\.min)?\.c?js/],
];

export const recorders: Collector = {
  name: "session recorders",
  start:
    ({ requests }) =>
    async () => {
      const urls = requests.map((request) => request.url().replace(/\?.*/s, ""));
      const found = products.filter(([, pattern]) => urls.some((url) => pattern.test(url)));
      return { signals: found.map(([name]) => ({ kind: "recorder", name })) };
    },
};
