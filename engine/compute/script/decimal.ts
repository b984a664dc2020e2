import { defaultConventions } from "../../../shared/flow.ts";
import type { Decimal, Rounding } from "../../data/exact.ts";
import {
  addDecimals,
  compareExact,
  decimalToText,
  divideDecimals,
  multiplyDecimals,
  negateDecimal,
  remainderDecimals,
  roundDecimal,
  subtractDecimals,
  toDecimal,
  toInteger,
} from "../../data/exact.ts";
import { valueConverter } from "../../data/convert.ts";
import { toJson } from "../../data/json.ts";

/** In the order of the numbers that Java's BigDecimal has for them. */
export const javaRoundings: Record<string, Rounding> = {
  UP: "away",
  DOWN: "truncate",
  CEILING: "ceiling",
  FLOOR: "floor",
  HALF_UP: "half-away",
  HALF_DOWN: "half-truncate",
  HALF_EVEN: "half-even",
};

const roundingOf = (given?: Rounding | number) =>
  typeof given === "number" ? Object.values(javaRoundings)[given] : given;

const readDecimal = valueConverter({ name: "", type: "text" }, { name: "", type: "decimal" }, defaultConventions);

function decimalOf(given: unknown): Decimal {
  if (given instanceof ScriptDecimal) return given.value;
  if (typeof given === "number" || typeof given === "bigint") return toDecimal(given);
  return (readDecimal(String(given)) as Decimal | null) ?? toDecimal(NaN);
}

/** An exact decimal with the methods of Java's BigDecimal. It refuses to become a number that would lose digits. */
export class ScriptDecimal {
  readonly value: Decimal;
  readonly #places: number;

  /** Reading a value again is much of the cost of a long one, so a `Decimal` may come as `exact`. */
  constructor(given: unknown, places = 0, exact?: Decimal) {
    this.value = exact ?? decimalOf(given);
    this.#places = places;
  }

  add(other: unknown): ScriptDecimal {
    return new ScriptDecimal(addDecimals(this.value, decimalOf(other)));
  }

  subtract(other: unknown): ScriptDecimal {
    return new ScriptDecimal(subtractDecimals(this.value, decimalOf(other)));
  }

  multiply(other: unknown): ScriptDecimal {
    return new ScriptDecimal(multiplyDecimals(this.value, decimalOf(other)));
  }

  divide(other: unknown, places?: number, rounding?: Rounding | number): ScriptDecimal {
    return new ScriptDecimal(divideDecimals(this.value, decimalOf(other), places, roundingOf(rounding)), places);
  }

  remainder(other: unknown): ScriptDecimal {
    return new ScriptDecimal(remainderDecimals(this.value, decimalOf(other)));
  }

  setScale(places = 0, rounding?: Rounding | number): ScriptDecimal {
    return new ScriptDecimal(roundDecimal(this.value, places, roundingOf(rounding)), places);
  }

  negate(): ScriptDecimal {
    return new ScriptDecimal(negateDecimal(this.value));
  }

  abs(): ScriptDecimal {
    return this.compareTo(0) < 0 ? this.negate() : this;
  }

  compareTo(other: unknown): number {
    return compareExact(this.value, decimalOf(other));
  }

  equals(other: unknown): boolean {
    return other !== null && this.compareTo(other) === 0;
  }

  doubleValue(): number {
    return Number(this.value);
  }

  longValue(): number | bigint {
    return toInteger(this.value);
  }

  intValue(): number | bigint {
    return this.longValue();
  }

  toFixed(places = 0): string {
    return this.setScale(places).toString();
  }

  toString(): string {
    return toJson(this.value, { type: "decimal", scale: this.#places }) as string;
  }

  toPlainString(): string {
    return this.toString();
  }

  toJSON(): string {
    return this.toString();
  }

  valueOf(): number {
    const nearest = Number(this.value);
    if (typeof this.value === "number" || decimalToText(nearest) === this.value) return nearest;
    const advice = "use .add(), .multiply() or .compareTo(), String() for its text, or .doubleValue() to round it";
    throw new RangeError(`${this.value} has more digits than a JavaScript number holds: ${advice}`);
  }
}

/** A field's value or a result, with more digits than a number holds. It answers as the shorter ones, which are numbers, do. */
export class LongNumber extends ScriptDecimal {
  toPrecision(digits?: number): string {
    return this.doubleValue().toPrecision(digits);
  }

  toExponential(digits?: number): string {
    return this.doubleValue().toExponential(digits);
  }

  override toLocaleString(...how: Parameters<number["toLocaleString"]>): string {
    return this.doubleValue().toLocaleString(...how);
  }

  override toJSON(): string {
    return numberMark + this.toString();
  }
}

/** Starts the text of a long number while `stringify` runs, which then takes its quotes off. */
let numberMark = "";
const MARK = `number${Math.random().toString(36).slice(2)}`;
const MARKED = new RegExp(`"${MARK}([-.\\d]+)"|${MARK}`, "g");

/** As `JSON.stringify`, but a long number is written as a number, with all its digits. */
export function stringify(...given: Parameters<typeof JSON.stringify>): string {
  const before = numberMark;
  numberMark = MARK;
  try {
    return JSON.stringify(...given)?.replace(MARKED, "$1");
  } finally {
    numberMark = before;
  }
}

/** Gives one object for each value for as long as a script holds it, so that a `Set` or a `Map` finds the value again. */
export function sharedLongNumbers(): (value: string) => LongNumber {
  const known = new Map<string, WeakRef<LongNumber>>();
  const dropped = new FinalizationRegistry<string>((value) => known.get(value)?.deref() ?? known.delete(value));
  return (value) => {
    let number = known.get(value)?.deref();
    if (!number) {
      number = new LongNumber(value, 0, value);
      known.set(value, new WeakRef(number));
      dropped.register(number, value);
    }
    return number;
  };
}
