import { z } from "zod";
import { isTopLevel } from "../traffic.ts";
import type { Collector } from "./collector.ts";
import { technologies } from "./technologies.ts";

const entries = Object.entries(technologies);
const marks = entries.map(([name, { global, selector }]) => ({ name, global, selector }));
const found = z.object({ names: z.array(z.string()), generators: z.array(z.string()) });

function findMarks(wanted: typeof marks): z.input<typeof found> {
  const present = wanted.filter(
    ({ global, selector }) =>
      // An element's id is a global too.
      (global !== undefined && Object.hasOwn(window, global)) ||
      (selector !== undefined && document.querySelector(selector)),
  );
  const generators = [...document.querySelectorAll('meta[name="generator" i]')];
  return {
    names: present.map(({ name }) => name),
    generators: generators.map((tag) => tag.getAttribute("content") ?? ""),
  };
}

const FIND_MARKS = `(${findMarks})(${JSON.stringify(marks.filter(({ global, selector }) => global ?? selector))})`;

/** What the site is built with. */
export const stack: Collector = {
  name: "technology stack",
  start:
    ({ tab, requests, responses }) =>
    async () => {
      const { names = [], generators = [] } = (await tab.read(tab.top, FIND_MARKS, found)) ?? {};
      const headers = responses.findLast((response) => isTopLevel(response.request()))?.headers() ?? {};
      const announcements = [...generators, headers.server, headers["x-powered-by"], headers["x-generator"]].join("\n");
      // An image says little: it may be borrowed from another site.
      const loaded = requests.filter((request) => request.resourceType() !== "image").map((request) => request.url());
      const used = entries.filter(
        ([name, { announced, loads }]) =>
          names.includes(name) || announced?.test(announcements) || loaded.some((url) => loads?.test(url)),
      );
      return { signals: used.map(([name]) => ({ kind: "technology", name })) };
    },
};
