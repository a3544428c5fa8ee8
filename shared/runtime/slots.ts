import { EventEmitter, once } from "node:events";

interface Pool {
  held: number;
  readonly events: EventEmitter;
}

/** A bound on work in progress. */
export class Slots {
  readonly #limit: number;
  readonly #pool: Pool;

  constructor(limit: number, pool: Pool = { held: 0, events: new EventEmitter().setMaxListeners(0) }) {
    this.#limit = limit;
    this.#pool = pool;
  }

  get held(): number {
    return this.#pool.held;
  }

  get free(): number {
    return Math.max(0, this.#limit - this.#pool.held);
  }

  /** The same slots, for work that may start only while fewer than `limit` are held. */
  below(limit: number): Slots {
    return new Slots(Math.min(limit, this.#limit), this.#pool);
  }

  /** Resolves when a slot is free or the signal aborts. */
  async vacancy(signal: AbortSignal): Promise<void> {
    while (this.free === 0 && !signal.aborted) {
      await once(this.#pool.events, "release", { signal }).catch(() => undefined);
    }
  }

  /** Runs the work in a slot. A free one is taken before this returns. */
  async run<Value>(work: () => Promise<Value>): Promise<Value> {
    while (this.free === 0) {
      await once(this.#pool.events, "release");
    }
    this.#pool.held += 1;
    try {
      return await work();
    } finally {
      this.#pool.held -= 1;
      this.#pool.events.emit("release");
    }
  }
}
