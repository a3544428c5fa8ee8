import { formatsFor, type Reader } from "../../../shared/reports/locale.ts";
import { colours, Report } from "../../../shared/reports/pdf.ts";
import { type Finding, pass, type ScanReport } from "../../../streams/scan-report.ts";
import { auditWords } from "./audit-words.ts";

const MOST_ROWS = 300;
const SCREENSHOT_HEIGHT = 310;

export interface Audit {
  readonly reader: Reader;
  readonly report: ScanReport;
  readonly riskBefore: number;
  readonly newFindings: readonly Finding[];
  readonly screenshot: Uint8Array | undefined;
}

type Words = (typeof auditWords)["en"];

function addFindings(pdf: Report, { report, newFindings }: Audit, words: Words): void {
  const isNew = ({ rule, subject }: Finding): boolean =>
    newFindings.some((one) => one.rule === rule && one.subject === subject);
  const { severity, finding, remedy } = words.findingColumns;
  const findings = report.findings.toSorted((a, b) => Number(isNew(b)) - Number(isNew(a)));
  pdf.heading(words.figures.findings);
  pdf.table(
    [
      { heading: severity, width: 1 },
      { heading: finding, width: 5 },
      { heading: remedy, width: 3.5 },
    ],
    findings
      .slice(0, MOST_ROWS)
      .map((one) => [
        words.severity[one.severity] + (isNew(one) ? `\n${words.isNew}` : ""),
        [one.message, ...one.evidence.slice(0, 2)].join("\n"),
        one.remedy,
      ]),
  );
  if (findings.length > MOST_ROWS) {
    pdf.paragraph(words.more(findings.length - MOST_ROWS), colours.soft);
  }
}

function addCookies(pdf: Report, { cookies }: ScanReport, words: Words): void {
  pdf.heading(words.figures.cookies);
  pdf.paragraph(words.cookieLegend, colours.soft);
  pdf.table(
    words.cookieColumns.map((heading, index) => ({ heading, width: [3, 3, 2][index] ?? 1.5 })),
    cookies.slice(0, MOST_ROWS).map(({ name, domain, category, seenIn, notCompliant }) => [
      name,
      domain,
      words.category[category],
      ...pass.options.map((one) => {
        const mark = notCompliant && one !== "accepted" ? words.violation : words.present;
        return seenIn.includes(one) ? mark : "–";
      }),
    ]),
  );
  if (cookies.length > MOST_ROWS) {
    pdf.paragraph(words.more(cookies.length - MOST_ROWS), colours.soft);
  }
}

export function auditPdf(audit: Audit): Promise<Buffer> {
  const { reader, report, riskBefore, newFindings, screenshot } = audit;
  const words = auditWords[reader.language];
  const { count, time } = formatsFor(reader);
  const pdf = new Report({
    title: words.title(report.domain),
    subtitle: `${reader.name} · ${time(report.startedAt)}`,
    footer: `${report.domain} · ${report.id}`,
    language: reader.language,
    date: new Date(report.startedAt),
  });
  pdf.callout(words.change(report.domain, riskBefore, report.riskScore, newFindings.length), "bad", "bold");
  pdf.figures([
    [words.figures.risk, count(report.riskScore)],
    [words.figures.findings, count(report.findings.length)],
    [words.figures.cookies, count(report.cookies.length)],
    [words.figures.pages, count(report.coverage.pagesVisited)],
  ]);
  addFindings(pdf, audit, words);
  addCookies(pdf, report, words);
  if (report.coverage.notes.length > 0) {
    pdf.heading(words.limits);
    pdf.paragraph(report.coverage.notes.join("\n"));
  }
  if (screenshot !== undefined) {
    pdf.reserve(SCREENSHOT_HEIGHT + 50);
    pdf.heading(words.screenshot);
    pdf.pdf.image(Buffer.from(screenshot), pdf.left, pdf.pdf.y + 4, { fit: [pdf.width, SCREENSHOT_HEIGHT] });
  }
  return pdf.finish();
}
