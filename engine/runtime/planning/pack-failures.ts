import type { Failure } from "../../../shared/run.ts";
import type { Batch } from "../../data/batch.ts";
import { TextColumn } from "../../data/text-column.ts";
import type { Rejection } from "./rejections.ts";

/** The failures of many rows, most of which differ only in their value. It is far cheaper to send and store. */
export interface PackedFailures {
  /** For each row, how many failures it has. */
  sizes: Float64Array;
  kinds: Failure[];
  /** For each failure, its place among the kinds, and where its value lies in `values`; -1 to -1 if it has none. */
  numbers: Int32Array;
  starts: Int32Array;
  ends: Int32Array;
  /** The values, each on a line of its own. */
  values: string;
}

export const isCause = (cause: Failure, { reason, field, code }: Failure) =>
  cause.reason === reason && cause.field === field && cause.code === code;

const isKind = (kind: Failure, failure: Failure) =>
  isCause(kind, failure) && kind.detail === failure.detail && kind.message === failure.message;

/** Most failures are like one of the last few, so only those are looked at. */
const RECENT_KINDS = 32;

function packFailures(failures: Failure[][]): PackedFailures {
  const sizes = new Float64Array(failures.length);
  const kinds: Failure[] = [];
  const count = failures.reduce((total, ofRow) => total + ofRow.length, 0);
  const [numbers, starts, ends] = [0, -1, -1].map((value) => new Int32Array(count).fill(value));
  const values: string[] = [];
  let at = 0;
  let length = 0;
  failures.forEach((ofRow, row) => {
    sizes[row] = ofRow.length;
    for (const failure of ofRow) {
      const oldest = Math.max(0, kinds.length - RECENT_KINDS);
      let kind = kinds.length - 1;
      while (kind >= oldest && !isKind(kinds[kind], failure)) kind--;
      numbers[at] = kind >= oldest ? kind : kinds.push({ ...failure, value: undefined }) - 1;
      if (typeof failure.value === "string") {
        values.push(failure.value);
        starts[at] = length;
        ends[at] = length + failure.value.length;
        length = ends[at] + 1;
      }
      at++;
    }
  });
  return { sizes, kinds, numbers, starts, ends, values: values.join("\n") };
}

const valueAt = ({ values, starts, ends }: PackedFailures, at: number) =>
  starts[at] < 0 ? undefined : values.slice(starts[at], ends[at]);

/** The value of each failure. */
export function valuesOfFailures(packed: PackedFailures): TextColumn {
  const { starts, ends, values } = packed;
  const bytes = Buffer.from(values);
  if (bytes.length === values.length) return TextColumn.fromSlices({ bytes, starts, ends });
  return TextColumn.fromStrings(Array.from(starts, (_, at) => valueAt(packed, at) ?? null));
}

export function failureAt(packed: PackedFailures, at: number): Failure {
  const { reason, code, field, detail, message } = packed.kinds[packed.numbers[at]];
  return { reason, code, field, value: valueAt(packed, at), detail, message };
}

function unpackFailures(packed: PackedFailures): Failure[][] {
  const failures: Failure[][] = [];
  let at = 0;
  for (const size of packed.sizes) {
    const ofRow = new Array<Failure>(size);
    for (let index = 0; index < size; index++) ofRow[index] = failureAt(packed, at++);
    failures.push(ofRow);
  }
  return failures;
}

const packings = new WeakMap<Rejection, PackedFailures>();

export function packedFailuresOf(rejection: Rejection): PackedFailures {
  if (!packings.has(rejection)) packings.set(rejection, packFailures(rejection.failures));
  return packings.get(rejection)!;
}

/** Its failures are unpacked only if someone asks for them. */
export function packedRejection(batch: Batch, packed: PackedFailures): Rejection {
  let failures: Failure[][] | undefined;
  const rejection = {
    batch,
    get failures() {
      return (failures ??= unpackFailures(packed));
    },
  };
  packings.set(rejection, packed);
  return rejection;
}
