import type { Span } from "./candidates.ts";
import { forEachAddress } from "./emails.ts";
import type { Fingerprinter } from "./fingerprinter.ts";
import { foldLetter, foldName } from "./folding.ts";
import { type Fingerprint, Kind } from "./record.ts";
import type { Sighting } from "./sightings.ts";

const MOST_PART_LETTERS = 48;
const MOST_WORDS_BETWEEN = 3;
/** What may stand inside one part of a name: De Luca, D'Angelo, D''Angelo in SQL, Gior-⏎dano, R o s s i. */
const JOINT = /^[\s'`´ʼ.-]{1,4}$/;

interface Word extends Span {
  readonly letters: string;
}

function isLetter(text: string, at: number): boolean {
  return at >= 0 && at < text.length && foldLetter(text.charCodeAt(at)) !== null;
}

/** The whole words of a stretch, outside e-mail addresses. */
function wordsIn(text: string, stretch: Span): Word[] {
  const addresses: Span[] = [];
  forEachAddress(text.slice(stretch.start, stretch.end), ({ start, end }) => {
    addresses.push({ start: stretch.start + start, end: stretch.start + end });
  });
  // Where a line's end leaves doubt about an address, the shortest reading hides the fewest words.
  const certain = addresses.filter((span) => !addresses.some((other) => isStrictlyInside(other, span)));
  const words: Word[] = [];
  for (let at = stretch.start; at < stretch.end; at += 1) {
    if (isLetter(text, at) && !isLetter(text, at - 1)) {
      const start = at;
      while (isLetter(text, at)) {
        at += 1;
      }
      if (!certain.some((address) => start >= address.start && start < address.end)) {
        words.push({ start, end: at, letters: foldName(text.slice(start, at)) });
      }
    }
  }
  return words;
}

function isStrictlyInside(inner: Span, outer: Span): boolean {
  return inner.start >= outer.start && inner.end <= outer.end && inner.end - inner.start < outer.end - outer.start;
}

/** Whether a word only seems to end here, because it is hyphenated at the end of a line. */
function isHyphenated(text: string, at: number): boolean {
  return text.startsWith("-\n", at) && /^\p{L}-\n\p{Ll}/u.test(text.slice(at - 1, at + 3));
}

/** Every run of words in a stretch of text that could be a first name or a surname, by its filter hash. */
export class NameSearch {
  readonly #text: string;
  readonly #fingerprinter: Fingerprinter;
  readonly #filters: number[] = [];
  readonly #starts: number[] = [];
  readonly #ends: number[] = [];

  constructor(text: string, stretch: Span, fingerprinter: Fingerprinter) {
    this.#text = text;
    this.#fingerprinter = fingerprinter;
    const { filter } = fingerprinter;
    let open: { start: number; state: number; letters: number }[] = [];
    let previousEnd = 0;
    for (const { start, end, letters } of wordsIn(text, stretch)) {
      const isJoined = open.length > 0 && JOINT.test(text.slice(previousEnd, start));
      open = isJoined ? open.filter((run) => run.letters + letters.length <= MOST_PART_LETTERS) : [];
      if (!isHyphenated(text, start - 2)) {
        open.push({ start, state: filter.start, letters: 0 });
      }
      const mayEnd = !isHyphenated(text, end);
      for (const run of open) {
        run.state = filter.stepText(run.state, letters);
        run.letters += letters.length;
        if (mayEnd) {
          this.#filters.push(filter.finish(run.state));
          this.#starts.push(run.start);
          this.#ends.push(end);
        }
      }
      previousEnd = end;
    }
  }

  /** The first place that passes the test where a customer's first name and surname stand together. */
  find(fingerprints: readonly Fingerprint[], test: (...parts: Span[]) => boolean): Sighting | undefined {
    const parts = fingerprints.filter(({ kind }) => kind === Kind.namePart);
    for (let [one, other, ...rest] = parts; one && other; [one, other, ...rest] = rest) {
      const others = this.#placesOf(other);
      for (const here of others.length === 0 ? [] : this.#placesOf(one)) {
        for (const there of others) {
          const [first, second] = here.start < there.start ? [here, there] : [there, here];
          const span = { start: first.start, end: second.end };
          if (test(first, second) && this.#adjoin(first, second) && this.#is(one, here) && this.#is(other, there)) {
            return { ...span, field: "name", value: `${this.#at(first)} ${this.#at(second)}` };
          }
        }
      }
    }
    return undefined;
  }

  #placesOf({ filter }: Fingerprint): Span[] {
    const places: Span[] = [];
    for (let run = this.#filters.indexOf(filter); run >= 0; run = this.#filters.indexOf(filter, run + 1)) {
      places.push({ start: this.#starts[run] ?? 0, end: this.#ends[run] ?? 0 });
    }
    return places;
  }

  #adjoin(first: Span, second: Span): boolean {
    const between = this.#text.slice(first.end, second.start).split(/[\s,;|]+/);
    const words = between.filter((chunk) => /[\p{L}\d]/u.test(chunk));
    return first.end <= second.start && words.length <= MOST_WORDS_BETWEEN;
  }

  #is({ mac }: Fingerprint, span: Span): boolean {
    return this.#fingerprinter.mac(Kind.namePart, this.#at(span)) === mac;
  }

  #at({ start, end }: Span): string {
    return foldName(this.#text.slice(start, end));
  }
}
