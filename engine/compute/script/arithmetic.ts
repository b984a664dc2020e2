import type { Decimal, Exact, Rounding } from "../../data/exact.ts";
import {
  addDecimals,
  compareExact,
  divideDecimals,
  multiplyDecimals,
  remainderDecimals,
  roundDecimal,
  scaleOf,
  subtractDecimals,
} from "../../data/exact.ts";
import { LongNumber, ScriptDecimal, stringify } from "./decimal.ts";
import type { ScriptDialect } from "./language.ts";

/** Which numbers a script calculates with exactly. With `integers`, a fraction is a float. */
export type Exactness = "integers" | "decimals";

/** Without a limit, interest that is compounded in a loop would run out of digits. */
const MOST_PLACES = 100;
const HIGHEST_POWER = 1000;

/**
 * A result with more digits than a number holds. It takes the place of a number, and converts to the nearest float on
 * demand.
 */
class WideResult extends LongNumber {
  override valueOf(): number {
    return this.doubleValue();
  }
}

function resultOf(value: Decimal): number | WideResult {
  if (typeof value === "number") return value;
  return !value.includes(".") && Number.isSafeInteger(Number(value)) ? Number(value) : new WideResult(value, 0, value);
}

/** Undefined for a float of more than 15 digits, and for what is no number. */
function exactOf(given: unknown): Exact | undefined {
  if (typeof given === "number") return Number.isSafeInteger(given) || scaleOf(given) >= 0 ? given : undefined;
  return typeof given === "bigint" ? given : given instanceof ScriptDecimal ? given.value : undefined;
}

function product(a: Exact, b: Exact): Decimal {
  const all = multiplyDecimals(a, b);
  return typeof all === "string" && all.length > MOST_PLACES ? roundDecimal(all, MOST_PLACES) : all;
}

function power(base: Exact, exponent: Exact): Decimal | undefined {
  if (typeof exponent !== "number" || !Number.isInteger(exponent) || exponent < 0 || exponent > HIGHEST_POWER)
    return undefined;
  if (exponent === 0) return 1;
  const root = power(base, exponent >> 1)!;
  return product(product(root, root), exponent % 2 ? base : 1);
}

/** Operands are typed as numbers for JavaScript's own operators, but a script may give anything. */
type Operator<Result = unknown> = (a: number, b: number) => Result;

const isDecimal = (given: unknown): boolean => typeof given === "object" && given instanceof ScriptDecimal;

function comparison(native: Operator<boolean>): Operator<boolean> {
  return (a, b) => {
    if (!isDecimal(a) && !isDecimal(b)) return native(a, b);
    const left = exactOf(a);
    const right = exactOf(b);
    return left === undefined || right === undefined ? native(a, b) : native(compareExact(left, right), 0);
  };
}

const rounder = (native: (given: number) => number, rounding: Rounding) => (given: unknown) =>
  given instanceof ScriptDecimal ? resultOf(roundDecimal(given.value, 0, rounding)) : native(given as number);

const less = comparison((a, b) => a < b);
const greater = comparison((a, b) => a > b);

const chooser =
  (native: (...given: number[]) => number, beats: Operator<boolean>) =>
  (...given: number[]) =>
    given.some(isDecimal) ? given.reduce((best, each) => (beats(each, best) ? each : best)) : native(...given);

/**
 * What stands for the operators and `Math` functions of a script, by their spelling. Where an operand is not exact, each
 * does what JavaScript does.
 */
export function exactArithmetic(exactness: Exactness, { endlessQuotients }: ScriptDialect) {
  const decimals = exactness === "decimals";
  function operator(native: Operator<number>, exact: (a: Exact, b: Exact) => Decimal | undefined): Operator {
    return (a, b) => {
      if (typeof a === "number" && typeof b === "number") {
        const near = native(a, b);
        const whole = Number.isInteger(a) && Number.isInteger(b);
        if (!Number.isFinite(near) || (whole && Number.isSafeInteger(near))) return near;
        if (!decimals && !(whole && Number.isInteger(near))) return near;
      } else if (typeof a === "bigint" && typeof b === "bigint") return native(a, b);
      const left = exactOf(a);
      const right = left === undefined ? undefined : exactOf(b);
      const value = right === undefined ? undefined : exact(left!, right);
      return value === undefined ? native(a, b) : resultOf(value);
    };
  }
  const sum = operator((a, b) => a + b, addDecimals);
  const difference = operator((a, b) => a - b, subtractDecimals);
  const quotient = (a: Exact, b: Exact) => {
    const value = divideDecimals(a, b);
    const isFloat = endlessQuotients === "float" && typeof a === "number" && typeof b === "number";
    return isFloat && typeof value === "string" ? undefined : value;
  };
  const joinable = (given: unknown) => (isDecimal(given) ? String(given) : (given as string));
  const operators: Record<string, Operator> = {
    "+": (a, b) => (typeof a === "string" || typeof b === "string" ? joinable(a) + joinable(b) : sum(a, b)),
    "-": difference,
    "*": operator((a, b) => a * b, product),
    "/": operator((a, b) => a / b, quotient),
    "%": operator((a, b) => a % b, remainderDecimals),
    "**": operator((a, b) => a ** b, power),
    "++": (a) => sum(exactOf(a) === undefined ? Number(a) : a, typeof a === "bigint" ? (1n as never) : 1),
    "--": (a) => difference(a, typeof a === "bigint" ? (1n as never) : 1),
  };
  const negate = (given: number) => (isDecimal(given) ? difference(0, given) : -given);
  return {
    ...operators,
    "<": less,
    ">": greater,
    "<=": comparison((a, b) => a <= b),
    ">=": comparison((a, b) => a >= b),
    // oxlint-disable-next-line eqeqeq
    "==": comparison((a, b) => a == b),
    // oxlint-disable-next-line eqeqeq
    "!=": comparison((a, b) => a != b),
    "===": comparison((a, b) => a === b),
    "!==": comparison((a, b) => a !== b),
    negate,
    abs: (given: number) => (!isDecimal(given) ? Math.abs(given) : less(given, 0) ? negate(given) : given),
    round: rounder(Math.round, "half-up"),
    floor: rounder(Math.floor, "floor"),
    ceil: rounder(Math.ceil, "ceiling"),
    trunc: rounder(Math.trunc, "truncate"),
    min: chooser(Math.min, less),
    max: chooser(Math.max, greater),
    pow: operators["**"],
    stringify,
    typeof: (given: unknown) => (given instanceof LongNumber ? "number" : typeof given),
    isFinite: (given: unknown) => given instanceof LongNumber || Number.isFinite(given),
    isInteger: (given: unknown) =>
      given instanceof LongNumber ? !String(given).includes(".") : Number.isInteger(given),
    /** For `name++`, which gives the value from before. */
    first: (before: unknown) => before,
    /** For `owner[key] += value`, whose owner and key are worked out once. */
    update: (spelling: string, givesOld: boolean, owner: Record<string, number>, key: string) => {
      const old = owner[key];
      return (value: number) => {
        const result = (owner[key] = operators[spelling](old, value) as number);
        return givesOld ? old : result;
      };
    },
  };
}
