import type { FieldType, JsonValue } from "../../../shared/fields.ts";
import type { Column } from "../../data/column.ts";
import { columnOf, valuesOf } from "../../data/column.ts";
import { isNonFinite, notFinite } from "../../data/non-finite.ts";
import { NumberColumn } from "../../data/number-column.ts";
import type { Reject, Value } from "../../data/value.ts";
import { ValueError } from "../../base/errors.ts";
import type { Computed, Scope, Term } from "./term.ts";
import { ExpressionError } from "./tokens.ts";

/** What a function may ask of an argument. `number` and `time` keep the type that they are given. */
export type Wanted = FieldType | "number" | "time" | "any";

/** Everything about a function or an operator. */
export interface FunctionDefinition {
  /** By name, in order. A name that ends in `?` may be left out; one that ends in `…` may be repeated. */
  takes: Record<string, Wanted>;
  /** How an operator is written. */
  written?: string;
  help: string;
  /** An expression and its value, which a test holds to. */
  example: [expression: string, value: JsonValue];
  /** Names that other tools have for it, to suggest it by. */
  knownAs?: string[];
  /** Never worked out before the run, though its arguments are constant: it may vary, read a file or take long. */
  lazy?: boolean;
  /** Left out where it depends on the arguments. */
  gives?: FieldType;
  /** The arguments are already what `takes` asks for. */
  compile(terms: Term[], scope: Scope): Computed;
}

export type Functions = Record<string, FunctionDefinition>;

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

type Read = (row: number) => Value;

function reader(column: Column): Read {
  if (column instanceof NumberColumn && !column.wide) return (row) => column.get(row);
  if (column instanceof NumberColumn) {
    return (row) => {
      const value = column.get(row);
      if (isNonFinite(value)) throw new ValueError(notFinite(value));
      return value;
    };
  }
  const values = valuesOf(column);
  return (row) => values[row];
}

/** Calls `run` with a row's values, unless one is null. The common counts are spelt out, as spreading is slow. */
function caller(run: (...values: Value[]) => Value, reads: Read[], onNull: Value): Read {
  const [first, second] = reads;
  if (reads.length === 1) {
    return (row) => {
      const one = first(row);
      return one === null ? onNull : run(one);
    };
  }
  if (reads.length === 2) {
    return (row) => {
      const one = first(row);
      const other = second(row);
      return one === null || other === null ? onNull : run(one, other);
    };
  }
  return (row) => {
    const values = reads.map((read) => read(row));
    return values.includes(null) ? onNull : run(...values);
  };
}

/** Applies a function of single values to every row. A null argument gives null, or false from a test. */
export function eachRow(type: FieldType, terms: Computed[], run: Scalar): Computed {
  return {
    type,
    evaluate(batch, reject) {
      const reads = terms.map(({ constant, evaluate }) =>
        constant === undefined ? reader(evaluate(batch, reject)) : () => constant,
      );
      const call = caller(run as (...values: Value[]) => Value, reads, type === "boolean" ? false : null);
      const attempt: Read = (row) => {
        try {
          return call(row);
        } catch (error) {
          return fail(error, row, reject);
        }
      };
      if (type !== "text" && type !== "binary") {
        const column = new NumberColumn(type, new Float64Array(batch.length));
        for (let row = 0; row < batch.length; row++) column.set(row, attempt(row));
        return column;
      }
      const values = new Array<Value>(batch.length);
      for (let row = 0, room = MOST_TEXT_IN_BATCH; row < batch.length; row++) {
        const value = attempt(row) as string | Uint8Array | null;
        room -= value?.length ?? 0;
        values[row] = room < 0 ? fail(new RangeError(), row, reject) : value;
      }
      return columnOf(type, values);
    },
  };
}

/** The `gives` and `compile` of a function of single values. */
export const scalar = (gives: FieldType, run: Scalar) => ({
  gives,
  compile: (terms: Term[]) => eachRow(gives, terms, run),
});

/** The value of an argument that must be the same for all rows, such as a mask. */
export function fixedText(term: Term): string {
  if (typeof term.constant === "string") return term.constant;
  throw new ExpressionError(`${term.name} must be text in quotes or a variable here`, term.range);
}

/** The one of `choices` that an argument names, in any letter case, or in the plural. */
export function choose<Key extends string>(term: Term, choices: readonly Key[]): Key {
  const text = fixedText(term).toLowerCase();
  const chosen = choices.find((choice) => choice === text || `${choice}s` === text);
  if (chosen) return chosen;
  throw new ExpressionError(`${term.name} is none of ${choices.map((key) => `'${key}'`).join(", ")}`, term.range);
}

/** Turns a fault that is found in a constant argument into an error on it. */
export function checked<Result>(term: Pick<Term, "range">, work: () => Result): Result {
  try {
    return work();
  } catch (error) {
    if (error instanceof ExpressionError || !(error instanceof Error)) throw error;
    throw new ExpressionError(error.message, term.range);
  }
}
