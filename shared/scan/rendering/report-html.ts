import { html } from "hono/html";
import { type Finding, type Pass, pass, type ScanReport } from "../../../streams/scan-report.ts";
import { counted } from "../../counting.ts";
import { rules } from "../findings/index.ts";
import { describeLifetime } from "../lifetime.ts";
import { longDate, type Markup, page, table } from "./page.ts";
import { describeConsent, describeCounts, describeCoverage } from "./wording.ts";

const PASS_NAMES: Readonly<Record<Pass, string>> = {
  "no-choice": "Before a choice",
  rejected: "After refusing",
  accepted: "After accepting",
};
const PASS_HEADINGS = pass.options.map((name) => PASS_NAMES[name]);
const MOST_PAGES_LISTED = 500;
const TITLES = new Map(rules.map(({ name, title }) => [name, title]));

/** The audit as one self-contained page, for a reader who is not an engineer. */
export function renderReport(report: ScanReport, screenshot?: Uint8Array): string {
  const site = report.domain || report.url;
  const image = screenshot && `data:image/png;base64,${Buffer.from(screenshot).toString("base64")}`;
  return page(
    `Cookie audit of ${site}`,
    html`
    <header>
      <p class="muted">Cookie and tracker audit</p>
      <h1>${site}</h1>
      <p class="muted">Scanned on ${longDate(report.finishedAt ?? report.startedAt)} · ${report.finalUrl ?? report.url}</p>
    </header>
    <main>
      ${verdict(report)}
      ${findings(report)}
      ${image && html`<h2>What a new visitor sees</h2><img src="${image}" alt="The entry page, before any choice is made">`}
      ${coverage(report)}
      ${inventory(report)}
      ${pages(report)}
    </main>
    <footer><small>Made by Spoor; scan ${report.id}. It records what the pages above did on this date, and is not legal advice.</small></footer>`,
  );
}

function headline({ status, findings, findingCounts, error }: ScanReport): string {
  if (status === "failed") {
    return `The scan failed, so this is no all-clear. ${error ?? ""}`;
  }
  if (status !== "completed") {
    return "The scan is still running. This is what it has found so far.";
  }
  if (findings.length === 0) {
    return "Nothing was found that needs attention.";
  }
  return findingCounts.high > 0 ? "This site has serious consent problems." : "This site has points to review.";
}

function verdict(report: ScanReport): Markup {
  const { riskScore, findings, findingCounts, cookies, hosts, status } = report;
  const tone = findings[0]?.severity ?? (status === "completed" ? "good" : "medium");
  const faulty = cookies.filter(({ notCompliant }) => notCompliant).length;
  const thirdParties = hosts.filter(({ thirdParty }) => thirdParty).length;
  return html`<section class="verdict ${tone}">
    <div class="score">${status === "failed" && riskScore === 0 ? "?" : riskScore}<small>risk, of 100</small></div>
    <div>
      <h3>${headline(report)}</h3>
      <p>Findings: ${describeCounts(findingCounts)}.</p>
      <p>${counted(cookies.length, "cookie")}, ${faulty} of them without the consent they need. ${counted(thirdParties, "third-party host")}.</p>
    </div>
  </section>`;
}

/** Findings of one rule, severity and remedy share a card. */
function findings({ findings, acceptedFindings }: ScanReport): Markup {
  const groups = new Map<string, [Finding, ...Finding[]]>();
  for (const finding of findings) {
    const key = `${finding.rule} ${finding.severity} ${finding.remedy}`;
    const earlier = groups.get(key);
    groups.set(key, earlier === undefined ? [finding] : [...earlier, finding]);
  }
  const cards = [...groups.values()].map((group) => {
    const { severity, rule, remedy } = group[0];
    const items = group.map(
      ({ message, evidence }) => html`<li>${message}${evidence.map((line) => html`<small>${line}</small>`)}</li>`,
    );
    return html`<article class="finding ${severity}">
      <h3><span class="badge">${severity}</span> ${TITLES.get(rule) ?? rule}</h3>
      <ul>${items}</ul>
      <p><strong>What to do:</strong> ${remedy}</p>
    </article>`;
  });
  const accepted = acceptedFindings.map(({ message, reason }) => [message, reason]);
  return html`<h2>Findings</h2>
    ${cards.length > 0 ? cards : html`<p class="muted">None.</p>`}
    ${accepted.length > 0 && html`<h2>Accepted findings</h2>${table(["Finding", "Why it was accepted"], accepted, "")}`}`;
}

function coverage(report: ScanReport): Markup {
  const { verification, notes } = report.coverage;
  const { consent, consentMode, tcf, stack } = report;
  const revisits =
    consent.platform === null
      ? "with no banner, every page was seen as it is before a choice"
      : `${counted(verification.noChoice, "page")} with no choice made and ${verification.rejected} after refusing, ` +
        `each time as a new visitor (at most ${verification.cap})`;
  const facts = {
    Crawled: describeCoverage(report),
    "Checked without consent": revisits,
    "Consent banner": describeConsent(report),
    "Google Consent Mode": consentMode.version === null ? "not seen" : `version ${consentMode.version}`,
    "IAB TCF": tcf === null ? "not seen" : `in use${tcf.cmpId === undefined ? "" : `, by CMP ${tcf.cmpId}`}`,
    "Built with": stack.join(", ") || "nothing recognised",
  };
  return html`<h2>What was covered</h2>
    <dl>${Object.entries(facts).map(([name, value]) => html`<dt>${name}</dt><dd>${value}</dd>`)}</dl>
    ${notes.length > 0 && html`<ul>${notes.map((note) => html`<li>${note}</li>`)}</ul>`}`;
}

function passCells({ consent }: ScanReport, seenIn: readonly Pass[], needsConsent: boolean): Markup[] {
  const wasRun = { "no-choice": true, rejected: consent.rejected, accepted: consent.accepted };
  return pass.options.map((name) => {
    if (!seenIn.includes(name)) {
      return html`<span class="muted">${wasRun[name] ? "no" : "not tested"}</span>`;
    }
    return needsConsent && name !== "accepted" ? html`<span class="fault">✗ yes</span>` : html`yes`;
  });
}

function inventory(report: ScanReport): Markup {
  const cookies = report.cookies
    .toSorted((a, b) => Number(b.notCompliant) - Number(a.notCompliant))
    .map((cookie) => [
      html`<code>${cookie.name}</code><small>${cookie.domain}${cookie.thirdParty ? " (third party)" : ""}</small>`,
      html`${cookie.category}<small>${[cookie.vendor, cookie.purpose].filter(Boolean).join(": ")}</small>`,
      describeLifetime(cookie.lifetimeSeconds),
      ...passCells(report, cookie.seenIn, cookie.notCompliant),
    ]);
  const storage = report.storage.map((item) => [
    html`<code>${item.key}</code><small>${item.origin}</small>`,
    html`${item.category}<small>${item.vendor}</small>`,
    item.type,
    ...passCells(report, item.seenIn, item.notCompliant),
  ]);
  const hosts = report.hosts
    .filter(({ thirdParty, tracker }) => thirdParty || tracker !== undefined)
    .map(({ host, company, tracker, seenIn }) => [
      html`<code>${host}</code>`,
      html`${company ?? "not known"}<small>${tracker && `Tracker: ${tracker}`}</small>`,
      ...passCells(report, seenIn, tracker !== undefined && host !== URL.parse(report.finalUrl ?? "")?.hostname),
    ]);
  return html`<h2>Cookies</h2>
    <p class="muted">Whether each was there at three moments. A cross marks one that needs consent and had none.</p>
    ${table(["Cookie", "Category", "Lifetime", ...PASS_HEADINGS], cookies, "No cookie was seen.")}
    <h2>Other data kept in the browser</h2>
    ${table(["Key", "Category", "Kind", ...PASS_HEADINGS], storage, "None was seen.")}
    <h2>Third parties contacted</h2>
    ${table(["Host", "Company", ...PASS_HEADINGS], hosts, "None was contacted.")}`;
}

function pages(report: ScanReport): Markup {
  const troubledFirst = report.pages.toSorted(
    (a, b) => Number(b.problem !== undefined) - Number(a.problem !== undefined),
  );
  const rows = troubledFirst
    .slice(0, MOST_PAGES_LISTED)
    .map(({ url, title, status, problem }) => [
      html`<code>${url}</code><small>${title}</small>`,
      status ?? "none",
      problem,
    ]);
  const more = report.pages.length - rows.length;
  return html`<h2>Pages</h2>
    ${table(["Page", "Status", "Remark"], rows, "No page was visited.")}
    ${more > 0 && html`<p class="muted">The JSON report lists ${counted(more, "further page")}.</p>`}`;
}
