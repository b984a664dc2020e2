import type { Field, FieldType } from "../../../shared/fields.ts";
import type { Batch } from "../../data/batch.ts";
import type { Column } from "../../data/column.ts";
import { asNumbers, asText, constantColumn } from "../../data/column.ts";
import { NumberColumn } from "../../data/number-column.ts";
import type { Slices } from "../../data/slices.ts";
import { TextColumn } from "../../data/text-column.ts";
import type { Reject, Value } from "../../data/value.ts";
import type { PlanContext } from "../../sdk/step.ts";
import type { Range } from "./tokens.ts";

export type Evaluate = (batch: Batch, reject: Reject) => Column;

/** What a part of an expression computes: a type, any spelling that it carries, and a column for each batch. */
export interface Computed extends Omit<Field, "name"> {
  evaluate: Evaluate;
  /** The value, where it is the same for all rows. */
  constant?: Value;
  /** For an exact division, its two sides: rounding it at once is far quicker than first finding every digit. */
  quotient?: Computed[];
}

/** A typed part of an expression. Its `name` is that of its field, or else its own text. */
export interface Term extends Computed, Field {
  range: Range;
  /** These constants take the type that their place calls for. */
  written?: "null" | "text" | "variable";
}

export type Scope = Pick<PlanContext, "conventions" | "environment"> & Partial<Pick<PlanContext, "input">>;

export const constantOf = (type: FieldType, constant: Value): Computed => ({
  type,
  constant,
  evaluate: (batch) => constantColumn(type, constant, batch.length),
});

/** The name, type and spelling of a term. */
export function fieldOf(term: Term): Field {
  const own = new Set<string>(["evaluate", "constant", "quotient", "range", "written"] satisfies (keyof Term)[]);
  return {
    ...Object.fromEntries(Object.entries(term).filter(([key]) => !own.has(key))),
    name: term.name,
    type: term.type,
  };
}

export const slicesOf = (term: Computed, batch: Batch, reject: Reject): Slices =>
  asText(term.evaluate(batch, reject)).slices;

export const numbersOf = (term: Computed, batch: Batch, reject: Reject): Float64Array =>
  asNumbers(term.evaluate(batch, reject)).values;

export const textTerm = (make: (batch: Batch, reject: Reject) => Slices): Computed => ({
  type: "text",
  evaluate: (batch, reject) => TextColumn.fromSlices(make(batch, reject)),
});

export const numberTerm = (
  type: "boolean" | "integer",
  make: (batch: Batch, reject: Reject) => Float64Array,
): Computed => ({ type, evaluate: (batch, reject) => new NumberColumn(type, make(batch, reject)) });

/** Passes on only the first failure of each row: the later ones follow from the null that it left. */
export function firstFailures(reject: Reject): Reject {
  const failed = new Set<number>();
  return (row, failure) => {
    if (failed.has(row)) return;
    failed.add(row);
    reject(row, failure);
  };
}
