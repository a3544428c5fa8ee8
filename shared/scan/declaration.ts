import { parse } from "csv-parse/sync";
import { z } from "zod";
import { type DeclaredCookie, declaredCookie } from "../../streams/scan.ts";
import type { Category } from "../../streams/scan-report.ts";
import { InputError, messageOf, parseInput } from "../errors.ts";
import { SECONDS_IN } from "./lifetime.ts";

const HEADINGS = {
  name: /^(cookies?|name|nome|nom|nombre|cookie ?name|nome (del )?cookie|key)$/,
  domain: /^(domain|dominio|domaine|host)$/,
  category: /^(category|categoria|categorie|kategorie|classification|tipologia)$/,
  lifetime:
    /^(lifetime( ?seconds)?|duration|expiry|expires|expiration|retention( period)?|max-?age|durata|scadenza|duree|duracion|laufzeit|speicherdauer)$/,
};

const CATEGORIES: readonly [Category, RegExp][] = [
  ["uncategorized", /uncategori|unclassified|unknown|other|non classif/],
  ["necessary", /necess|neces|essen|esencial|required|tecnic|technical|notwendig|security/],
  ["preferences", /prefer|prafer|functional|funzional|funktional|fonctionnel|funcional|personali/],
  ["analytics", /anal[iy]t|statist|estadist|performance|prestazion|measure/],
  ["marketing", /marketing|advert|target|profil|pubblicit|publici|werb|social/],
];

const UNITS: readonly [number, RegExp][] = [
  [SECONDS_IN.year, /^(y|an|jahr)/],
  [SECONDS_IN.month, /^(mo|mes)/],
  [SECONDS_IN.week, /^(w|settiman|sema)/],
  [SECONDS_IN.day, /^(d|giorn|tag|jour|gg)/],
  [SECONDS_IN.hour, /^(h|or[ae]|stund)/],
  [SECONDS_IN.minute, /^min/],
  [SECONDS_IN.second, /^(s$|se[ckg]|$)/],
];

const plain = (text: string): string =>
  text.normalize("NFKD").replace(/\p{M}/gu, "").replaceAll("_", " ").trim().toLowerCase();

/** "Cookie category" and "Durata del cookie:" head the same columns as "category" and "durata". */
const headingOf = (text: string): string =>
  plain(text).replace(/\s*[:*]$|^cookies?[ -](?=\w)| (del |dei |du |de la |des |of )?cookies?:?$/g, "");

function secondsIn(written: string, where: string, inSeconds: boolean): number | undefined {
  const text = plain(written);
  if (/^(-|n\/a|persistent\w*|permanent\w*|)$/.test(text)) {
    return undefined;
  }
  if (/sess|sesion|sitzung/.test(text)) {
    return 0;
  }
  const parts = [...text.matchAll(/(\d+(?:[.,]\d+)?)\s*([a-z]*)/g)].map(([, count = "", unit = ""]) => {
    const length = unit === "" && !inSeconds ? undefined : UNITS.find(([, pattern]) => pattern.test(unit))?.[0];
    return Number(count.replace(",", ".")) * (length ?? Number.NaN);
  });
  const seconds = parts.reduce((sum, part) => sum + part, parts.length === 0 ? Number.NaN : 0);
  if (Number.isNaN(seconds)) {
    throw new InputError(
      `${where}: the lifetime "${written}" is not understood. Write "session", or a number and a unit, such as "13 months".`,
    );
  }
  return Math.round(seconds);
}

function categoryIn(written: string, where: string): Category | undefined {
  const found = CATEGORIES.find(([, pattern]) => pattern.test(plain(written)))?.[0];
  if (found === undefined && written !== "") {
    throw new InputError(
      `${where}: the category "${written}" is not understood. Use necessary, preferences, analytics or marketing.`,
    );
  }
  return found === "uncategorized" ? undefined : found;
}

const rowList = z.array(z.record(z.string(), z.unknown()));

/** A title may stand above the headings, and may itself be the word "Cookies", so the line with the most of them wins. */
function headingsLine(lines: readonly string[]): number {
  const counts = lines.slice(0, 20).map((line) => {
    const cells = line
      .replaceAll('"', "")
      .split(/[,;\t|]/)
      .map(headingOf);
    return Object.values(HEADINGS).filter((pattern) => cells.some((cell) => pattern.test(cell))).length;
  });
  return counts.indexOf(Math.max(...counts));
}

function rowsOf(text: string, file: string): { rows: Record<string, unknown>[]; firstNumber: number; noun: string } {
  try {
    if (/^\s*[[{]/.test(text)) {
      const json = z
        .union([rowList, z.object({ cookies: rowList }).transform(({ cookies }) => cookies)])
        .safeParse(JSON.parse(text));
      if (!json.success) {
        throw new Error('expected a list of cookies, or { "cookies": [...] }');
      }
      return { rows: json.data, firstNumber: 1, noun: "entry" };
    }
    const lines = text.split(/\r\n?|\n/);
    const start = headingsLine(lines);
    const delimiter = /[,;\t|]/.exec(lines[start] ?? "")?.[0] ?? ",";
    const options = { columns: true, delimiter, relax_column_count: true, relax_quotes: true };
    return { rows: rowList.parse(parse(lines.slice(start).join("\n"), options)), firstNumber: start + 2, noun: "row" };
  } catch (error) {
    throw new InputError(`${file} is neither valid CSV nor JSON: ${messageOf(error).slice(0, 200)}`);
  }
}

/** Reads the list of cookies that a site declares, as CSV or JSON. */
export function parseDeclaration(text: string, file: string): DeclaredCookie[] {
  const { rows, firstNumber, noun } = rowsOf(text, file);
  if (rows.length === 0 && !/^\s*[[{]|name|nom|cookie/i.test(text)) {
    throw new InputError(`${file} lists no cookie. Its first line must hold the headings: name, category, lifetime.`);
  }
  return rows.flatMap((row, index) => {
    const where = `${file}, ${noun} ${index + firstNumber}`;
    const heading = (pattern: RegExp): string => Object.keys(row).find((key) => pattern.test(headingOf(key))) ?? "";
    const cell = (pattern: RegExp): string => String(row[heading(pattern)] ?? "").trim();
    if (Object.values(row).every((value) => String(value).trim() === "")) {
      return [];
    }
    if (cell(HEADINGS.name) === "") {
      throw new InputError(
        `${where} has no cookie name. The first line must hold the headings: name, category, lifetime.`,
      );
    }
    const cookie = {
      // Declarations write the changing part of a name as # or <id>. A leading ' is a spreadsheet's guard.
      name: cell(HEADINGS.name)
        .replace(/^'(?=[=+@-])/, "")
        .replace(/#+|<[^>]*>/g, "*"),
      domain: cell(HEADINGS.domain) || undefined,
      category: categoryIn(cell(HEADINGS.category), where),
      lifetimeSeconds: secondsIn(cell(HEADINGS.lifetime), where, /seconds|age/i.test(heading(HEADINGS.lifetime))),
    };
    return parseInput(declaredCookie, cookie, `cookie in ${where}`);
  });
}
