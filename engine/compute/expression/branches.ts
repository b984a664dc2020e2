import type { Batch } from "../../data/batch.ts";
import { rowRange } from "../../data/batch.ts";
import type { Column } from "../../data/column.ts";
import { asNumbers, columnOf, joinColumns } from "../../data/column.ts";
import type { Reject } from "../../data/value.ts";
import type { Computed } from "./term.ts";

/** Works out a term for some rows of a batch only, so that it cannot fail the others. `rows` are in order. */
export function evaluateAt(term: Computed, batch: Batch, rows: Int32Array, reject: Reject): Column {
  if (rows.length === batch.length) return term.evaluate(batch, reject);
  return term.evaluate(batch.select(rows), (index, failure) => reject(rows[index], failure));
}

/** Splits `rows` into those whose flag is 1, and the others. */
export function partRows(rows: Int32Array, flags: Float64Array): [chosen: Int32Array, others: Int32Array] {
  const chosen = new Int32Array(rows.length);
  const others = new Int32Array(rows.length);
  let count = 0;
  for (let index = 0; index < rows.length; index++) {
    const flag = Number(flags[index] === 1);
    chosen[count] = others[index - count] = rows[index];
    count += flag;
  }
  return [chosen.subarray(0, count), others.subarray(0, rows.length - count)];
}

export const partByCondition = (condition: Computed, batch: Batch, rows: Int32Array, reject: Reject) =>
  partRows(rows, asNumbers(evaluateAt(condition, batch, rows, reject)).values);

/** Builds one column from branches that each answer some of a batch's rows. A row that none answers is null. */
export class Branches {
  /** Every row of the batch. */
  readonly rows: Int32Array;
  readonly #batch: Batch;
  readonly #reject: Reject;
  readonly #parts: Column[];
  readonly #places: Int32Array;
  #length = 0;
  #whole: Column | undefined;

  constructor(type: Computed["type"], batch: Batch, reject: Reject) {
    this.rows = rowRange(0, batch.length);
    this.#batch = batch;
    this.#reject = reject;
    this.#parts = [columnOf(type, [])];
    this.#places = new Int32Array(batch.length).fill(-1);
  }

  /** A later answer for a row replaces an earlier one. */
  answer(rows: Int32Array, term: Computed): void {
    if (rows.length === 0) return;
    if (term.constant === undefined) this.put(rows, evaluateAt(term, this.#batch, rows, this.#reject));
    else this.put(rows, columnOf(term.type, [term.constant]));
  }

  /** `column` has a value for each of `rows`, or one for them all. */
  put(rows: Int32Array, column: Column): void {
    const stride = column.length === rows.length ? 1 : 0;
    for (let index = 0; index < rows.length; index++) this.#places[rows[index]] = this.#length + index * stride;
    this.#parts.push(column);
    this.#length += column.length;
    this.#whole = column.length === this.rows.length ? column : undefined;
  }

  finish(): Column {
    return this.#whole ?? joinColumns(this.#parts).take(this.#places);
  }
}
