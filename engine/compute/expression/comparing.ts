import type { Batch } from "../../data/batch.ts";
import { valueKeys } from "../../data/by-value.ts";
import type { Column } from "../../data/column.ts";
import { asNumbers, asText, valuesOf } from "../../data/column.ts";
import { compareExact } from "../../data/exact.ts";
import { withEmptyAsNull } from "../../data/keys.ts";
import { NumberColumn } from "../../data/number-column.ts";
import { TextColumn } from "../../data/text-column.ts";
import { changeCase } from "../../data/text-edit.ts";
import { compareTexts, equalTexts } from "../../data/text-search.ts";
import type { Reject, Value } from "../../data/value.ts";
import { asTextTerm, mixesTypes, unify } from "./coerce.ts";
import type { Scope, Term } from "./term.ts";
import { constantOf, slicesOf, textTerm } from "./term.ts";

/** The term with empty text as null, in a flow that takes it so. */
export function withFlowNulls(term: Term, { conventions }: Scope): Term {
  if (term.type !== "text" || !conventions.emptyTextIsNull) return term;
  if (term.constant !== undefined) return { ...term, ...constantOf("text", term.constant || null) };
  return { ...term, evaluate: (batch, reject) => withEmptyAsNull(term.evaluate(batch, reject)) };
}

function lowered(term: Term): Term {
  if (typeof term.constant === "string") return { ...term, ...constantOf("text", term.constant.toLowerCase()) };
  return { ...term, ...textTerm((batch, reject) => changeCase(slicesOf(term, batch, reject), "lower")) };
}

/** Terms in the form in which the flow compares them. In Kettle, a field that was sorted without case stays so. */
export function comparable(terms: Term[], scope: Scope): Term[] {
  const alike = unify(terms, scope).map((term) => withFlowNulls(term, scope));
  return mixesTypes(scope) && alike[0].type === "text" && alike[0].ignoreCase ? alike.map(lowered) : alike;
}

/** For each row of two columns of one type: negative, zero or positive, or NaN if either is null. */
export function orderOf(one: Column, other: Column): Float64Array {
  if (one instanceof TextColumn) return compareTexts(one.slices, asText(other).slices);
  const { values, wide } = asNumbers(other);
  const order = new Float64Array(values.length);
  for (let row = 0; row < order.length; row++)
    order[row] = one.values[row] === values[row] ? 0 : one.values[row] - values[row];
  for (let row = 0; (one.wide ?? wide) && row < order.length; row++) {
    if (order[row] === 0 && (one.wide?.has(row) || wide?.has(row)))
      order[row] = compareExact(one.get(row) as number, other.get(row) as number);
  }
  return order;
}

/** How the columns of these terms are ordered: by value, if one is text that holds numbers. */
export const orderFor = (terms: readonly Term[]): typeof orderOf =>
  terms.some(({ mayBeNumber }) => mayBeNumber)
    ? (one, other) => (one.type === "text" ? orderOf(valueKeys(one), valueKeys(other)) : orderOf(one, other))
    : orderOf;

/** 1 or 0 for each row. Null equals null, and nothing else. */
export function equalityOf(one: Column, other: Column): Float64Array {
  if (one instanceof TextColumn) return equalTexts(one.slices, asText(other).slices);
  const flags = orderOf(one, other);
  for (let row = 0; row < flags.length; row++)
    flags[row] = Number(flags[row] === 0 || (one.isNull(row) && other.isNull(row)));
  return flags;
}

export function nullsOf(column: Column): Float64Array {
  const flags = new Float64Array(column.length);
  for (let row = 0; row < flags.length; row++) if (column.isNull(row)) flags[row] = 1;
  return flags;
}

export const keyOf = (value: Value) => (value instanceof Uint8Array ? Buffer.from(value).toString("latin1") : value);

/** Finds, for each row of a column, the position of the first of `values` that it equals; -1 if there is none. */
function finder(values: Value[]): (column: Column) => Int32Array {
  const positions = new Map(values.map((value, position) => [keyOf(value), position] as const).toReversed());
  return (column) => {
    const found = new Int32Array(column.length);
    const texts = column instanceof NumberColumn ? undefined : valuesOf(column);
    for (let row = 0; row < found.length; row++)
      found[row] = positions.get(keyOf(texts ? texts[row] : column.get(row))) ?? -1;
    return found;
  };
}

/** Up to this many values, comparing bytes with each costs less than looking text up. */
const FEW_VALUES = 4;

/** For each row, the position of the first of `choices` that `value` equals; -1 if there is none. */
export function matcher(terms: Term[], scope: Scope) {
  const typed = unify(terms, scope);
  // Kettle matches lists as text, so an entry that the value's type cannot hold is no fault: it just never matches.
  const unfit = typed.some(({ constant }, index) => terms[index].written && constant === undefined);
  const [value, ...choices] = (unfit ? terms.map((term) => asTextTerm(term, scope)) : typed).map((term) =>
    withFlowNulls(term, scope),
  );
  const constants = choices.flatMap(({ constant }) => (constant === undefined ? [] : [constant]));
  const find = constants.length === choices.length && choices.length > FEW_VALUES && finder(constants);
  return (batch: Batch, reject: Reject) => {
    const column = value.evaluate(batch, reject);
    if (find) return find(column);
    const found = new Int32Array(batch.length).fill(-1);
    choices.forEach((choice, position) => {
      const equal = equalityOf(column, choice.evaluate(batch, reject));
      for (let row = 0; row < found.length; row++) if (equal[row] === 1 && found[row] < 0) found[row] = position;
    });
    return found;
  };
}
