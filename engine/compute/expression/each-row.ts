import type { FieldType } from "../../../shared/fields.ts";
import { holdsBytes } from "../../../shared/fields.ts";
import { ValueError } from "../../base/errors.ts";
import type { Column } from "../../data/column.ts";
import { columnOf, valuesOf } from "../../data/column.ts";
import { generated } from "../../data/masks/reading.ts";
import { isNonFinite, notFinite } from "../../data/non-finite.ts";
import { NumberColumn } from "../../data/number-column.ts";
import type { Reject, Value } from "../../data/value.ts";
import type { Computed } from "./term.ts";

/** Takes values in the forms of the wanted types, and throws `ValueError` to fail a row. */
export type Scalar = (...values: never[]) => Value;

/** Past this, a batch's text would no longer fit one buffer. */
const MOST_TEXT_IN_BATCH = 2 ** 28;

function fail(error: unknown, row: number, reject: Reject): null {
  if (error instanceof ValueError) reject(row, error.failure);
  else if (error instanceof RangeError) reject(row, { reason: "is too large to work out", code: "TOO_LARGE" });
  else throw error;
  return null;
}

function finiteAt(column: NumberColumn, row: number): Value {
  const value = column.get(row);
  if (isNonFinite(value)) throw new ValueError(notFinite(value));
  return value;
}

/** For each way in which an argument is held, the code that reads it into `value` and the test for null. */
const readings = {
  constant: (held: string, value: string) => [held, `${value} === null`],
  floats: (held: string, value: string) => [`${held}[row]`, `${value} !== ${value}`],
  list: (held: string, value: string) => [`${held}[row]`, `${value} === null`],
  column: (held: string, value: string) => [`finiteAt(${held}, row)`, `${value} === null`],
};

type Argument = [reading: keyof typeof readings, held: unknown];

export function argumentOf(column: Column): Argument {
  if (!(column instanceof NumberColumn)) return ["list", valuesOf(column)];
  return column.wide || column.type === "boolean" ? ["column", column] : ["floats", column.values];
}

type Loop = (results: NumberColumn | Value[], reject: Reject, ...held: unknown[]) => void;

let loopsMade = 0;

/** A loop of its own lets V8 put the function into it, so that no number needs a box. Loops with the same code would be one. */
function loopFor(type: FieldType, run: Scalar, kinds: Argument[0][]): Loop {
  const values = kinds.map((_, at) => `value${at}`);
  const read = kinds.map((kind, at) => readings[kind](`held${at}`, values[at]));
  const store = holdsBytes(type)
    ? "room -= result === null ? 0 : result.length; results[row] = room < 0 ? fail(new RangeError(), row, reject) : result;"
    : `if (typeof result === "number") results.values[row] = result; else results.set(row, result);`;
  return generated(
    { run, fail, finiteAt },
    `function loop${loopsMade++}(results, reject, ${kinds.map((_, at) => `held${at}`).join(", ")}) {
      for (let row = 0, rows = results.length, room = ${MOST_TEXT_IN_BATCH}; row < rows; row++) {
        try {
          ${read.map(([code], at) => `const ${values[at]} = ${code};`).join(" ")}
          const isNull = ${read.map(([, test]) => test).join(" || ") || "false"};
          if (isNull) { const result = ${type === "boolean" ? "false" : "null"}; ${store} }
          else { const result = run(${values.join(", ")}); ${store} }
        } catch (error) { const result = fail(error, row, reject); ${store} }
      }
    }`,
  );
}

/** Applies a function of single values to every row. A null argument gives null, or false from a test. */
export function overColumns(type: FieldType, run: Scalar) {
  const loops = new Map<string, Loop>();
  return (given: Argument[], rows: number, reject: Reject): Column => {
    const kinds = given.map(([kind]) => kind);
    if (!loops.has(kinds.join())) loops.set(kinds.join(), loopFor(type, run, kinds));
    const results = holdsBytes(type) ? new Array<Value>(rows) : new NumberColumn(type, new Float64Array(rows));
    loops.get(kinds.join())!(results, reject, ...given.map(([, held]) => held));
    return results instanceof NumberColumn ? results : columnOf(type, results);
  };
}

/** The same for the values of terms. */
export function eachRow(type: FieldType, terms: Computed[], run: Scalar): Computed {
  const apply = overColumns(type, run);
  return {
    type,
    evaluate(batch, reject) {
      const given = terms.map(({ constant, evaluate }): Argument =>
        constant === undefined ? argumentOf(evaluate(batch, reject)) : ["constant", constant],
      );
      return apply(given, batch.length, reject);
    },
  };
}
