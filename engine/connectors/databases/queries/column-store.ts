import type { FieldType } from "../../../../shared/fields.ts";
import type { Column } from "../../../data/column.ts";
import { columnOf, joinColumns } from "../../../data/column.ts";

/** Columns that grow at their end, and are read at any row. */
export class ColumnStore {
  length = 0;
  readonly #types: FieldType[];
  /** Each run is at least twice as long as the next, so there are few, and no row is copied often. */
  #runs: { start: number; columns: Column[] }[] = [];

  constructor(types: FieldType[]) {
    this.#types = types;
  }

  add(columns: Column[], rows: number): void {
    if (rows === 0) return;
    const runs = this.#runs;
    runs.push({ start: this.length, columns });
    this.length += rows;
    let first = runs.length - 1;
    while (first > 0 && runs[first].start - runs[first - 1].start < 2 * (this.length - runs[first].start)) first--;
    this.join(first);
  }

  /** Makes one run of those from `first` on. With one run in all, reading is fastest. */
  join(first = 0): void {
    const runs = this.#runs.splice(first);
    if (runs.length === 0) return;
    const columns = this.#types.map((_, at) => joinColumns(runs.map((run) => run.columns[at])));
    this.#runs.push({ start: runs[0].start, columns });
  }

  /** The given rows, in that order. A negative row gives nulls. */
  take(rows: Int32Array): Column[] {
    const runs = this.#runs;
    if (runs.length === 1) return runs[0].columns.map((column) => column.take(rows));
    const picked = runs.map((): number[] => []);
    const runOf = rows.map((row) => runs.findLastIndex(({ start }) => start <= row));
    const places = rows.map((row, at) => (row < 0 ? row : picked[runOf[at]].push(row - runs[runOf[at]].start) - 1));
    let total = 0;
    const offsets = picked.map(({ length }) => (total += length) - length);
    const order = places.map((place, at) => (place < 0 ? place : place + offsets[runOf[at]]));
    return this.#types.map((type, at) => {
      const parts = runs.map(({ columns }, run) => columns[at].take(Int32Array.from(picked[run])));
      return joinColumns([columnOf(type, []), ...parts]).take(order);
    });
  }
}
