import type { Field } from "../../../shared/fields.ts";
import type { Failure } from "../../../shared/run.ts";
import type { Column } from "../../data/column.ts";
import { columnOf, joinColumns } from "../../data/column.ts";
import { grownBuffer } from "../../data/grow.ts";
import { NumberColumn } from "../../data/number-column.ts";
import { writeText } from "../../data/slices.ts";
import { TextColumn } from "../../data/text-column.ts";
import type { Value } from "../../data/value.ts";
import { noSlices } from "../../data/written-text.ts";

/** What scripts made of the first `done` rows of a batch. */
export interface Outcome {
  done: number;
  /** For each outgoing row, the incoming row that it came from. */
  rows: Int32Array;
  /** The output fields that the scripts set, and their columns. The others are as they came. */
  fields: number[];
  columns: Column[];
  failures: [row: number, failure: Failure][];
  /** The script has asked for the flow to end. */
  aborted: boolean;
}

/** Collects one output field's values, a batch at a time. */
export interface Collector {
  start(length: number): void;
  store(row: number, given: unknown): void;
  column(): Column;
}

/** Each text is encoded at once. Strings that stayed until the batch ends would be copied by the garbage collector. */
function textCollector(receive: (given: unknown) => Value): Collector {
  let { bytes, starts, ends } = noSlices(Buffer.alloc(0), 0);
  let used = 0;
  return {
    start(length) {
      ({ bytes, starts, ends } = noSlices(Buffer.allocUnsafeSlow(used + (used >> 3)), length));
      used = 0;
    },
    store(row, given) {
      const text = typeof given === "string" && given.isWellFormed() ? given : (receive(given) as string | null);
      if (text === null) return;
      bytes = grownBuffer(bytes, used + text.length * 3, used);
      starts[row] = used;
      ends[row] = used = writeText(text, bytes, used);
    },
    column: () => TextColumn.fromSlices({ bytes: bytes.subarray(0, used), starts, ends }),
  };
}

export function collector({ type }: Field, receive: (given: unknown) => Value): Collector {
  if (type === "text") return textCollector(receive);
  if (type === "binary") {
    let values: Value[] = [];
    return {
      start: (length) => void (values = new Array<Value>(length).fill(null)),
      store: (row, given) => void (values[row] = receive(given)),
      column: () => columnOf(type, values),
    };
  }
  let column = new NumberColumn(type, new Float64Array(0));
  const float = type === "float";
  const integer = type === "integer";
  return {
    start: (length) => void (column = new NumberColumn(type, new Float64Array(length).fill(NaN))),
    store(row, given) {
      const fits = typeof given === "number" && (float ? !Number.isNaN(given) : integer && Number.isSafeInteger(given));
      if (fits) column.values[row] = given + 0;
      else column.set(row, receive(given));
    },
    column: () => column,
  };
}

/** Rows that a script added, each ahead of the row that it was made from. */
export interface AddedRow {
  from: number;
  values: Value[];
}

/** Leaves out the rows that are `gone`, and puts the added ones in their places. */
export function arranged(done: number, gone: Set<number>, added: AddedRow[], fields: number[], columns: Column[]) {
  const length = columns[0]?.length ?? done;
  const rows = new Int32Array(done - gone.size + added.length);
  const picks = new Int32Array(rows.length);
  for (let row = 0, next = 0, at = 0; row < done; row++) {
    for (; next < added.length && added[next].from === row; at++) [rows[at], picks[at]] = [row, length + next++];
    if (gone.size === 0 || !gone.has(row)) rows[at] = picks[at++] = row;
  }
  if (added.length === 0)
    return { rows, columns: rows.length === length ? columns : columns.map((column) => column.take(picks)) };
  const withAdded = (column: Column, at: number) =>
    joinColumns([
      column,
      columnOf(
        column.type,
        added.map(({ values }) => values[fields[at]]),
      ),
    ]).take(picks);
  return { rows, columns: columns.map(withAdded) };
}
