import type { Bus } from "../bus/bus.ts";
import type { Outgoing } from "../bus/message.ts";
import type { Database, Sql } from "../database/database.ts";
import { messageOf } from "../errors.ts";
import type { Logger } from "../log.ts";
import { outboxBlocked } from "../monitoring/metrics.ts";

const BATCH = 64;

/** A database transaction that also sends messages: both commit, or neither does. */
export interface Transaction {
  readonly sql: Sql;
  send(...messages: Outgoing[]): void;
}

export class Outbox {
  readonly #database: Database;
  readonly #bus: Bus;
  readonly #log: Logger;
  readonly #service: string;
  #running: Promise<void> = Promise.resolve();
  #queued = false;

  constructor(service: string, database: Database, bus: Bus, log: Logger) {
    this.#database = database;
    this.#bus = bus;
    this.#log = log;
    this.#service = service;
  }

  async transaction<Value>(work: (transaction: Transaction) => Promise<Value>, idSuffix = ""): Promise<Value> {
    const messages: Outgoing[] = [];
    const { value } = await this.#database.begin(async (sql) => {
      const value = await work({ sql, send: (...more) => messages.push(...more) });
      for (let at = 0; at < messages.length; at += BATCH) {
        const rows = messages.slice(at, at + BATCH).map((message) => ({ ...message, id: message.id + idSuffix }));
        await sql`insert into outbox ${sql(rows, "stream", "subject", "id", "data")}`;
      }
      return { value };
    });
    if (messages.length > 0) {
      void this.relay();
    }
    return value;
  }

  /** Publishes what has committed. Calls that come while it runs share one further round. Never rejects. */
  relay(): Promise<void> {
    if (!this.#queued) {
      this.#queued = true;
      this.#running = this.#running.then(async () => {
        this.#queued = false;
        await this.#relayAll().catch((error: unknown) => this.#log.warn({ reason: messageOf(error) }, "outbox waits"));
      });
    }
    return this.#running;
  }

  async #relayAll(): Promise<void> {
    const blocked = new Set<string>();
    let more = true;
    while (more) {
      more = await this.#database.begin((sql) => this.#relayBatch(sql, blocked));
    }
    outboxBlocked.set({ service: this.#service }, blocked.size);
  }

  /** The lock keeps one order across replicas. A stream that refuses is left for later, and holds up no other. */
  async #relayBatch(sql: Sql, blocked: Set<string>): Promise<boolean> {
    const [, rows] = await Promise.all([
      sql`select pg_advisory_xact_lock(hashtext(${`outbox ${this.#service}`}))`,
      sql<(Outgoing & { position: number })[]>`
        select * from outbox where stream <> all(${[...blocked]}::text[]) order by position limit ${BATCH}`,
    ]);
    const sent: number[] = [];
    await Promise.all(
      rows.map(async (row) => {
        try {
          await this.#bus.publish(row);
          sent.push(row.position);
        } catch (error) {
          if (!blocked.has(row.stream)) {
            this.#log.warn({ stream: row.stream, reason: messageOf(error) }, "outbox waits");
          }
          blocked.add(row.stream);
        }
      }),
    );
    if (sent.length > 0) {
      await sql`delete from outbox where position = any(${sent}::bigint[])`;
    }
    return rows.length === BATCH;
  }
}
