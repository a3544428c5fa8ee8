import { posix } from "node:path";
import { Parser } from "htmlparser2";
import yauzl from "yauzl";

export interface SheetRow {
  readonly number: number;
  readonly cells: string[];
}

interface Listener {
  open?(tag: string, attributes: Record<string, string>): void;
  /** `text` is what the element held after its last child. */
  close?(tag: string, text: string): void;
}

function withoutPrefix(name: string): string {
  return name.slice(name.indexOf(":") + 1);
}

/** "AB12" is in column 27, from 0. */
function columnOf(reference: string): number {
  return [...reference.replace(/\d/g, "")].reduce((column, letter) => column * 26 + letter.charCodeAt(0) - 64, 0) - 1;
}

function unescaped(text: string): string {
  return text.replace(/_x([\dA-F]{4})_/g, (_, code: string) => String.fromCharCode(Number.parseInt(code, 16)));
}

/**
 * An XLSX file's sheets as streams of rows. exceljs cannot serve here: it either holds the whole workbook, or streams
 * it and corrupts an accent that falls across two chunks.
 */
export class Sheets {
  readonly visible: { name: string; part: string }[] = [];
  readonly #zip: yauzl.ZipFile;
  readonly #parts = new Map<string, yauzl.Entry>();
  readonly #strings: string[] = [];
  /** For each style, the digits that a format such as `00000` pads a number to. */
  readonly #paddings: number[] = [];

  private constructor(zip: yauzl.ZipFile) {
    this.#zip = zip;
  }

  /** From a path, or from the file's content. */
  static async open(file: string | Buffer): Promise<Sheets> {
    const sheets = new Sheets(
      await (typeof file === "string" ? yauzl.openPromise(file, { autoClose: false }) : yauzl.fromBufferPromise(file)),
    );
    try {
      for await (const entry of sheets.#zip.eachEntry()) {
        sheets.#parts.set(entry.fileName, entry);
      }
      await sheets.#readNames();
      await sheets.#readStrings();
      await sheets.#readStyles();
      return sheets;
    } catch (error) {
      sheets.close();
      throw error;
    }
  }

  has(part: string): boolean {
    return this.#parts.has(part);
  }

  close(): void {
    this.#zip.close();
  }

  async *rows(part: string): AsyncGenerator<SheetRow[]> {
    let rows: SheetRow[] = [];
    let row: SheetRow = { number: 0, cells: [] };
    let cell: Record<string, string> = {};
    let value = "";
    const listener: Listener = {
      open(tag, attributes) {
        if (tag === "row") {
          row = { number: Number(attributes.r ?? row.number + 1), cells: [] };
        } else if (tag === "c") {
          cell = attributes;
          value = "";
        }
      },
      close: (tag, text) => {
        if (tag === "v" || tag === "t") {
          value += text;
        } else if (tag === "c") {
          const column = cell.r === undefined ? row.cells.length : Math.min(columnOf(cell.r), 16_384);
          while (row.cells.length < column) {
            row.cells.push("");
          }
          row.cells.push(this.#shown(cell, value));
        } else if (tag === "row") {
          rows.push(row);
        }
      },
    };
    for await (const _ of this.#parse(part, listener)) {
      yield rows;
      rows = [];
    }
  }

  #shown({ t: type = "n", s: style }: Record<string, string>, value: string): string {
    if (type === "s") {
      return this.#strings[Number(value)] ?? "";
    }
    if (type !== "n" || value === "") {
      return unescaped(value);
    }
    // Past 15 digits a spreadsheet keeps only zeros, and the notation gets the value refused.
    const number = Number(value);
    return number >= 1e15 ? number.toExponential(2) : String(number).padStart(this.#paddings[Number(style)] ?? 0, "0");
  }

  async #readNames(): Promise<void> {
    const targets = new Map<string | undefined, string>();
    await this.#read("xl/_rels/workbook.xml.rels", {
      open: (_, { Id, Target = "" }) => void targets.set(Id, posix.resolve("/xl", Target).slice(1)),
    });
    await this.#read("xl/workbook.xml", {
      open: (tag, attributes) => {
        const id = Object.entries(attributes).find(([name]) => name.endsWith(":id"))?.[1];
        if (tag === "sheet" && (attributes.state ?? "visible") === "visible") {
          this.visible.push({ name: attributes.name ?? "", part: targets.get(id) ?? "" });
        }
      },
    });
  }

  async #readStrings(): Promise<void> {
    let runs: string[] = [];
    await this.#read("xl/sharedStrings.xml", {
      close: (tag, text) => {
        if (tag === "t") {
          runs.push(text);
        } else if (tag === "rPh") {
          runs.pop();
        } else if (tag === "si") {
          this.#strings.push(unescaped(runs.join("")));
          runs = [];
        }
      },
    });
  }

  async #readStyles(): Promise<void> {
    const paddings = new Map<string | undefined, number>();
    let inCellStyles = false;
    await this.#read("xl/styles.xml", {
      open: (tag, { numFmtId, formatCode = "" }) => {
        inCellStyles ||= tag === "cellXfs";
        if (tag === "numFmt" && /^0+$/.test(formatCode)) {
          paddings.set(numFmtId, formatCode.length);
        } else if (tag === "xf" && inCellStyles) {
          this.#paddings.push(paddings.get(numFmtId) ?? 0);
        }
      },
    });
  }

  async #read(part: string, listener: Listener): Promise<void> {
    const chunks = this.#parse(part, listener);
    while (!(await chunks.next()).done) {}
  }

  /** Yields after each chunk of a part. A part that is missing is empty. */
  async *#parse(part: string, { open, close }: Listener): AsyncGenerator<void> {
    const entry = this.#parts.get(part);
    if (entry === undefined) {
      return;
    }
    let text = "";
    const parser = new Parser(
      {
        onopentag(name, attributes) {
          text = "";
          open?.(withoutPrefix(name), attributes);
        },
        ontext(more) {
          text += more;
        },
        onclosetag: (name) => close?.(withoutPrefix(name), text),
      },
      { xmlMode: true },
    );
    const stream = await this.#zip.openReadStreamPromise(entry);
    for await (const chunk of stream.setEncoding("utf8")) {
      parser.write(chunk);
      yield;
    }
  }
}
