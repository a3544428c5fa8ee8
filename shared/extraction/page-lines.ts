/** A run of text on a page, measured along its own baseline, so that a turned page reads like any other. */
export interface Run {
  readonly text: string;
  /** In quarter turns. */
  readonly direction: number;
  readonly x: number;
  /** Upwards. */
  readonly y: number;
  readonly width: number;
  readonly size: number;
}

export interface PageText {
  readonly text: string;
  /** A second reading, where the page has columns whose lines the first interleaves. */
  readonly again: string;
}

/** In font sizes. */
const SAME_LINE = 0.5;
const WORD_GAP = 0.12;
const CELL_GAP = 1.2;

/** From a PDF text matrix. */
export function runOf(text: string, matrix: readonly number[], width: number): Run {
  const [a = 1, b = 0, c = 0, d = 1, x = 0, y = 0] = matrix;
  const direction = (Math.round(Math.atan2(b, a) / (Math.PI / 2)) + 4) % 4;
  const [cos, sin] = [Math.cos((direction * Math.PI) / 2), Math.sin((direction * Math.PI) / 2)];
  return { text, direction, x: x * cos + y * sin, y: y * cos - x * sin, width, size: Math.hypot(c, d) || 10 };
}

function sharesLine(one: Run, other: Run): boolean {
  return one.direction === other.direction && Math.abs(one.y - other.y) <= SAME_LINE * Math.min(one.size, other.size);
}

function gapBetween(before: Run, after: Run): string {
  const gap = (after.x - before.x - before.width) / Math.max(before.size, after.size);
  if (gap > CELL_GAP) {
    return "\t";
  }
  // Text that overlaps is another cell's, which overflowed.
  return gap > WORD_GAP || gap < -0.5 ? " " : "";
}

function joined(runs: readonly Run[]): string {
  return runs.map((run, at) => (at === 0 ? "" : gapBetween(runs[at - 1] ?? run, run)) + run.text).join("");
}

function intoLines(runs: readonly Run[]): Run[][] {
  const lines: Run[][] = [];
  for (const run of runs) {
    const line = lines.at(-1);
    if (line?.[0] !== undefined && sharesLine(line[0], run)) {
      line.push(run);
    } else {
      lines.push([run]);
    }
  }
  return lines;
}

/** Bold type is sometimes the same text drawn twice. */
function isOverprint(run: Run, before: Run | undefined): boolean {
  return before?.text === run.text && run.x - before.x < run.size * 0.1;
}

/** The page as it looks, which keeps a table's rows whatever order they were drawn in. */
export function byPosition(runs: readonly Run[]): string {
  return intoLines(runs.toSorted((one, other) => one.direction - other.direction || other.y - one.y))
    .map((line) => line.sort((one, other) => one.x - other.x))
    .map((line) => joined(line.filter((run, at) => !isOverprint(run, line[at - 1]))))
    .join("\n");
}

/**
 * The page in the runs' own order, which keeps a sentence whole where it wraps within a column or a cell. Empty where
 * that adds nothing to `shown`, the page by position.
 */
export function secondReading(runs: readonly Run[], shown: string): string {
  const text = shown.includes("\t") ? intoLines(runs).map(joined).join("\n").replaceAll("\t", " ") : shown;
  return text.replace(/\s/g, "") === shown.replace(/\s/g, "") ? "" : text;
}
