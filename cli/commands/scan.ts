import { access, constants, mkdir } from "node:fs/promises";
import { join } from "node:path";
import { type Command, Option } from "commander";
import { z } from "zod";
import { codeOf, InputError, parseInput } from "../../shared/errors.ts";
import { requireProgram } from "../../shared/programs.ts";
import { isAtLeast } from "../../shared/scan/risk.ts";
import { readSettings } from "../../shared/settings/read.ts";
import { coreSettings } from "../../shared/settings/system.ts";
import { type DeclaredCookie, scanRequest, scanSettings } from "../../streams/scan.ts";
import { type ScanReport, type Severity, scanType, severity } from "../../streams/scan-report.ts";
import { token } from "../../streams/subjects.ts";
import { parsedBy, repeated } from "../options.ts";
import type { ScanOutcome } from "../scans/run.ts";
import { withSystem } from "../system.ts";

const MOST_DECLARATION_BYTES = 5 * 1024 * 1024;

interface Options {
  tenant: string;
  type: ScanReport["type"];
  maxPages?: number;
  maxSeconds?: number;
  host?: string[];
  include?: string[];
  exclude?: string[];
  storage: boolean;
  screenshot: boolean;
  obeyRobots?: boolean;
  priority?: number;
  region?: string;
  declaration?: string;
  failOn?: Severity;
  out?: string;
  json?: boolean;
}

const numberIn = (schema: z.ZodNumber) => parsedBy(z.coerce.number().pipe(schema));

export function scanCommand(program: Command): void {
  program
    .command("scan")
    .description("scan sites for cookies and trackers that run without consent; one report each")
    .argument("<url...>", "a domain, or the address of the entry page")
    .option("--tenant <id>", "whose scans these are", parsedBy(token), "default")
    .addOption(
      new Option("--type <type>", "extended goes further, and reports each page")
        .choices(scanType.options)
        .default("express"),
    )
    .option(
      "--max-pages <n>",
      "pages to visit (default: 10, or 1,000 if extended)",
      numberIn(scanSettings.shape.maxPages),
    )
    .option(
      "--max-seconds <n>",
      "time to crawl for (default: 120, or 7,200 if extended)",
      numberIn(scanSettings.shape.maxSeconds),
    )
    .option("--host <host>", "another host to crawl, such as shop.example.com or *.example.com; repeats", repeated)
    .option("--include <glob>", "crawl only paths that match, such as /blog/**; repeats", repeated)
    .option("--exclude <glob>", "leave out paths that match; repeats", repeated)
    .option("--no-storage", "leave out localStorage, sessionStorage and IndexedDB")
    .option("--no-screenshot", "take no screenshot")
    .option("--obey-robots", "leave out what robots.txt disallows")
    .option(
      "--priority <n>",
      "0 to 10; from 7 a scan goes ahead of others (default: 5)",
      numberIn(scanRequest.shape.priority.unwrap()),
    )
    .option("--region <region>", "the edge region to scan from", parsedBy(token))
    .option("--declaration <file>", "the site's cookie declaration, as CSV or JSON, to check the scan against")
    .addOption(
      new Option("--fail-on <severity>", "exit with 3 on a finding of this severity or worse").choices(
        severity.options,
      ),
    )
    .option("--out <dir>", "where to write the reports (default: the data folder's reports/, and nowhere with --json)")
    .option("--json", "print each report as one line of JSON")
    .action(scan);
}

async function scan(urls: string[], options: Options): Promise<void> {
  const { tenant, type, priority, region, json, host: hosts } = options;
  const { malformed, refuse, runScans } = await import("../scans/run.ts");
  const declaration = options.declaration === undefined ? undefined : await readDeclaration(options.declaration);
  const given = { tenant, type, priority, region, declaration, settings: { ...options, hosts } };
  const common = parseInput(scanRequest.omit({ url: true }), given, "option");
  const requests = urls.map((url) => ({ ...common, url }));
  const { SPOOR_DATA_DIR, SPOOR_NATS_URL } = readSettings(coreSettings, process.env);
  const output = { json, out: options.out ?? (json ? undefined : join(SPOOR_DATA_DIR, "reports")) };

  let outcomes: ScanOutcome[];
  if (requests.every(malformed)) {
    outcomes = requests.map((request) => refuse(request, malformed(request) ?? "", output));
  } else {
    if (SPOOR_NATS_URL === undefined) {
      requireProgram("chromium");
    }
    await requireWritable(options.out);
    outcomes = await withSystem((system) => runScans(system, requests, output));
  }
  process.exitCode = exitStatus(outcomes, options.failOn);
}

async function readDeclaration(file: string): Promise<DeclaredCookie[]> {
  const { readTextFile } = await import("../scans/text-file.ts");
  const { parseDeclaration } = await import("../../shared/scan/declaration.ts");
  return parseDeclaration(await readTextFile(file, MOST_DECLARATION_BYTES), file);
}

async function requireWritable(folder: string | undefined): Promise<void> {
  try {
    if (folder !== undefined) {
      await mkdir(folder, { recursive: true });
      await access(folder, constants.W_OK);
    }
  } catch (error) {
    throw new InputError(`Cannot write to ${folder} (${codeOf(error)}). Give --out a folder that you can write to.`);
  }
}

function exitStatus(outcomes: readonly ScanOutcome[], failOn: Severity | undefined): number {
  if (outcomes.some(({ refused }) => refused)) {
    return 2;
  }
  if (outcomes.some(({ report }) => report.status === "failed")) {
    return 1;
  }
  const findings = outcomes.flatMap(({ report }) => report.findings);
  return failOn !== undefined && findings.some((finding) => isAtLeast(finding.severity, failOn)) ? 3 : 0;
}
