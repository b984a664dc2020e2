import type { Field } from "../../shared/fields.ts";
import type { Failure } from "../../shared/run.ts";
import type { Column } from "./column.ts";
import { asNumbers, columnOf, joinColumns } from "./column.ts";
import { NumberColumn } from "./number-column.ts";
import type { Value } from "./value.ts";
import { counted } from "../../shared/run-words.ts";

/** Which rows a batch holds. Batches with the same rows and other columns share one. */
export interface Lineage {
  /** The rows that these were picked from, and the position there of each. */
  readonly parent?: { readonly lineage: Lineage; readonly rows: Int32Array };
  /** By step and then by row, why rows were rejected. In a `WeakMap` these would outlive their batch by far. */
  rejected?: Map<object, (Failure[] | undefined)[]>;
}

type Lazy<Result> = () => Result;

function lazy<Result>(make: Lazy<Result>): Lazy<Result> {
  let made: Result | undefined;
  return () => (made ??= make());
}

function ofLength(column: Column, rows: number): Column {
  if (column.length === rows) return column;
  throw new Error(`A column of ${counted(column.length, "value")} was given to a batch of ${counted(rows, "row")}`);
}

function picked(column: Column, rows: Int32Array): Column {
  const { asRead } = column;
  const taken = column.take(rows);
  if (asRead) taken.asRead = { ...asRead, picks: [...asRead.picks, rows] };
  return taken;
}

/**
 * Some thousands of rows, as columns in the order of the step's fields. A batch never changes: `with` and `select`
 * give new ones that share its columns, and a selected column is gathered only when it is asked for.
 */
export class Batch {
  readonly length: number;
  readonly lineage: Lineage;
  readonly #columns: readonly Lazy<Column>[];
  readonly #origins: Lazy<Float64Array>;

  private constructor(length: number, columns: readonly Lazy<Column>[], origins: Lazy<Float64Array>, lineage: Lineage) {
    this.length = length;
    this.lineage = lineage;
    this.#columns = columns;
    this.#origins = origins;
  }

  /** New rows, one for each origin. An origin is a source's base (see `StepRun.source`) plus a line or row number. */
  static of(columns: readonly Column[], origins: Float64Array): Batch {
    const given = columns.map((column) => () => column);
    return new Batch(origins.length, given, () => origins, {});
  }

  /** New rows from values that are already in the form of their types. */
  static fromRows(fields: readonly Field[], rows: readonly (readonly Value[])[], origins: Float64Array): Batch {
    const column = ({ type }: Field, index: number) =>
      columnOf(
        type,
        rows.map((row) => row[index]),
      );
    return Batch.of(fields.map(column), origins);
  }

  /** One or more batches with the same fields, end to end. The result shares no memory with them. */
  static join(parts: readonly Batch[]): Batch {
    const columns = parts[0].#columns.map((_, index) => joinColumns(parts.map((part) => part.column(index))));
    const origins = joinColumns(parts.map((part) => new NumberColumn("integer", part.origins)));
    return Batch.of(columns, asNumbers(origins).values);
  }

  get width(): number {
    return this.#columns.length;
  }

  get origins(): Float64Array {
    return this.#origins();
  }

  get columns(): Column[] {
    return this.#columns.map((column) => column());
  }

  column(index: number): Column {
    return this.#columns[index]();
  }

  row(row: number): Value[] {
    return this.#columns.map((column) => column().get(row));
  }

  /** The same rows with other columns. A number keeps this batch's column of that position; a function is called on first use. */
  with(columns: readonly (Column | Lazy<Column> | number)[]): Batch {
    const { length } = this;
    const chosen = columns.map((column) => {
      if (typeof column === "number") return this.#columns[column];
      if (typeof column === "function") return lazy(() => ofLength(column(), length));
      ofLength(column, length);
      return () => column;
    });
    return new Batch(this.length, chosen, this.#origins, this.lineage);
  }

  /** The same rows with more columns. */
  append(columns: readonly (Column | Lazy<Column>)[]): Batch {
    return this.with([...this.#columns.keys(), ...columns]);
  }

  /** The given rows, in that order. A row may be repeated. */
  select(rows: Int32Array): Batch {
    const origins = this.#origins;
    return new Batch(
      rows.length,
      this.#columns.map((column) => lazy(() => picked(column(), rows))),
      lazy(() => new NumberColumn("integer", origins()).take(rows).values),
      { parent: { lineage: this.lineage, rows } },
    );
  }

  /** The rows for which `keep` is true. */
  filter(keep: (row: number) => boolean): Batch {
    const rows = new Int32Array(this.length);
    let count = 0;
    for (let row = 0; row < rows.length; row++) if (keep(row)) rows[count++] = row;
    return count === rows.length ? this : this.select(rows.subarray(0, count));
  }

  slice(start: number, end = this.length): Batch {
    const last = Math.min(end, this.length);
    return start === 0 && last === this.length ? this : this.select(rowRange(start, last));
  }

  /** The same rows and columns, without the record of the batch that they were selected from. */
  detached(): Batch {
    return new Batch(this.length, this.#columns, this.#origins, {});
  }
}

export function rowRange(start: number, end: number): Int32Array {
  const rows = new Int32Array(Math.max(0, end - start));
  for (let index = 0; index < rows.length; index++) rows[index] = start + index;
  return rows;
}

/** The origins of rows that follow one another. */
export function originRange(first: number, count: number): Float64Array {
  const origins = new Float64Array(count);
  for (let row = 0; row < count; row++) origins[row] = first + row;
  return origins;
}
