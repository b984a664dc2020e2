import type { Field, FieldType, Spelling } from "../../../shared/fields.ts";
import { isNumeric, isTemporal } from "../../../shared/fields.ts";
import { valueConverter } from "../../data/convert.ts";
import { checkedInteger, scaleOf, toDecimal, toInteger } from "../../data/exact.ts";
import { halfCharacterFailure } from "../../data/half-characters.ts";
import { hasFraction, misspelt } from "../../data/masks/reading.ts";
import { isNonFinite } from "../../data/non-finite.ts";
import type { SpellingConventions } from "../../data/spelling.ts";
import type { Time, Zone } from "../../data/time.ts";
import type { Value } from "../../data/value.ts";
import { zoneOf } from "../../data/zone.ts";
import { ValueError } from "../../base/errors.ts";
import { dateClassIn, ScriptDate } from "./dates.ts";
import { LongNumber, ScriptDecimal, sharedLongNumbers, stringify } from "./decimal.ts";
import type { ScriptDialect } from "./language.ts";

/** The method by which an object that stands for a value, such as a Calendar, gives that value. */
export const standsFor = Symbol("standsFor");

/** `type` is that of the field which is to hold it, if one is. */
export function plain(given: unknown, type?: FieldType): unknown {
  if (typeof given !== "object" || given === null) return given;
  return standsFor in given ? (given[standsFor] as (type?: FieldType) => unknown)(type) : given;
}

const MOST_REMEMBERED = 500;

/** 0.1 * 3 is meant as 0.3: a float's last bits are dropped where that leaves a much shorter decimal. */
function withoutNoise(value: number): number {
  if (scaleOf(value) >= 0 || !Number.isFinite(value)) return value;
  const short = Number(value.toPrecision(13));
  return Math.abs(short - value) <= Math.abs(value) * 5e-16 && !Number.isInteger(value) ? short : value;
}

/** Takes values into a script and out of it, by its dialect and its flow's conventions. */
export class ScriptValues {
  readonly conventions: SpellingConventions;
  readonly dialect: ScriptDialect;
  readonly zone: Zone;
  readonly Date: typeof ScriptDate;
  readonly #converters = new Map<string, (value: Value) => Value>();
  readonly #longNumber: (value: string) => LongNumber;

  /** With `looksUp`, the script may search collections, which compare objects by identity. */
  constructor(conventions: SpellingConventions, dialect: ScriptDialect, looksUp = false) {
    this.#longNumber = looksUp ? sharedLongNumbers() : (value) => new LongNumber(value, 0, value);
    this.conventions = conventions;
    this.dialect = dialect;
    this.zone = zoneOf(conventions.zone);
    this.Date = dateClassIn(
      this.zone,
      (instant, mask) =>
        String(this.convert(instant, "instant", "text", { ...dialect.givenDates, ...(mask && { mask }) })),
      dialect.dateMethods,
    );
  }

  dateAt(instant: Time): ScriptDate {
    const date = new this.Date(0);
    date.instant = instant;
    if (this.dialect.givenDates) date.markAsGiven();
    return date;
  }

  dateOnWall(wall: Time): ScriptDate {
    return this.dateAt(this.zone.toInstant(wall));
  }

  instantOf(given: unknown): Time {
    const date = plain(given);
    if (date instanceof ScriptDate) return date.instant;
    if (typeof date === "number") return new ScriptDate(date).instant;
    throw new TypeError(`${typeof date === "string" ? `"${date}"` : String(date)} is not a date`);
  }

  wallOf(date: unknown): Time {
    return this.zone.toWall(this.instantOf(date));
  }

  toScript(value: Value, type: FieldType): unknown {
    if (value === null) return null;
    if (type !== "text" && isNonFinite(value)) return Number(value);
    if (isTemporal(type)) return type === "instant" ? this.dateAt(value as Time) : this.dateOnWall(value as Time);
    if (type === "binary") return Buffer.from(value as Uint8Array);
    return type === "decimal" && typeof value === "string" ? this.#longNumber(value) : value;
  }

  /** Converts by a spelling that a script gave. Each is compiled once. */
  convert(value: Value, from: FieldType, to: FieldType, spelling: Spelling = {}): Value {
    const { mask, decimalSymbol, groupingSymbol, currencySymbol, locale, zone, lenient } = spelling;
    const key = `${from}${to}${mask}\0${decimalSymbol}${groupingSymbol}${currencySymbol}${locale}${zone}${lenient}`;
    let convert = this.#converters.get(key);
    if (!convert) {
      if (this.#converters.size >= MOST_REMEMBERED) this.#converters.clear();
      convert = valueConverter({ name: "", type: from }, { ...spelling, name: "", type: to }, this.conventions);
      this.#converters.set(key, convert);
    }
    return convert(value);
  }

  #fromNumber(given: number, { name, type }: Field): Value {
    const fail = (fault: { reason: string; code: string }, detail?: string) =>
      new ValueError({ ...fault, field: name, value: String(given), detail });
    if (Number.isNaN(given) && type !== "decimal" && this.dialect.storedNaN === "keep")
      return type === "integer" ? 0 : "NaN";
    if (Number.isNaN(given) || (type !== "float" && !Number.isFinite(given))) throw fail(misspelt[type as "float"]);
    if (type === "float") return given;
    if (Math.abs(given) > Number.MAX_SAFE_INTEGER) {
      throw fail(
        { reason: "may have lost digits in the script", code: "TOO_PRECISE" },
        "calculate with BigInt() or decimal()",
      );
    }
    if (type === "integer" && this.dialect.storedFractions === "cut") return toInteger(given);
    const meant = withoutNoise(given);
    if (type === "decimal") return toDecimal(meant);
    if (Number.isInteger(meant)) return meant + 0;
    throw fail(hasFraction, "round it in the script");
  }

  /** Makes a value of a field's type from whatever a script has. Throws `ValueError`. */
  receiver(field: Field): (given: unknown) => Value {
    const { name, type } = field;
    const converters: Partial<Record<FieldType, (value: Value) => Value>> = {};
    const from = (source: FieldType, value: Value) =>
      (converters[source] ??= valueConverter({ name, type: source }, field, this.conventions))(value);
    const whole = (text: string) => {
      if (text.isWellFormed()) return text;
      throw new ValueError(halfCharacterFailure(name, text, "cut text with Array.from(), or use toWellFormed()"));
    };
    return (wrapped) => {
      const given = plain(wrapped, type);
      if (given === null || given === undefined) return null;
      if (typeof given === "string") return from("text", whole(given));
      if (typeof given === "number" && isNumeric(type)) return this.#fromNumber(given, field);
      if (given instanceof ScriptDate && type === "text" && this.dialect.givenDates) return String(given);
      if (given instanceof ScriptDate)
        return type === "text" && !field.mask ? from("datetime", this.wallOf(given)) : from("instant", given.instant);
      if (ArrayBuffer.isView(given)) return from("binary", Buffer.from(given as Uint8Array));
      if (type === "text") return whole(textOf(given, this.dialect));
      if (typeof given === "number") return from("float", this.#fromNumber(given, { name, type: "float" }));
      if (typeof given === "boolean") return from("boolean", given);
      if (typeof given === "bigint")
        return type === "decimal" ? toDecimal(given) : from("integer", checkedInteger(given));
      return given instanceof ScriptDecimal ? from("decimal", given.value) : from("text", textOf(given, this.dialect));
    };
  }
}

/** A plain object would be `[object Object]`, so it becomes JSON. */
function textOf(given: unknown, dialect: ScriptDialect): string {
  if (typeof given === "number") return dialect.numberText(given);
  const text = String(given);
  return typeof given === "object" && text.includes("[object Object]") ? stringify(given) : text;
}
