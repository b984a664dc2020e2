import type { Field } from "../../../../shared/fields.ts";
import type { Batch } from "../../../data/batch.ts";
import type { Column } from "../../../data/column.ts";
import { asNumbers } from "../../../data/column.ts";
import { powersOfTen, scaleOf } from "../../../data/exact.ts";
import { NumberColumn } from "../../../data/number-column.ts";
import type { Reject } from "../../../data/value.ts";

export const MOST_DIGITS = 38;
const ZERO = 48;

export interface DecimalSize {
  digits: number;
  scale: number;
}

const notFinite = {
  code: "NOT_FINITE",
  reason: "is not finite, as a decimal must be in Parquet and the SQL step",
  detail: "make the field a float",
};
const tooWide = {
  code: "TOO_PRECISE",
  reason: `has more than the ${MOST_DIGITS} digits that a decimal holds in Parquet and the SQL step`,
  detail: "round it, or make the field text",
};

/** The digits that each decimal needs before and after its point. One that no column holds is rejected. */
function digitsOf({ values, wide }: NumberColumn, { name }: Field, reject: Reject): Column[] {
  const before = new Float64Array(values.length);
  const after = new Float64Array(values.length);
  for (let row = 0; row < values.length; row++) {
    const size = Math.abs(values[row]);
    if (wide !== undefined && wide.has(row)) {
      const first = wide.firstDigitOf(row);
      const point = wide.pointOf(row);
      before[row] = wide.bytes[first] === ZERO ? 0 : point - first;
      after[row] = Math.max(0, wide.ends[row] - point - 1);
      const failure = !wide.isFinite(row) ? notFinite : before[row] + after[row] > MOST_DIGITS ? tooWide : undefined;
      if (failure) reject(row, { ...failure, field: name, value: String(wide.get(row)) });
    } else if (size > 0) {
      let digits = 0;
      while (size >= powersOfTen[digits]) digits++;
      before[row] = digits;
      after[row] = scaleOf(size);
    }
  }
  return [new NumberColumn("integer", before), new NumberColumn("integer", after)];
}

/** Two columns for each decimal field, which `decimalSizes` takes. */
export const digitColumns = (columns: Column[], fields: readonly Field[], reject: Reject): Column[] =>
  fields.flatMap((field, index) =>
    field.type === "decimal" ? digitsOf(asNumbers(columns[index]), field, reject) : [],
  );

function largest(values: Float64Array, known: number): number {
  for (let row = 0; row < values.length; row++) if (values[row] > known) known = values[row];
  return known;
}

/** Finds for each decimal field the size of a column that holds all its values so far. */
export function decimalSizes(fields: readonly Field[]) {
  const decimals = [...fields.keys()].filter((index) => fields[index].type === "decimal");
  const most = decimals.flatMap(() => [0, 0]);
  return {
    /** The batch has the `digitColumns` from `first` on. */
    add(batch: Batch, first: number): void {
      for (const [at, known] of most.entries()) most[at] = largest(asNumbers(batch.column(first + at)).values, known);
    },
    of(index: number): DecimalSize {
      const field = fields[index];
      const place = 2 * decimals.indexOf(index);
      const whole = most[place];
      // The field's own decimals are only zeros beyond those that its values need, so they give way to whole digits.
      const scale = Math.max(most[place + 1], Math.min(field.scale ?? 0, MOST_DIGITS - whole));
      const digits = whole + scale;
      if (digits <= MOST_DIGITS) return { digits, scale };
      throw new Error(
        `${field.name} needs ${digits} digits, ${scale} of them decimals, and a column holds ${MOST_DIGITS}. Round it first`,
      );
    },
  };
}
