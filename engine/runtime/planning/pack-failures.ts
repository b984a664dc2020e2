import type { Failure } from "../../../shared/run.ts";

/** The failures of many rows, most of which differ only in their value. It is far cheaper to send and store. */
export interface PackedFailures {
  /** For each row, how many failures it has. */
  sizes: Float64Array;
  kinds: Failure[];
  /** For each failure, its place among the kinds, and its value. */
  numbers: Float64Array;
  values: (string | null)[];
}

export const isCause = (cause: Failure, { reason, field, code }: Failure) =>
  cause.reason === reason && cause.field === field && cause.code === code;

const isKind = (kind: Failure, failure: Failure) =>
  isCause(kind, failure) && kind.detail === failure.detail && kind.message === failure.message;

/** Most failures are like one of the last few, so only those are looked at. */
const RECENT_KINDS = 32;

export function packFailures(failures: Failure[][]): PackedFailures {
  const sizes = new Float64Array(failures.length);
  const kinds: Failure[] = [];
  const numbers: number[] = [];
  const values: PackedFailures["values"] = [];
  failures.forEach((ofRow, row) => {
    sizes[row] = ofRow.length;
    for (const failure of ofRow) {
      const oldest = Math.max(0, kinds.length - RECENT_KINDS);
      let kind = kinds.length - 1;
      while (kind >= oldest && !isKind(kinds[kind], failure)) kind--;
      numbers.push(kind >= oldest ? kind : kinds.push({ ...failure, value: undefined }) - 1);
      values.push(failure.value ?? null);
    }
  });
  return { sizes, kinds, numbers: new Float64Array(numbers), values };
}

export function unpackFailures({ sizes, kinds, numbers, values }: PackedFailures): Failure[][] {
  const failures: Failure[][] = [];
  let at = 0;
  for (const size of sizes) {
    const ofRow = new Array<Failure>(size);
    for (let index = 0; index < size; index++, at++) {
      const { reason, code, field, detail, message } = kinds[numbers[at]];
      ofRow[index] = { reason, code, field, value: values[at] ?? undefined, detail, message };
    }
    failures.push(ofRow);
  }
  return failures;
}
