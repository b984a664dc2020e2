import type { Batch } from "../../../data/batch.ts";
import type { Column } from "../../../data/column.ts";
import type { Reject } from "../../../data/value.ts";
import type { TableDescription } from "../connections/catalog.ts";
import { RefusedError } from "../connections/database-error.ts";
import type { Database } from "../connections/database.ts";
import { Duplicates } from "./duplicates.ts";
import { insertReturning } from "./inserts.ts";
import { takeRows } from "../../formats/text/load-text.ts";
import type { Binding } from "../values/mapping.ts";
import type { Done } from "../sessions/row-worker.ts";
import type { Session } from "../sessions/session.ts";
import type { Load } from "../../formats/text/load-text.ts";

/** With fewer rows, narrowing down is quick, and gives the database's own words. */
const SIFTED_FROM = 16;

export interface Loaded extends Pick<Done, "failures"> {
  output: number;
  /** For each of the rows, the key that the database made, if those are wanted. */
  keys?: Column;
}

export type Loading = (rows: Int32Array, database: Database) => Promise<Loaded>;

export type Loader = Pick<TableLoader, "loading">;

/** Inserts rows into one table. While it meets duplicates, it takes them out before the database sees them. */
export class TableLoader {
  readonly #session: Session;
  readonly #table: TableDescription;
  readonly #binding: Binding;
  readonly #givesKeys: boolean;
  #sifts = false;
  /** Undefined until the table's keys have been asked for. */
  #duplicates: Duplicates | false | undefined;

  constructor(session: Session, table: TableDescription, binding: Binding, givesKeys: boolean) {
    this.#session = session;
    this.#table = table;
    this.#binding = binding;
    this.#givesKeys = givesKeys;
  }

  /** Rejects the values of a batch that do not fit, and gives the work that inserts some of its other rows. */
  loading(batch: Batch, reject: Reject): Loading {
    const { targets } = this.#binding;
    const columns = this.#binding.fit(batch, reject);
    return async (rows, database) => {
      if (this.#givesKeys) {
        const keys = await insertReturning(database, this.#table, targets, takeRows(columns, rows));
        return { output: rows.length, keys };
      }
      const load = { table: this.#table.quoted, targets, columns, rows };
      const sifted = this.#sifts && rows.length >= SIFTED_FROM && (await this.#insertSifted(load, database));
      if (sifted) return sifted;
      await database.insert(load).catch((error: unknown) => {
        this.#sifts ||= error instanceof RefusedError && error.failure.code === "DUPLICATE_KEY";
        throw error;
      });
      return { output: rows.length };
    };
  }

  /** A user who may insert need not be allowed to read. */
  async #ifPossible<Result>(work: () => Promise<Result>): Promise<Result | undefined> {
    const outcome = await this.#session.attempt(work, true);
    return "result" in outcome ? outcome.result : undefined;
  }

  async #insertSifted(load: Load, database: Database): Promise<Loaded | undefined> {
    const find = async () => {
      const found = await Duplicates.of(this.#session, this.#table, this.#binding);
      await found?.sift(database, load.columns, load.rows.subarray(0, 1));
      return found;
    };
    const duplicates = (this.#duplicates ??= (await this.#ifPossible(find)) ?? false);
    if (!duplicates) return undefined;
    const failures: NonNullable<Done["failures"]> = [];
    for (let start = 0; start < load.rows.length; start += duplicates.mostRows) {
      const rows = load.rows.subarray(start, Math.min(start + duplicates.mostRows, load.rows.length));
      const { fresh, repeated } = await duplicates.sift(database, load.columns, rows);
      if (fresh.length > 0) await database.insert({ ...load, rows: fresh });
      if (repeated.length === 0) continue;
      if (!(await database.confirmRefused({ ...load, rows: Int32Array.from(repeated, ([row]) => row) }))) {
        this.#duplicates = false;
        throw new RefusedError("REFUSED", "The table takes rows that repeat its keys");
      }
      for (const each of repeated) failures.push(each);
    }
    this.#sifts = failures.length > 0;
    return { output: load.rows.length - failures.length, failures };
  }
}
