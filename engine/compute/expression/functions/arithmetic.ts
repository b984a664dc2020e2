import type { FieldType } from "../../../../shared/fields.ts";
import { isNumeric, isTemporal } from "../../../../shared/fields.ts";
import { asNumbers } from "../../../data/column.ts";
import * as exact from "../../../data/exact.ts";
import { decimalsIn, withDecimals } from "../../../data/java-decimals.ts";
import { ValueError } from "../../../base/errors.ts";
import { coerce, convert, mixesTypes, unify } from "../coerce.ts";
import type { Functions } from "../define.ts";
import type { Scalar } from "../each-row.ts";
import { choose, scalar } from "../define.ts";
import { argumentOf, eachRow, overColumns } from "../each-row.ts";
import type { Computed, Scope, Term } from "../term.ts";
import { constantOf } from "../term.ts";
import { ExpressionError } from "../tokens.ts";

type NumericType = "integer" | "decimal" | "float";

function finite(value: number): number {
  if (Number.isFinite(value)) return value;
  if (Number.isNaN(value)) throw new ValueError({ reason: "has no real result", code: "NOT_A_NUMBER" });
  throw new ValueError({ reason: "is too large for a float", code: "OVERFLOW" });
}

function divisor(value: number): number {
  if (value === 0) throw new ValueError({ reason: "cannot be divided by zero", code: "DIVISION_BY_ZERO" });
  return value;
}

const remainderFloats = (a: number, b: number) => a % divisor(b);

type Operation<Operand> = (a: Operand, b: Operand) => Operand;

/** The remainder with the sign of the divisor. */
const modulo =
  <Operand>(remainder: Operation<Operand>, add: Operation<Operand>): Operation<Operand> =>
  (a, b) => {
    const rest = remainder(a, b);
    return Math.sign(Number(rest)) * Math.sign(Number(b)) < 0 ? add(rest, b) : rest;
  };

const operations = {
  "+": { integer: exact.addIntegers, decimal: exact.addDecimals, float: (a: number, b: number) => finite(a + b) },
  "-": {
    integer: exact.subtractIntegers,
    decimal: exact.subtractDecimals,
    float: (a: number, b: number) => finite(a - b),
  },
  "*": {
    integer: exact.multiplyIntegers,
    decimal: exact.multiplyDecimals,
    float: (a: number, b: number) => finite(a * b),
  },
  "/": {
    integer: exact.divideIntegers,
    decimal: exact.divideDecimals,
    float: (a: number, b: number) => finite(a / divisor(b)),
  },
  "%": {
    integer: exact.remainderIntegers,
    decimal: exact.remainderDecimals,
    float: remainderFloats,
  },
  mod: {
    integer: modulo(exact.remainderIntegers, exact.addIntegers),
    decimal: modulo(exact.remainderDecimals, exact.addDecimals),
    float: modulo(remainderFloats, (a, b) => a + b),
  },
} satisfies Record<string, Record<NumericType, Scalar>>;

type Operator = keyof typeof operations;

/** The wider of the two types decides. Decimal operations take integers as they are. */
export function calculate(operator: Operator, given: Term[], scope: Scope, narrowest: FieldType = "integer"): Computed {
  const numbers = given.map((term) => coerce(term, "number", `"${operator}"`, scope));
  const terms = numbers.some((term) => term.type === "float") ? unify(numbers, scope) : numbers;
  const type = (terms.find((term) => term.type !== "integer")?.type ?? narrowest) as NumericType;
  const quotient = operator === "/" && type === "decimal" ? terms : undefined;
  const run = quotient ? exact.decimalDividers[scope.conventions.quotientDigits] : operations[operator][type];
  // Kettle takes the zeros from a product or quotient that is whole.
  const decimals: Decimals =
    operator === "*" || operator === "/"
      ? (needed, first, second) => needed && (operator === "*" ? first + second : first - second)
      : (_, first, second) => Math.max(first, second);
  return { ...keepingZeros(type, terms, run, decimals, scope), quotient };
}

/** How many decimals Java gives a result, from those that it needs and those that its operands have, and the last operand. */
type Decimals = (needed: number, first: number, second: number, last: number) => number;

/** As `eachRow`, but by the rule `decimalZeros: keep` a decimal has zeros at its end. */
function keepingZeros(type: NumericType, terms: Computed[], run: Scalar, decimals: Decimals, scope: Scope): Computed {
  if (type !== "decimal" || scope.conventions.decimalZeros !== "keep") return eachRow(type, terms, run);
  const apply = overColumns(type, run);
  return {
    type,
    evaluate(batch, reject) {
      const columns = terms.map((term) => term.evaluate(batch, reject));
      const result = asNumbers(apply(columns.map(argumentOf), batch.length, reject));
      const [first, second = first] = terms.map(({ scale }, at) => decimalsIn(columns[at], scale));
      const needed = decimalsIn(result);
      const last = asNumbers(columns.at(-1)!).values;
      return withDecimals(result, (row) => {
        const least = needed(row);
        return Math.max(least, decimals(least, first(row), second(row), last[row]));
      });
    },
  };
}

/** `+` and `-` are what people try first on text and dates, so these say what to write there. */
const additive = (operator: "+" | "-") => (terms: Term[], scope: Scope) => {
  const odd = mixesTypes(scope)
    ? undefined
    : terms.find((term) => !isNumeric(term.type) && term.written !== "null" && term.written !== "variable");
  if (odd && isTemporal(odd.type)) {
    const advice = "use date_add(date, 1, 'day') or date_diff(from, to, 'day')";
    throw new ExpressionError(`"${operator}" needs numbers. For dates, ${advice}`, odd.range);
  }
  if (odd?.type === "text" && operator === "+") {
    const advice = `Join text with &, or convert it, as in to_decimal(${odd.name})`;
    throw new ExpressionError(`"+" adds numbers, but ${odd.name} is text. ${advice}`, odd.range);
  }
  return calculate(operator, terms, scope);
};

const negations = {
  integer: (value: exact.Integer) => exact.subtractIntegers(0, value),
  decimal: exact.negateDecimal,
  float: (value: number) => 0 - value,
};

const rounders = { integer: exact.roundInteger, decimal: exact.roundDecimal, float: exact.roundFloat };
const roundings = ["half-away", "half-up", "half-even", "floor", "ceiling", "truncate"] as const;

function rounded(value: Term, rounding: exact.Rounding, scope: Scope, places = constantOf("integer", 0)): Computed {
  const type = value.type as NumericType;
  const bounded = (count: exact.Integer) =>
    Math.max(-exact.MOST_DECIMAL_DIGITS, Math.min(exact.MOST_DECIMAL_DIGITS, Number(count)));
  const fixed = typeof places.constant === "number" ? bounded(places.constant) : undefined;
  const scale = type === "decimal" && fixed !== undefined && fixed >= 0 ? fixed : undefined;
  if (value.quotient && scale !== undefined) {
    const divide = (a: exact.Exact, b: exact.Exact) => exact.divideDecimals(a, b, scale, rounding);
    return { ...eachRow(type, value.quotient, divide), scale };
  }
  const round = rounders[type];
  const run = (number: never, count: number) => round(number, bounded(count), rounding);
  return { ...keepingZeros(type, [value, places], run, (_needed, _own, _none, count) => count, scope), scale };
}

const rounder = (rounding: exact.Rounding) => ({
  takes: { number: "number", "decimals?": "integer" } as const,
  compile: ([value, places]: Term[], scope: Scope) => rounded(value, rounding, scope, places),
});

const MOST_EXACT_POWER = 64;

function power([base, exponent]: Term[], scope: Scope): Computed {
  const times = exponent.type === "integer" ? Number(exponent.constant ?? -1) : -1;
  if (base.type === "float" || times < 0 || times > MOST_EXACT_POWER) {
    const floats = [base, exponent].map((term) => convert(term, { type: "float" }, scope));
    return eachRow("float", floats, (a: number, b: number) => finite(a ** b));
  }
  return eachRow("decimal", [base], (value: exact.Exact) => {
    let product: exact.Decimal = 1;
    for (let done = 0; done < times; done++) product = exact.multiplyDecimals(product, value);
    return product;
  });
}

const ofFloat = (run: (value: number) => number) => ({
  takes: { number: "float" } as const,
  ...scalar("float", (value: number) => finite(run(value))),
});

const two = { a: "any", b: "any" } as const;
const twoNumbers = { a: "number", b: "number" } as const;

export default {
  "+": {
    written: "a + b",
    takes: two,
    help: "Adds numbers. It never joins text.",
    example: ["0.1 + 0.2", "0.3"],
    compile: additive("+"),
  },
  "-": { written: "a - b", takes: two, help: "Subtracts.", example: ["7 - 9", -2], compile: additive("-") },
  "*": {
    written: "a * b",
    takes: two,
    help: "Multiplies.",
    example: ["19.99 * 3", "59.97"],
    compile: (terms, scope) => calculate("*", terms, scope),
  },
  "/": {
    written: "a / b",
    takes: two,
    help: "Divides. Integers and decimals give a decimal of 38 digits at most; `round` it to those you need.",
    example: ["7 / 2", "3.5"],
    compile: (terms, scope) => calculate("/", terms, scope, "decimal"),
  },
  "%": {
    written: "a % b",
    takes: two,
    help: "What is left after dividing, with the sign of a.",
    example: ["-7 % 2", -1],
    compile: (terms, scope) => calculate("%", terms, scope),
  },
  "^": {
    written: "a ^ b",
    takes: twoNumbers,
    help: "The same as `power`.",
    example: ["2 ^ 10", "1024"],
    compile: power,
  },
  negative: {
    written: "-a",
    takes: { a: "number" },
    help: "The number with the other sign.",
    example: ["-(2 - 5)", 3],
    compile: ([term]) => eachRow(term.type, [term], negations[term.type as NumericType]),
  },
  power: {
    takes: twoNumbers,
    help: "a to the power of b. It is an exact decimal where a is no float and b is a small whole constant, and otherwise a float.",
    example: ["power(1.1, 2)", "1.21"],
    compile: power,
  },
  divide: {
    takes: twoNumbers,
    help: "Like `/`, but two integers give an integer, cut towards zero.",
    example: ["divide(-7, 2)", -3],
    knownAs: ["div", "quotient"],
    compile: (terms, scope) => calculate("/", terms, scope),
  },
  mod: {
    takes: twoNumbers,
    help: "What is left after dividing, with the sign of b, as in a spreadsheet.",
    example: ["mod(-7, 2)", 1],
    compile: (terms, scope) => calculate("mod", terms, scope),
  },
  abs: {
    takes: { number: "number" },
    help: "The number without its sign.",
    example: ["abs(-2.5)", "2.5"],
    compile([term], scope) {
      const type = term.type as NumericType;
      const size = (value: never) => (Number(value) < 0 ? negations[type](value) : value);
      return keepingZeros(type, [term], size, (_, own) => own, scope);
    },
  },
  sign: {
    takes: { number: "number" },
    help: "-1, 0 or 1.",
    example: ["sign(-2.5)", -1],
    ...scalar("integer", (value: exact.Exact) => Math.sign(Number(value)) + 0),
  },
  round: {
    takes: { number: "number", "decimals?": "integer", "rule?": "text" },
    help: "Rounded to some decimals, or with a negative count to tens, hundreds… Halves go away from zero, unless the rule is `half-up` (towards plus) or `half-even`.",
    example: ["round(1.005, 2)", "1.01"],
    compile: ([value, places, rule], scope) =>
      rounded(value, rule ? choose(rule, roundings) : "half-away", scope, places),
  },
  floor: { ...rounder("floor"), help: "Rounded down.", example: ["floor(-2.5)", "-3"], knownAs: ["int"] },
  ceiling: { ...rounder("ceiling"), help: "Rounded up.", example: ["ceiling(2.01, 1)", "2.1"], knownAs: ["ceil"] },
  truncate: {
    ...rounder("truncate"),
    help: "Cut towards zero.",
    example: ["truncate(-2.5)", "-2"],
    knownAs: ["trunc", "rounddown"],
  },
  sqrt: { ...ofFloat(Math.sqrt), help: "The square root.", example: ["sqrt(2.25)", 1.5] },
  exp: { ...ofFloat(Math.exp), help: "e to a power.", example: ["exp(0)", 1] },
  ln: { ...ofFloat(Math.log), help: "The natural logarithm.", example: ["ln(1)", 0], knownAs: ["log"] },
  log10: { ...ofFloat(Math.log10), help: "The logarithm to base 10.", example: ["log10(1000)", 3] },
  sin: { ...ofFloat(Math.sin), help: "The sine of an angle in radians.", example: ["sin(pi() / 2)", 1] },
  cos: { ...ofFloat(Math.cos), help: "The cosine of an angle in radians.", example: ["cos(0)", 1] },
  tan: { ...ofFloat(Math.tan), help: "The tangent of an angle in radians.", example: ["tan(0)", 0] },
  asin: { ...ofFloat(Math.asin), help: "The angle with this sine.", example: ["asin(0)", 0] },
  acos: { ...ofFloat(Math.acos), help: "The angle with this cosine.", example: ["acos(1)", 0] },
  atan: { ...ofFloat(Math.atan), help: "The angle with this tangent.", example: ["atan(1) * 4 = pi()", true] },
  atan2: {
    takes: { y: "float", x: "float" },
    help: "The angle of the point (x, y).",
    example: ["atan2(0, 5)", 0],
    ...scalar("float", Math.atan2),
  },
  pi: {
    takes: {},
    help: "The number π.",
    example: ["round(pi(), 4)", 3.1416],
    gives: "float",
    compile: () => constantOf("float", Math.PI),
  },
} satisfies Functions;
