import { cookieEvidence } from "./cookie-without-consent.ts";
import { perSubject, type Rule } from "./rule.ts";

export const uncategorizedCookie: Rule = {
  name: "uncategorized-cookie",
  title: "Cookies of unknown purpose",
  check: ({ cookies }) =>
    perSubject(
      cookies.filter(({ category }) => category === "uncategorized"),
      (cookie) => ({
        severity: "low",
        subject: cookie.name,
        message: `The purpose of the cookie ${cookie.name} is not known, so a person has to judge whether it needs consent.`,
        evidence: [cookieEvidence(cookie)],
        remedy: "Find out what it is for, and record that with the command spoor taxonomy classify.",
      }),
    ),
};
