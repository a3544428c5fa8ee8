/** Gives an expression's value, or undefined where it has none that can be sent. */
type Evaluate = (expression: string) => Promise<unknown>;

interface Read {
  readonly expression: string;
  resolve(value: unknown): void;
}

/** Only syntax, which a page cannot replace as it can `Promise.all`. One that throws gives nothing. */
function together(reads: readonly Read[]): string {
  const started = reads.map(({ expression }) => `(async () => { try { return await (${expression}) } catch {} })()`);
  return `(async (...reads) => [${reads.map((_, at) => `await reads[${at}]`)}])(${started})`;
}

/** Sends the reads that are asked of one frame at the same moment as one message, which costs far more than a read. */
export class Reads {
  readonly #evaluate: Evaluate;
  #waiting: Read[] = [];

  constructor(evaluate: Evaluate) {
    this.#evaluate = evaluate;
  }

  /** The expression must change nothing, as it may be run twice. */
  add(expression: string): Promise<unknown> {
    return new Promise((resolve) => {
      if (this.#waiting.push({ expression, resolve }) === 1) {
        queueMicrotask(() => this.#send());
      }
    });
  }

  async #send(): Promise<void> {
    const reads = this.#waiting;
    this.#waiting = [];
    const values = reads.length > 1 ? await this.#evaluate(together(reads)) : undefined;
    for (const [at, { expression, resolve }] of reads.entries()) {
      // One value that cannot be sent, such as one that holds itself, must spoil no other.
      resolve(Array.isArray(values) ? (values[at] ?? undefined) : this.#evaluate(expression));
    }
  }
}
