import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import type { PDFParse } from "pdf-parse";
import type { PDFDocumentProxy, PDFPageProxy } from "pdfjs-dist";
import { z } from "zod";
import { asCell } from "../layout.ts";
import { MOST_TEXT_OF_A_SCAN, recognize } from "../ocr.ts";
import { byPosition, type PageText, type Run, runOf, secondReading } from "../page-lines.ts";
import { encrypted, type Reading } from "../reading.ts";
import type { Format } from "../source.ts";

/** An A4 page at 300 dots an inch. */
const SCAN_PIXELS = 3508;
/** Smaller pictures are logos. */
const LEAST_SCAN_AREA = 100_000;
/** With no text and more shapes than this, a page's letters are drawn as outlines. */
const LEAST_OUTLINES = 50;

const annotation = z.object({
  rect: z.tuple([z.number(), z.number(), z.number(), z.number()]),
  fieldValue: z.union([z.string(), z.array(z.string())]).nullish(),
  contentsObj: z.object({ str: z.string() }).nullish(),
  unsafeUrl: z.string().nullish(),
});
const attachments = z.record(z.string(), z.object({ filename: z.string(), content: z.instanceof(Uint8Array) }));

async function textRuns(page: PDFPageProxy): Promise<Run[]> {
  const { items } = await page.getTextContent();
  return items.flatMap((item) =>
    "str" in item && item.str.trim() !== "" ? runOf(item.str, item.transform, item.width) : [],
  );
}

/** Form fields, comments and link targets, each as a cell at the end of the line that it stands on. */
async function annotationRuns(page: PDFPageProxy, runs: readonly Run[]): Promise<Run[]> {
  return (await page.getAnnotations()).flatMap((raw) => {
    const { rect, fieldValue, contentsObj, unsafeUrl } = annotation.safeParse(raw).data ?? {};
    const text = asCell([fieldValue, contentsObj?.str, unsafeUrl].flat().filter(Boolean).join(" "));
    if (rect === undefined || text === "" || text === "Off") {
      return [];
    }
    const [left, bottom, , top] = rect;
    const y = runs.find((run) => run.y >= bottom && run.y <= top)?.y ?? bottom;
    return { text, direction: 0, x: 1e6 + left * 100, y, width: 0, size: 10 };
  });
}

async function looksScanned(page: PDFPageProxy, textLength: number): Promise<boolean> {
  if (textLength > MOST_TEXT_OF_A_SCAN) {
    return false;
  }
  const { OPS } = await import("pdfjs-dist/legacy/build/pdf.mjs");
  const { fnArray, argsArray } = await page.getOperatorList();
  const area = fnArray.reduce((sum, operation, at) => {
    const [first, width, height] = argsArray[at] ?? [];
    if (operation === OPS.paintImageXObject) {
      return sum + width * height;
    }
    const isPicture = operation === OPS.paintImageMaskXObject || operation === OPS.paintInlineImageXObject;
    return isPicture ? sum + first.width * first.height : sum;
  }, 0);
  return area >= LEAST_SCAN_AREA || (textLength === 0 && fnArray.length > LEAST_OUTLINES);
}

async function scannedText(parser: PDFParse, page: PDFPageProxy): Promise<PageText> {
  const { width, height } = page.getViewport({ scale: 1 });
  const scale = Math.min(SCAN_PIXELS / Math.max(width, height), 300 / 72);
  const { pages } = await parser.getScreenshot({ partial: [page.pageNumber], scale, imageDataUrl: false });
  return recognize(Buffer.from(pages[0]?.data ?? []));
}

async function readPage(parser: PDFParse, page: PDFPageProxy): Promise<PageText> {
  const runs = await textRuns(page);
  const shown = byPosition(runs);
  const annotations = await annotationRuns(page, runs);
  const text = annotations.length === 0 ? shown : byPosition([...runs, ...annotations]);
  if (await looksScanned(page, shown.length)) {
    const scanned = await scannedText(parser, page);
    return { text: `${text}\n${scanned.text}`.trimStart(), again: scanned.again };
  }
  return { text, again: secondReading(runs, shown) };
}

async function readPages(parser: PDFParse, file: PDFDocumentProxy, reading: Reading): Promise<void> {
  const secondReadings = new Map<string, string>();
  for (let number = 1; number <= file.numPages && reading.hasTimeFor(`page ${number}`); number += 1) {
    const step = `page ${number}`;
    try {
      const page = await file.getPage(number);
      const { text, again } = await readPage(parser, page);
      reading.add(text, step, number > 1 ? { continues: true } : {});
      secondReadings.set(step, again);
      page.cleanup();
    } catch {
      reading.skip("it is damaged", step);
    }
  }
  for (const [step, text] of secondReadings) {
    reading.add(text, step);
  }
}

export const pdf: Format = {
  name: "pdf",
  matches: ({ head, isText }) => (isText ? /^\s*%PDF-\d/ : /^.{0,1024}%PDF-\d/s).test(head),
  async read({ bytes }, reading) {
    const { PDFParse, PasswordException } = await import("pdf-parse");
    const library = dirname(createRequire(import.meta.url).resolve("pdfjs-dist/package.json"));
    const parser = new PDFParse({
      // A copy, since pdf.js takes over the buffer that it is given.
      data: new Uint8Array(bytes),
      cMapUrl: join(library, "cmaps/"),
      standardFontDataUrl: join(library, "standard_fonts/"),
      wasmUrl: join(library, "wasm/"),
      isEvalSupported: false,
    });
    try {
      // biome-ignore lint/complexity/useLiteralKeys: pdf-parse gives neither positions nor form fields, only its loader does
      const file: PDFDocumentProxy = await parser["load"]();
      await readPages(parser, file, reading);
      for (const { filename, content } of Object.values(
        attachments.safeParse(await file.getAttachments()).data ?? {},
      )) {
        reading.unpack(content.length);
        await reading.member(filename, () => Buffer.from(content));
      }
    } catch (error) {
      throw error instanceof PasswordException ? encrypted() : error;
    } finally {
      await parser.destroy();
    }
  },
};
