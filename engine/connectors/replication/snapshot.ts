import { EventEmitter, once } from "node:events";
import { setImmediate } from "node:timers/promises";
import type { Field } from "../../../shared/fields.ts";
import { tuneMemory } from "../../base/system/tune-memory.ts";
import { MEGABYTE } from "../../data/memory.ts";
import { usedBytes } from "../../data/slices.ts";
import { TextColumn } from "../../data/text-column.ts";
import type { TableEntry } from "../databases/connections/catalog.ts";
import type { Database } from "../databases/connections/database.ts";
import type { Rows } from "../databases/connections/results.ts";

/** A range is read this far ahead of its target, so that one connection can feed several. */
const READ_AHEAD_BYTES = 16 * MEGABYTE;
const BYTES_OF_A_CELL = 8;
const BATCHES_OF_A_LONG_RUN = 3;

/** About how many bytes some rows take. */
export const sizeOf = ({ columns, length }: Pick<Rows, "columns" | "length">) =>
  columns.reduce(
    (sum, column) => sum + length * BYTES_OF_A_CELL + (column instanceof TextColumn ? usedBytes(column.slices) : 0),
    0,
  );

export interface SharedSnapshot {
  id: string;
  /** The tables that are read, as SQL. */
  quoted: string[];
}

/** The source at one moment, through as many connections as can see that moment. */
export class Snapshot {
  /** What other connections can join it with, if the database has that. */
  shared: SharedSnapshot | undefined;
  readonly #idle: Database[];
  readonly #events = new EventEmitter().setMaxListeners(0);
  readonly #signal: AbortSignal;

  private constructor(connections: Database[], signal: AbortSignal) {
    this.#idle = connections;
    this.#signal = signal;
  }

  /** `others` opens more connections. The signal must close them all. */
  static async begin(first: Database, tables: TableEntry[], others: () => Promise<Database[]>, signal: AbortSignal) {
    const { quote, replication } = first.dialect;
    const { begin, shared } = replication!.snapshot;
    const quoted = tables.filter(({ view }) => !view).map(({ schema, name }) => `${quote(schema)}.${quote(name)}`);
    const connections = [first];
    for (const statement of begin(quoted)) await first.execute(statement);
    if (!shared) return new Snapshot(connections, signal);
    const id = await first.value(shared.id);
    for (const other of await others()) {
      try {
        for (const statement of shared.join(id, quoted)) await other.execute(statement);
        connections.push(other);
      } catch {
        // An ALTER TABLE waits for the first connection, which can do all the reading.
        await other.close();
      }
    }
    return Object.assign(new Snapshot(connections, signal), { shared: { id, quoted } });
  }

  /** One that another process has begun. There is none if an ALTER TABLE waits for that. */
  static async join(database: Database, { id, quoted }: SharedSnapshot, signal: AbortSignal) {
    try {
      for (const statement of database.dialect.replication!.snapshot.shared!.join(id, quoted))
        await database.execute(statement);
    } catch {
      return undefined;
    }
    return new Snapshot([database], signal);
  }

  async use<Result>(work: (database: Database) => Promise<Result>): Promise<Result> {
    const database = await this.#take();
    try {
      return await work(database);
    } finally {
      this.#give(database);
    }
  }

  /** Starts a query at once. Its rows must be read to their end, unless the whole run fails. */
  read(query: string, fields: Field[], batchRows: number): AsyncIterable<Rows> {
    const parts = this.#query(query, fields, batchRows);
    async function pull(controller: ReadableStreamDefaultController<Rows>) {
      const next = await parts.next();
      if (next.done) controller.close();
      else controller.enqueue(next.value);
    }
    return new ReadableStream<Rows>({ pull }, { highWaterMark: READ_AHEAD_BYTES, size: sizeOf });
  }

  async *#query(query: string, fields: Field[], batchRows: number): AsyncGenerator<Rows> {
    const database = await this.#take();
    let batches = 0;
    for await (const rows of database.query(query, fields, { batchRows })) {
      if (++batches === BATCHES_OF_A_LONG_RUN) tuneMemory();
      yield rows;
      // SQLite never waits, and Stop must be heard.
      await setImmediate();
    }
    this.#give(database);
  }

  async #take(): Promise<Database> {
    while (this.#idle.length === 0) await once(this.#events, "idle", { signal: this.#signal });
    return this.#idle.pop()!;
  }

  #give(database: Database): void {
    this.#idle.push(database);
    this.#events.emit("idle");
  }
}
