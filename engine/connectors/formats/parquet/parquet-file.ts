import type { Field } from "../../../../shared/fields.ts";
import type { Column } from "../../../data/column.ts";
import type { Reject } from "../../../data/value.ts";
import { losslessConverter } from "../../../data/widen.ts";
import type { OpenFile } from "../../../sdk/file-system.ts";
import type { ResultColumn } from "../duckdb/results.ts";
import { describeQuery, readResult } from "../duckdb/results.ts";
import type { Session } from "../duckdb/session.ts";
import { sqlPath } from "../duckdb/session.ts";
import type { OwnField } from "../records/own-fields.ts";
import { MOST_DUCKDB_DIGITS, nanosecondTimes, openExactValues, wideDecimals } from "./exact-values.ts";

/** Where DuckDB cannot tell, this many rows are searched for nanoseconds before a field's type is settled. */
const ROWS_SEARCHED = 1_000_000;

/** What a file's schema says of a column, or of any value nested in it. */
interface Stated {
  name: string;
  nested: boolean;
  empty: boolean;
  nanoseconds: boolean;
  wideDecimal?: { scale: number };
}

async function statedColumns(session: Session, path: string): Promise<Stated[]> {
  const query = `SELECT name, type, logical_type, num_children, precision, scale FROM parquet_schema(${path})`;
  const [, ...elements] = (await session.attend((connection) => connection.runAndReadAll(query))).getRowsJson();
  const columns: Stated[] = [];
  let pending = 0;
  for (const [name, type, logical, children, precision, scale] of elements as (string | null)[][]) {
    if (pending === 0)
      columns.push({ name: name!, nested: Number(children) > 0, empty: logical === "NullType()", nanoseconds: false });
    pending = Math.max(pending - 1, 0) + Number(children);
    const column = columns.at(-1)!;
    column.nanoseconds ||= type === "INT96" || /^Timestamp.*NanoSeconds/.test(logical ?? "");
    if (Number(precision) > MOST_DUCKDB_DIGITS) column.wideDecimal = { scale: Number(scale) };
  }
  return columns;
}

const NO_COLUMN: ResultColumn = { field: { name: "", type: "boolean" }, sql: "NULL::BOOLEAN", bytes: 1 };

/** How one column gets from the file to its field. */
interface Reading {
  /** What DuckDB is asked for. */
  selected: ResultColumn;
  finish(read: Column, reject: Reject): Column | Promise<Column>;
}

/** `keepsNanoseconds`: a time that has any is text, or fails its row where the field is a time. */
export async function openParquet(session: Session, opened: OpenFile, size: number, keepsNanoseconds: boolean) {
  const path = sqlPath(await opened.localPath());
  const table = `read_parquet(${path}, hive_partitioning = false)`;
  const results = await describeQuery(session, `FROM ${table}`);
  const stated = await statedColumns(session, path);
  let exact: ReturnType<typeof openExactValues> | undefined;
  const exactValues = () => (exact ??= openExactValues(opened, size));

  async function hasNanoseconds(place: number): Promise<boolean> {
    const { finer } = results[place];
    if (!finer) return (await exactValues()).hasNanoseconds(stated[place].name, ROWS_SEARCHED);
    const query = `SELECT 1 FROM ${table} WHERE (${finer}) IS NOT NULL LIMIT 1`;
    return (await session.attend((connection) => connection.runAndReadAll(query))).currentRowCount > 0;
  }

  async function fieldAt(place: number): Promise<OwnField> {
    const { field } = results[place];
    const { nested, empty, nanoseconds, wideDecimal } = stated[place];
    if (nested) return field;
    if (wideDecimal) return { name: field.name, type: "decimal" };
    if (nanoseconds && keepsNanoseconds && (await hasNanoseconds(place))) return { name: field.name, type: "text" };
    return { ...field, empty };
  }

  async function checkNested({ name, nanoseconds, wideDecimal }: Stated): Promise<void> {
    if (wideDecimal)
      throw new Error(`${name} has decimals of over ${MOST_DUCKDB_DIGITS} digits nested in it. List the other columns`);
    if (nanoseconds && keepsNanoseconds && (await (await exactValues()).hasNanoseconds(name))) {
      throw new Error(`${name} has nanoseconds nested in it. Set Nanoseconds to Drop them, or list the other columns`);
    }
  }

  async function readingOf(place: number, wanted: Field): Promise<Reading> {
    const { name, nested, nanoseconds, wideDecimal } = stated[place];
    const own = { ...results[place].field, name: wanted.name };
    const finer = keepsNanoseconds ? results[place].finer : undefined;
    const asText = wanted.type === "text";
    const needsExact = wideDecimal || (nanoseconds && keepsNanoseconds && (asText || !finer));
    if (nested) await checkNested(stated[place]);
    if (nested || !needsExact)
      return { selected: { ...results[place], field: own, finer }, finish: losslessConverter(own, wanted) };
    const next = (await exactValues()).reader(name);
    const convert = losslessConverter({ ...own, type: wideDecimal ? "decimal" : asText ? "text" : own.type }, wanted);
    return {
      selected: NO_COLUMN,
      async finish({ length }, reject) {
        const stored = await next(length);
        return convert(
          wideDecimal ? wideDecimals(stored, wideDecimal.scale) : nanosecondTimes(stored, own, asText, reject),
          reject,
        );
      },
    };
  }

  return {
    names: results.map(({ field }) => ({ name: field.name })),

    async fields(): Promise<OwnField[]> {
      const fields: OwnField[] = [];
      for (const place of results.keys()) fields.push(await fieldAt(place));
      return fields;
    },

    /** The columns at `places`, as these fields. */
    async *read(places: number[], fields: Field[]): ReturnType<typeof readResult> {
      const readings: Reading[] = [];
      for (const [index, place] of places.entries()) readings.push(await readingOf(place, fields[index]));
      const selected = readings.map((reading) => reading.selected);
      for await (const { batch, failures, progress } of readResult(session, selected, table)) {
        const reject: Reject = (row, failure) => void failures.push([row, failure]);
        const columns: Column[] = [];
        for (const [index, { finish }] of readings.entries()) columns.push(await finish(batch.column(index), reject));
        yield { batch: batch.with(columns), failures, progress };
      }
    },
  };
}
