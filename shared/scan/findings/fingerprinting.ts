import { perSubject, type Rule } from "./rule.ts";

export const canvasFingerprinting: Rule = {
  name: "canvas-fingerprinting",
  title: "Device fingerprinting",
  check({ signals }) {
    const reads = signals.flatMap(({ data, page, pass }) =>
      data.kind === "fingerprinting" ? [{ ...data, page, pass }] : [],
    );
    return perSubject(reads, ({ script, page }) => {
      const unasked = reads.some((read) => read.script === script && read.pass !== "accepted");
      return {
        severity: unasked ? "high" : "low",
        subject: script,
        message: `A script draws hidden text and reads it back, which identifies a device without a cookie, ${unasked ? "with no consent" : "after acceptance"}.`,
        evidence: [`On ${page}: ${script}`],
        remedy:
          "Remove it, or run it only after consent and say so in the notice. If it only prevents fraud, accept this finding.",
      };
    });
  },
};
