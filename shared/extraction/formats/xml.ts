import { Parser } from "htmlparser2";
import { asCell } from "../layout.ts";
import type { Format } from "../source.ts";
import { decodeMarkup } from "./html.ts";

export const xml: Format = {
  name: "xml",
  matches: ({ head, isText }) =>
    isText && /^\s*<(?:\?xml|!--|!DOCTYPE|[A-Za-z][\w:.-]*(?:>[\s\S]*<\/|\s+[\w:]+=))/.test(head),
  read(source, reading) {
    const lines: string[] = [];
    let cells: string[] = [];
    let text = "";
    // A record ends where its element does, or where one of its fields comes again.
    const fields = new Set<string>();
    let lastOpened = "";
    const endCell = (): void => {
      if (text.trim() !== "") {
        cells.push(asCell(text));
      }
      text = "";
    };
    const endRecord = (): void => {
      if (cells.length > 0) {
        lines.push(cells.join("\t"));
      }
      cells = [];
      fields.clear();
    };
    const parser = new Parser(
      {
        onopentag(name, attributes) {
          endCell();
          if (fields.has(name)) {
            endRecord();
          }
          fields.add(name);
          lastOpened = name;
          cells.push(
            ...Object.entries(attributes).flatMap(([key, value]) => (key.startsWith("xmlns") ? [] : asCell(value))),
          );
        },
        ontext(more) {
          text += more;
        },
        oncomment: (comment) => void cells.push(asCell(comment)),
        onclosetag(name) {
          endCell();
          if (name !== lastOpened) {
            endRecord();
          }
        },
      },
      { xmlMode: true },
    );
    parser.end(decodeMarkup(source));
    endCell();
    endRecord();
    reading.add(lines.join("\n"));
  },
};
