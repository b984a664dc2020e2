import type { Field, FieldType, Spelling } from "../../../shared/fields.ts";
import { roundFloat } from "../../data/exact.ts";
import { javaDouble } from "../../data/java-text.ts";
import { addTime, daysInMonth, partsOf } from "../../data/time.ts";
import { initCap, padLeft, padRight } from "../../compute/expression/text.ts";
import { optionalText } from "../../compute/script/optional-text.ts";
import { ScriptDecimal } from "../../compute/script/decimal.ts";
import { addToDate, formatDate, parseDate, truncateDate } from "../../compute/script/functions/dates.ts";
import { formatNumber, parseNumber } from "../../compute/script/functions/numbers.ts";
import { paddedMask } from "../conversion/preset.ts";
import { describeField } from "./row-meta.ts";
import { JavaString } from "./java-strings.ts";
import type { ScriptValues } from "../../compute/script/values.ts";
import { plain, standsFor } from "../../compute/script/values.ts";

const LONGEST_PADDED = 100_000;

function typeOf(value: unknown, before: FieldType): FieldType {
  if (typeof value === "number") return before === "integer" && Number.isInteger(value) ? before : "float";
  if (typeof value === "string") return "text";
  if (typeof value === "boolean") return "boolean";
  if (typeof value === "bigint") return "integer";
  return value instanceof Date ? "datetime" : value instanceof ScriptDecimal ? "decimal" : before;
}

/** A field as Kettle 2 gave it to scripts. Its methods change it in place and return it, so that they can be chained. */
export class FieldValue {
  changed = false;
  readonly values: ScriptValues;
  field: Field;
  value: unknown;

  constructor(values: ScriptValues, field: Field, value: unknown) {
    this.values = values;
    this.field = field;
    this.value = value;
  }

  /** Stored in a field, it is spelt as by `toString`, and a null is the number 0. */
  [standsFor](type?: FieldType): unknown {
    if (type === "text") return this.toString();
    return type === "integer" || type === "float" ? (this.value ?? 0) : this.value;
  }

  setValue(given: unknown): this {
    this.value = plain(given) ?? null;
    const type = typeOf(this.value, this.field.type);
    if (type !== this.field.type) this.field = { name: this.field.name, type };
    this.changed = true;
    return this;
  }

  setNull(isNull = true): this {
    return isNull ? this.setValue(null) : this;
  }

  Clone(): FieldValue {
    return new FieldValue(this.values, this.field, this.value);
  }

  isNull(): boolean {
    return this.value === null;
  }

  isEmpty(): boolean {
    return (this.value ?? "") === "";
  }

  getString(): JavaString | null {
    return this.value === null ? null : new JavaString(this.text());
  }

  getNumber(): number {
    const number = this.value instanceof ScriptDecimal ? this.value.doubleValue() : Number(this.value);
    if (Number.isNaN(number)) throw new Error(`${this.field.name} "${this.text()}" is not a number`);
    return number;
  }

  getInteger(): number | bigint {
    return typeof this.value === "bigint" ? this.value : Math.round(this.getNumber()) + 0;
  }

  getBigNumber(): ScriptDecimal | null {
    return this.value === null ? null : new ScriptDecimal(this.value);
  }

  getBoolean(): boolean {
    return typeof this.value === "string" ? /^(y|yes|true|1)$/i.test(this.value) : this.getNumber() !== 0;
  }

  getDate(): Date | null {
    if (typeof this.value === "string") return parseDate(this.values, this.value, { mask: "yyyy/MM/dd HH:mm:ss.SSS" });
    return this.value === null ? null : this.values.dateAt(this.values.instantOf(this.value));
  }

  getBytes(): Buffer | null {
    if (this.value === null) return null;
    return ArrayBuffer.isView(this.value) ? Buffer.from(this.value as Uint8Array) : Buffer.from(this.text());
  }

  getStringLength(): number {
    return this.text().length;
  }

  setLength(length: number, scale = this.field.scale): void {
    this.field = { ...this.field, length: length < 0 ? undefined : length, scale };
  }

  setPrecision(scale: number): void {
    this.field = { ...this.field, scale: scale < 0 ? undefined : scale };
  }

  compare(other: unknown): number {
    const [mine, theirs] = [this.value, plain(other)].map((value) => (value as Date | null)?.valueOf() ?? null);
    return mine === theirs ? 0 : mine === null || (theirs !== null && mine < theirs) ? -1 : 1;
  }

  equals(other: unknown): boolean {
    return this.compare(other) === 0;
  }

  isEqualTo(other: unknown): boolean {
    return this.equals(other);
  }

  nvl(otherwise: unknown): this {
    return this.value === null ? this.setValue(otherwise) : this;
  }

  valueOf(): unknown {
    return typeof this.value === "string" || (this.value === null && this.field.type === "text")
      ? this.toString()
      : this.value;
  }

  /** So `+` always joins text. */
  [Symbol.toPrimitive](hint: string): unknown {
    return hint === "number" ? (this.valueOf()?.valueOf() ?? null) : this.toString();
  }

  /** A value that is used without `getString()` is padded to its field's length, and a number has a space for its sign. */
  toString(): string {
    const { value, field, values } = this;
    const length = (field.length ?? 0) <= LONGEST_PADDED ? (field.length ?? 0) : 0;
    if (value === null) return field.type === "text" ? padRight("", length) : "";
    if (typeof value === "string") return padRight(value, length);
    if (field.type !== "integer" && field.type !== "float") return this.text();
    const plainMask = field.type === "integer" ? " 0;-0" : " 0.0########;-0.0########";
    return formatNumber(values, value, { mask: length > 0 ? paddedMask(field) : plainMask });
  }

  text(): string {
    const { values, value, field } = this;
    if (value === null || typeof value === "string") return value ?? "";
    if (value instanceof Date) return formatDate(values, value, { mask: "yyyy/MM/dd HH:mm:ss.SSS" });
    if (typeof value === "boolean") return value ? "Y" : "N";
    return field.type === "float" ? javaDouble(Number(value)) : String(value as number);
  }
}

function spelt(given: unknown[]): Spelling {
  const [mask, decimalSymbol, groupingSymbol, currencySymbol] = given.map(optionalText);
  return { mask, decimalSymbol, groupingSymbol, currencySymbol };
}

type Change = (held: FieldValue, ...given: never[]) => unknown;

const ofText =
  (change: (text: string, ...given: never[]) => unknown): Change =>
  (held, ...given) =>
    change(held.text(), ...given);
const ofNumber =
  (change: (number: number, other: number) => number): Change =>
  (held, other: unknown) =>
    change(held.getNumber(), Number(other ?? 0));

function dayOfMonth({ values, value }: FieldValue, last: boolean): Date {
  const { year, month, day } = partsOf(values.wallOf(value));
  return values.dateOnWall(addTime(values.wallOf(value), (last ? daysInMonth(year, month) : 1) - day, "day"));
}

/** What each method makes of a value that is not null. */
const changes: Record<string, Change> = {
  upper: ofText((text) => text.toUpperCase()),
  lower: ofText((text) => text.toLowerCase()),
  initcap: ofText(initCap),
  trim: ofText((text) => text.trim()),
  ltrim: ofText((text) => text.trimStart()),
  rtrim: ofText((text) => text.trimEnd()),
  length: ofText((text) => text.length),
  substr: ofText((text, from: number, to: number = -1) => text.slice(from, to < 0 ? undefined : to)),
  leftstr: ofText((text, length: number) => text.slice(0, Math.max(0, length))),
  rightstr: ofText((text, length: number) => text.slice(Math.max(0, text.length - length))),
  lpad: ofText((text, length: number, filler: string = " ") => padLeft(text, length, String(filler))),
  rpad: ofText((text, length: number, filler: string = " ") => padRight(text, length, String(filler))),
  concat: ofText((text, more: unknown) => text + (optionalText(plain(more)) ?? "")),
  replace: ofText((text, part: unknown, by: unknown) => text.replaceAll(String(part), () => String(by))),
  startsWith: ofText((text, start: unknown) => text.startsWith(String(plain(start)))),
  bool_not: (held) => !held.getBoolean(),
  bool_and: (held, other: FieldValue) => held.getBoolean() && other.getBoolean(),
  bool_or: (held, other: FieldValue) => held.getBoolean() || other.getBoolean(),
  equal: (held, other: unknown) => held.compare(other) === 0,
  different: (held, other: unknown) => held.compare(other) !== 0,
  greater: (held, other: unknown) => held.compare(other) > 0,
  greater_equal: (held, other: unknown) => held.compare(other) >= 0,
  smaller: (held, other: unknown) => held.compare(other) < 0,
  smaller_equal: (held, other: unknown) => held.compare(other) <= 0,
  dat2num: ({ values, value }) => Math.floor(Number(values.instantOf(value)) / 1000),
  num2dat: (held) => held.values.dateAt(held.values.instantOf(held.getNumber())),
  plus: (held, other: unknown) =>
    typeof held.value === "string" ? held.value + String(other) : held.getNumber() + Number(other),
  minus: ofNumber((a, b) => a - b),
  multiply: ofNumber((a, b) => a * b),
  divide: (held, other: unknown) =>
    (held.field.type === "integer" ? Math.trunc : Number)(held.getNumber() / Number(other)),
  mod: ofNumber((a, b) => a % b),
  power: ofNumber(Math.pow),
  round: ofNumber((number, places) => roundFloat(number, places, "half-even")),
  ...Object.fromEntries(
    (
      [
        "abs",
        "ceil",
        "floor",
        "sqrt",
        "sign",
        "exp",
        "log",
        "sin",
        "cos",
        "tan",
        "asin",
        "acos",
        "atan",
        "atan2",
      ] as const
    ).map((name) => [name, ofNumber(Math[name])]),
  ),
  trunc: (held, level?: number) =>
    held.value instanceof Date
      ? truncateDate(held.values, held.value, level ?? 3)
      : roundFloat(held.getNumber(), level ?? 0, "truncate"),
  str2num: ({ values, value }, ...given) => parseNumber(values, value, spelt(given)),
  num2str: ({ values, value }, ...given) => formatNumber(values, value, spelt(given)),
  str2dat: ({ values, value }, mask: unknown) => parseDate(values, value, { mask: optionalText(mask) }),
  dat2str: ({ values, value }, mask: unknown) => formatDate(values, value, { mask: optionalText(mask) }),
  add_days: ({ values, value }, days: number) => addToDate(values, value, days, "day"),
  add_months: ({ values, value }, months: number) => addToDate(values, value, months, "month"),
  first_day: (held) => dayOfMonth(held, false),
  last_day: (held) => dayOfMonth(held, true),
};

for (const [name, change] of Object.entries(changes)) {
  Reflect.set(FieldValue.prototype, name, function (this: FieldValue, ...given: never[]) {
    return this.value === null ? this : this.setValue(change(this, ...given));
  });
}

/** The names that Kettle 2's scripts had for reading and setting a value. */
const earlyMethods: Record<string, (held: FieldValue, given: unknown) => unknown> = {
  getInt: (held) => held.getInteger(),
  getBool: (held) => held.getBoolean(),
  setString: (held, given) => held.setValue(optionalText(plain(given))),
  setNumber(held, given) {
    held.field = { ...held.field, type: "float" };
    return held.setValue(given === null ? null : Number(given));
  },
  setInt(held, given) {
    held.field = { ...held.field, type: "integer" };
    return held.setValue(given === null ? null : Math.trunc(Number(given)));
  },
  setBool: (held, given) => held.setValue(Boolean(plain(given))),
  setDate: (held, given) => held.setValue(given),
};

for (const [name, method] of Object.entries(earlyMethods)) {
  Reflect.set(FieldValue.prototype, name, function (this: FieldValue, given: unknown) {
    return method(this, given);
  });
}

for (const name of Object.keys(describeField({ name: "", type: "text" })) as (keyof ReturnType<
  typeof describeField
>)[]) {
  Reflect.set(FieldValue.prototype, name, function (this: FieldValue) {
    return describeField(this.field)[name]();
  });
}
