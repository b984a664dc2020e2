import type { Failure } from "../../../../shared/run.ts";
import type { Column } from "../../../data/column.ts";
import type { TableDescription } from "../connections/catalog.ts";
import { listUniqueKeys } from "../connections/catalog.ts";
import type { Database } from "../connections/database.ts";
import { refusals } from "../drivers/dialect.ts";
import type { Binding } from "../values/mapping.ts";
import { findMatches, firstWithSameKey, MOST_KEYS } from "../keys/matching.ts";
import type { Session } from "../sessions/session.ts";
import { TableKeys } from "../keys/table-keys.ts";

const NOTHING = { columns: [], fields: [], firstTwo: true };

/** Foresees which rows a table's unique keys would refuse: one query, where narrowing down takes some for each row. */
export class Duplicates {
  /** The most rows for one `sift`. */
  readonly mostRows: number;
  readonly #keys: TableKeys[];

  private constructor(keys: TableKeys[]) {
    this.#keys = keys;
    this.mostRows = keys.some(({ operands }) => operands.some(({ type }) => type === "text")) ? MOST_KEYS : Infinity;
  }

  /** Undefined if the columns that are written make up no key whose refusals are certain. */
  static async of(
    session: Session,
    table: TableDescription,
    { fields, mapped }: Binding,
  ): Promise<Duplicates | undefined> {
    const keys = (await listUniqueKeys(session.database, table))
      .map((names) => names.map((name) => fields.findIndex((field) => field.name === name)))
      .filter((indexes) => !indexes.includes(-1))
      .map((indexes) => {
        const planned = indexes.map((index) => ({
          column: fields[index].name,
          comparison: "=" as const,
          operands: [{ index, field: { ...fields[index], name: mapped[index].field.name } }],
        }));
        return new TableKeys(planned, table, session);
      });
    return keys.length > 0 ? new Duplicates(keys) : undefined;
  }

  /** Parts rows into those that repeat a key of the table, or of an earlier row that does not, and the others. */
  async sift(database: Database, columns: Column[], rows: Int32Array) {
    const checks = [];
    for (const keys of this.#keys) {
      const values = keys.operands.map(({ index }) => columns[index]);
      const inTable = await findMatches(database, keys, values, rows, NOTHING);
      const others = rows.filter((row) => !inTable.has(row));
      const firstOf = await firstWithSameKey(database, keys, values, others);
      checks.push({ keys, values, inTable, firstOf, taken: new Set<number>() });
    }
    const fresh: number[] = [];
    const repeated: [row: number, failure: Failure][] = [];
    for (const row of rows) {
      const broken = checks.find(({ inTable, firstOf, taken }) => inTable.has(row) || taken.has(firstOf(row)));
      if (broken) {
        repeated.push([row, broken.keys.failure(broken.values, row, "DUPLICATE_KEY", refusals.DUPLICATE_KEY)]);
      } else {
        for (const { firstOf, taken } of checks) taken.add(firstOf(row));
        fresh.push(row);
      }
    }
    return { fresh: Int32Array.from(fresh), repeated };
  }
}
