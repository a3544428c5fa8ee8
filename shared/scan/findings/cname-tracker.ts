import { trackerAt } from "../companies.ts";
import type { Rule } from "./rule.ts";

export const cnameTracker: Rule = {
  name: "cname-tracker",
  title: "A tracker behind the site's own name",
  check: ({ hosts }) =>
    hosts.flatMap(({ host, cname, firstPage }) => {
      const tracker = cname === undefined ? undefined : trackerAt(cname);
      if (tracker === undefined) {
        return [];
      }
      return {
        severity: "medium",
        subject: host,
        message: `${host} looks like part of the site, but is another name for ${tracker}.`,
        evidence: [`On ${firstPage}: ${host} is a CNAME for ${cname}`],
        remedy: "Name this company in the cookie notice, and check that the site's own cookies are not sent to it.",
      };
    }),
};
