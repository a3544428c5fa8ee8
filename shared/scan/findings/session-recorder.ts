import { perSubject, type Rule } from "./rule.ts";

export const sessionRecorder: Rule = {
  name: "session-recorder",
  title: "Session recording",
  check({ signals }) {
    const loads = signals.flatMap(({ data, page, pass }) =>
      data.kind === "recorder" ? [{ ...data, page, pass }] : [],
    );
    return perSubject(loads, ({ name, page }) => {
      const unasked = loads.some((load) => load.name === name && load.pass !== "accepted");
      return {
        severity: unasked ? "high" : "low",
        subject: name,
        message: `${name}, which can record what a visitor does and types, is loaded ${unasked ? "with no consent" : "after acceptance"}.`,
        evidence: [`On ${page}`],
        remedy: "Load it only after consent, mask every form field, and name session recording in the notice.",
      };
    });
  },
};
