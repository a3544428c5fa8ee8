import type { CountryCode } from "libphonenumber-js";
import { InputError } from "../errors.ts";
import { Sheets } from "./sheets.ts";
import { type RosterEntry, RosterTable } from "./table.ts";

/** Every visible sheet that has a roster's header, in batches. */
export async function* readWorkbookRoster(path: string, region: CountryCode): AsyncGenerator<RosterEntry[]> {
  const sheets = await Sheets.open(path);
  try {
    const tables: RosterTable[] = [];
    for (const { name: sheet, part } of sheets.visible) {
      const table = new RosterTable(region);
      tables.push(table);
      for await (const rows of sheets.rows(part)) {
        yield rows.flatMap(({ number: line, cells }) => {
          const entry = table.read(cells);
          return entry === undefined ? [] : { line, sheet, ...entry };
        });
        if (table.gaveUp) {
          break;
        }
      }
    }
    if (!tables.some(({ hasHeader }) => hasHeader)) {
      throw tables[0]?.noHeader(path) ?? new InputError(`The roster ${path} is not an XLSX workbook. Save it as one.`);
    }
  } finally {
    sheets.close();
  }
}
