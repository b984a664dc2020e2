import { existsSync } from "node:fs";
import { dirname } from "node:path";
import type Sqlite from "better-sqlite3";
import type { FieldType } from "../../../../../shared/fields.ts";
import { isTemporal } from "../../../../../shared/fields.ts";
import { makeFolder } from "../../../../base/system/paths.ts";
import type { Column } from "../../../../data/column.ts";
import { valuesOf } from "../../../../data/column.ts";
import { isNonFinite } from "../../../../data/non-finite.ts";
import { NumberColumn } from "../../../../data/number-column.ts";
import type { Value } from "../../../../data/value.ts";
import { plainText } from "../../drivers/standard.ts";
import type { Driver, DriverContext, Sql } from "../../drivers/driver.ts";
import { partsOf, spellTimes } from "../../../formats/text/load-text.ts";
import { columnList } from "../../drivers/sql-text.ts";
import { loadSqlite } from "../../../../base/sqlite-module.ts";
import type { RawCell } from "../../drivers/raw-rows.ts";
import { RowCollector } from "../../drivers/raw-rows.ts";
import { ORDER_FUNCTION, orderOfNumbers } from "./comparisons.ts";
import { errorCode } from "../../../../base/errors.ts";
import { clearLockFiles } from "./sessions.ts";

type DriverOptions = DriverContext & { file: string };

const KEPT_STATEMENTS = 64;
const VALUES_IN_AN_INSERT = 500;
/** Strings that are made a few at a time are gone before the garbage collector would have to move them. */
const INSERTS_IN_A_PART = 10;
const ROWS_READ_AT_ONCE = 2048;
const SAMPLED_ROWS = 1000;

/**
 * A number is bound as a float, so an integer goes as a bigint. A number column would cut a decimal to 15 digits,
 * even one given as text, but it leaves bytes alone.
 */
function bound(value: Value, type: FieldType): Value {
  if (value === null) return null;
  if (type !== "text" && isNonFinite(value)) return plainText(value, type);
  if (type === "integer" || type === "boolean") return BigInt(value as number | boolean);
  if (type === "decimal" && typeof value === "string") return Buffer.from(value);
  return isTemporal(type) ? plainText(value, type) + (type === "instant" ? "Z" : "") : value;
}

function boundColumn(column: Column): ArrayLike<Value> {
  if (!(column instanceof NumberColumn)) return valuesOf(column);
  if (isTemporal(column.type)) return spellTimes(column, "Z");
  // SQLite stores NaN as null.
  if (column.type !== "boolean" && !column.wide) return column.values;
  return valuesOf(column).map((value) => bound(value, column.type));
}

/** An expression has no declared type, so its first values say what it is. */
function typeOfValues(values: unknown[]): string {
  const kinds = new Set(values.filter((value) => value !== null).map((value) => typeof value));
  if (kinds.size === 0 || kinds.has("string")) return "TEXT";
  return kinds.has("object") ? "BLOB" : kinds.has("number") ? "REAL" : "INTEGER";
}

/** Checks each row's computed columns of numbers for a value that the type of the others would change. */
function checkOfComputed(columns: Sqlite.ColumnDefinition[], types: FieldType[]) {
  const computed = [...columns.keys()].filter((at) => !columns[at].type && /^(integer|float)$/.test(types[at]));
  const firstKinds: string[] = [];
  return (row: RawCell[]) => {
    for (const at of computed) {
      const cell = row[at];
      if (cell === null) continue;
      firstKinds[at] ??= typeof cell;
      if (typeof cell === "string" ? firstKinds[at] === "string" : typeof cell !== "bigint" || types[at] !== "float")
        continue;
      const number = Number(cell);
      const isChanged =
        typeof cell === "string"
          ? cell.trim() !== "" && Number.isFinite(number) && String(number) !== cell
          : !Number.isSafeInteger(number) && String(number) !== String(cell);
      if (!isChanged) continue;
      const fault = `The computed column ${columns[at].name} is read as numbers, and "${String(cell)}" would become ${number}`;
      throw new Error(`${fault}. Make it text or a decimal under Types, or CAST it in the query`);
    }
  };
}

/**
 * The query as one that hands each of its rows to a function, and gives a row itself only when that says so. A call costs
 * a third of what a row does. The OFFSET keeps SQLite from merging the two, so the function sees just the query's rows, in order.
 */
function handingOver(query: string, width: number): string {
  const names = Array.from({ length: width }, (_, index) => `column${index}`).join();
  return `WITH samovar_rows (${names}) AS (${query}\n)
    SELECT 1 FROM (SELECT * FROM samovar_rows LIMIT -1 OFFSET 0) WHERE samovar_take(${names})`;
}

export function connect(options: DriverOptions): Driver {
  const { readOnly, mayBeMissing } = options;
  const file = readOnly && mayBeMissing && !existsSync(options.file) ? ":memory:" : options.file;
  const inMemory = file === ":memory:";
  if (!inMemory && readOnly && !existsSync(file)) throw new Error(`${file}: there is no such file`);
  if (!inMemory && !readOnly) {
    makeFolder(dirname(file));
    clearLockFiles(file);
  }
  const database = new (loadSqlite())(file, { readonly: readOnly && !inMemory, timeout: 0 }).defaultSafeIntegers();
  const prepared = new Map<string, Sqlite.Statement<Value[]>>();
  let reading: Iterator<unknown> | undefined;

  let take: (row: RawCell[]) => boolean;
  database.function(ORDER_FUNCTION, { deterministic: true, directOnly: true }, orderOfNumbers);
  database.function("samovar_take", { varargs: true, directOnly: true }, (...row) => Number(take(row as RawCell[])));

  /** SQLite's own way to wait for a lock would stop the whole thread, and with it Stop. */
  async function patiently<Result>(work: () => Result, mayBeMutual = () => database.inTransaction): Promise<Result> {
    for (const since = Date.now(); ; await options.whileLocked(since, mayBeMutual())) {
      try {
        return work();
      } catch (error) {
        if (!errorCode(error)?.startsWith("SQLITE_BUSY")) throw error;
      }
    }
  }
  function prepare(text: string) {
    if (prepared.size > KEPT_STATEMENTS) prepared.clear();
    if (!prepared.has(text)) prepared.set(text, database.prepare(text));
    return prepared.get(text)!;
  }
  const valuesFor = ({ parameters = [] }: Sql) => parameters.map(({ value, type }) => bound(value, type));
  function iterate(sql: Sql) {
    const rows = prepare(sql.text)
      .raw()
      .iterate(...valuesFor(sql));
    return (reading = rows as IterableIterator<RawCell[]>);
  }
  /** Undefined for what cannot be a subquery, or has more columns than a function takes. */
  function iterateHandingOver(sql: Sql, width: number) {
    try {
      return iterate({ ...sql, text: handingOver(sql.text, width) });
    } catch {
      return undefined;
    }
  }

  return {
    stopsQueries: true,
    describe: (sql) =>
      patiently(() => {
        const statement = database.prepare(sql.text);
        const columns = statement.reader ? statement.columns() : [];
        const sample: unknown[][] = [];
        if (statement.readonly && columns.some(({ type }) => !type)) {
          for (const row of iterate(sql)) if (sample.push(row) === SAMPLED_ROWS) break;
        }
        return columns.map(({ name, type }, index) => ({
          name,
          declared: type || typeOfValues(sample.map((row) => row[index])),
        }));
      }),
    async *query(statements, types, batchRows) {
      const collector = new RowCollector(types, Math.min(batchRows, ROWS_READ_AT_ONCE));
      let check: ReturnType<typeof checkOfComputed> | undefined;
      for (const [index, sql] of statements.entries()) {
        function add(row: RawCell[]) {
          check?.(row);
          collector.add(row, index);
          return collector.isFull;
        }
        // The lock is taken by the first step.
        const { fills, rows, first } = await patiently(() => {
          if (sql.text !== statements[index - 1]?.text) check = checkOfComputed(prepare(sql.text).columns(), types);
          const handed = statements.length === 1 ? iterateHandingOver(sql, types.length) : undefined;
          const all = handed ?? iterate(sql);
          take = add;
          return { fills: handed !== undefined, rows: all, first: all.next() };
        });
        try {
          for (let next = first; !next.done; next = rows.next()) {
            if (fills || add(next.value)) yield collector.take();
            take = add;
          }
        } finally {
          rows.return?.();
        }
      }
      yield collector.take();
    },
    async execute(statements) {
      const counts: number[] = [];
      const runRest = () => {
        for (const sql of statements.slice(counts.length))
          counts.push(prepare(sql.text).run(...valuesFor(sql)).changes);
      };
      // A commit waits only for readers, which wait for nothing.
      await patiently(runRest, () => database.inTransaction && !/^(COMMIT|END)/i.test(statements[counts.length].text));
      return counts;
    },
    async load(load) {
      const { table, targets, columns } = load;
      const marks = `(${columns.map(({ type }) => (type === "integer" ? "CAST(? AS INTEGER)" : "?")).join()})`;
      const many = Math.ceil(VALUES_IN_AN_INSERT / columns.length);
      const into = `INSERT INTO ${table} (${columnList(targets)}) VALUES `;
      const texts = new Map([many, 1].map((size) => [size, into + Array(size).fill(marks).join()]));
      let taken = 0;
      for (const part of partsOf(load, many * INSERTS_IN_A_PART, many * INSERTS_IN_A_PART)) {
        const cells = part.map(boundColumn);
        const rows = part[0].length;
        let row = 0;
        for (const [size, text] of texts) {
          if (row + size > rows) continue;
          const insert = prepare(text);
          const values = new Array<Value>(size * cells.length).fill(null);
          for (; row + size <= rows; row += size) {
            for (let index = 0; index < cells.length; index++) {
              const column = cells[index];
              for (let at = 0; at < size; at++) values[at * cells.length + index] = column[row + at];
            }
            taken += insert.run(...values).changes;
          }
        }
      }
      return taken;
    },
    async close() {
      reading?.return?.();
      database.close();
    },
  };
}
