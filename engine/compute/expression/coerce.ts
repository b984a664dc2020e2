import { withPlainRules } from "../../../shared/conversion-rules.ts";
import type { Field, FieldType } from "../../../shared/fields.ts";
import { isNumeric, isTemporal } from "../../../shared/fields.ts";
import { keepingConverter, valueConverter } from "../../data/convert.ts";
import type { Integer } from "../../data/exact.ts";
import { divideDecimals } from "../../data/exact.ts";
import { keepingDigits } from "../../data/float-digits.ts";
import { spellingOf } from "../../data/spelling.ts";
import type { Value } from "../../data/value.ts";
import { ValueError } from "../../base/errors.ts";
import type { Wanted } from "./define.ts";
import { eachRow } from "./each-row.ts";
import type { Scope, Term } from "./term.ts";
import { constantOf, fieldOf } from "./term.ts";
import { ExpressionError } from "./tokens.ts";

/** Whether a value of the wrong type is converted, where a native flow would refuse the expression. */
export const mixesTypes = ({ conventions }: Scope) => conventions.mixedTypes === "convert";

export const aType = (type: FieldType) =>
  type === "text" || type === "binary" ? type : `${type.startsWith("i") ? "an" : "a"} ${type}`;

type Target = Omit<Field, "name">;

const asConstant = ({ name, range }: Term, to: Target, value: Value): Term => ({
  ...to,
  ...constantOf(to.type, value),
  name,
  range,
});

/** A constant's value in another type, or the error that says why it has none. */
function convertConstant(term: Term, to: Target, { conventions }: Scope): Value | ValueError {
  try {
    return valueConverter(fieldOf(term), { ...to, name: term.name }, conventions)(term.constant ?? null);
  } catch (error) {
    if (error instanceof ValueError) return error;
    throw error;
  }
}

const nearestQuotient = (a: Integer, b: Integer) =>
  typeof a === "number" && typeof b === "number" && b !== 0 ? a / b + 0 : Number(divideDecimals(a, b));

/** Converts to any type, by the spellings of both sides. A value that does not fit fails its row. */
export function convert(term: Term, to: Target, scope: Scope): Term {
  const { name, range } = term;
  if (term.constant === null) return asConstant(term, to, null);
  if (term.type === to.type) return { ...to, name, range, evaluate: term.evaluate, constant: term.constant };
  const value = term.constant === undefined ? undefined : convertConstant(term, to, scope);
  if (value !== undefined && !(value instanceof ValueError)) return asConstant(term, to, value);
  if (to.type === "float" && term.quotient?.every(({ type }) => type === "integer"))
    return { ...to, ...eachRow("float", term.quotient, nearestQuotient), name, range };
  const change = keepingConverter(fieldOf(term), { ...to, name }, scope.conventions);
  return { ...to, name, range, evaluate: (batch, reject) => change(term.evaluate(batch, reject), reject) };
}

export const asTextTerm = (term: Term, scope: Scope) =>
  term.type === "text" ? term : convert(term, { type: "text" }, scope);

/** The types that written text may stand for beside a value of this type: `n > '2.5'` does not round. */
function readings(type: FieldType): FieldType[] {
  if (type === "integer" || type === "decimal") return ["decimal"];
  return type === "date" ? ["datetime"] : [type];
}

/** Reads written text or a variable as a value like `model`: plainly, as the flow does, or as the model is spelt. */
function readWritten(term: Term, model: Target, scope: Scope): Term {
  const plain: Scope = { ...scope, conventions: { ...withPlainRules(scope.conventions), nonFiniteWords: "read" } };
  const whole = model.type === "integer" && /^-?\d{1,18}$/.test(String(term.constant));
  const types =
    whole || (model.type === "date" && !String(term.constant).includes(":")) ? [model.type] : readings(model.type);
  const tries = types.flatMap((type) => [
    () => [type, convertConstant(term, { type }, plain)] as const,
    () => [type, convertConstant(term, { type }, scope)] as const,
    () => [type, convertConstant(term, { ...spellingOf(model), type }, scope)] as const,
  ]);
  for (const attempt of tries) {
    const [type, value] = attempt();
    if (!(value instanceof ValueError)) return asConstant(term, { type }, value);
  }
  if (mixesTypes(scope)) return convert(term, { type: model.type }, scope);
  const shown = term.written === "variable" ? `${term.name} is "${String(term.constant)}", which` : term.name;
  throw new ExpressionError(`${shown} is not ${aType(model.type)}`, term.range);
}

/** From narrow to wide: a type converts to a later one of its family without being asked. */
const families: FieldType[][] = [
  ["integer", "decimal", "float"],
  ["date", "datetime", "instant"],
];

function widerType(one: FieldType, other: FieldType): FieldType | undefined {
  if (one === other) return one;
  const family = families.find((types) => types.includes(one) && types.includes(other));
  return family?.findLast((type) => type === one || type === other);
}

/** Converts terms that are used together, as in a comparison, to one type. */
export function unify(terms: Term[], scope: Scope): Term[] {
  const model = terms.find((term) => !term.written) ?? terms.find((term) => term.written !== "null") ?? terms[0];
  const kindred = terms.map((term) => {
    if (term.written === "null") return asConstant(term, { type: model.type }, null);
    if (widerType(model.type, term.type)) return term;
    if (term.written) return readWritten(term, model, scope);
    if (mixesTypes(scope)) return convert(term, { ...spellingOf(model), type: model.type }, scope);
    const problem = `${model.name} is ${aType(model.type)}, but ${term.name} is ${aType(term.type)}`;
    const advice = model.type === "text" ? `to_${term.type}(${model.name})` : `to_${model.type}(${term.name})`;
    throw new ExpressionError(`${problem}. Convert one, as in ${advice}`, term.range);
  });
  // Kettle works in the type of the first value, so its decimals are not made floats.
  const keepsDecimal = mixesTypes(scope) && model.type === "decimal" && model.constant === undefined;
  const type = keepsDecimal
    ? "decimal"
    : kindred.map((term) => term.type).reduce((one, other) => widerType(one, other)!);
  return kindred.map((term) => (term.type === type ? term : convert(term, { type }, scope)));
}

/** Gives `converted`, which fails a row where a decimal `term` loses digits in becoming it. */
export function withAllDigits(term: Term, converted: Term, scope: Scope): Term {
  if (term.type !== "decimal" || converted.type !== "float" || term.constant !== undefined || term.quotient)
    return converted;
  const from = fieldOf(term);
  const to = fieldOf(converted);
  const change = keepingDigits(from, to, scope.conventions, keepingConverter(from, to, scope.conventions));
  return { ...converted, evaluate: (batch, reject) => change(term.evaluate(batch, reject), reject) };
}

/** As `unify`, for terms of which one is chosen as the result. It must not lose digits to another's type. */
export const unifyResults = (terms: Term[], scope: Scope): Term[] =>
  unify(terms, scope).map((alike, at) => withAllDigits(terms[at], alike, scope));

const usualTypes = { number: "decimal", time: "datetime" } as const;

function fits(type: FieldType, wanted: Wanted): boolean {
  if (wanted === "number") return isNumeric(type);
  return wanted === "time" ? isTemporal(type) : wanted === type || wanted === "any";
}

/** Makes an argument what its function wants, or says why it cannot be. `user` names that function. */
export function coerce(term: Term, wanted: Wanted, user: string, scope: Scope): Term {
  if (wanted === "any" || (fits(term.type, wanted) && term.written !== "null")) return term;
  const type = wanted === "number" || wanted === "time" ? usualTypes[wanted] : wanted;
  if (term.written === "null") return convert(term, { type: wanted === "number" ? "integer" : type }, scope);
  if (term.written === "variable" || (term.written && (isTemporal(type) || mixesTypes(scope)))) {
    const model = { number: "integer", time: "date" } as Partial<Record<Wanted, FieldType>>;
    return coerce(readWritten(term, { type: model[wanted] ?? type }, scope), wanted, user, scope);
  }
  const related = widerType(term.type, type) !== undefined || (term.type === "text" && type === "binary");
  if (related || mixesTypes(scope)) return convert(term, { type }, scope);
  const needed = wanted === "number" || wanted === "time" ? `a ${wanted === "time" ? "date" : wanted}` : aType(wanted);
  const advice = type === "boolean" ? "Compare it with something" : `Convert it, as in to_${type}(${term.name})`;
  throw new ExpressionError(`${user} needs ${needed}, but ${term.name} is ${aType(term.type)}. ${advice}`, term.range);
}
