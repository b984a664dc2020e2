import type { Field, FieldType } from "../../../../shared/fields.ts";
import { isTemporal } from "../../../../shared/fields.ts";
import type { Conventions } from "../../../../shared/flow.ts";
import { describeFailure } from "../../../../shared/run.ts";
import type { Column } from "../../../data/column.ts";
import { columnOf } from "../../../data/column.ts";
import type { Exact } from "../../../data/exact.ts";
import { addIntegers, NARROW_DIGITS } from "../../../data/exact.ts";
import { fromJson, toJson } from "../../../data/json.ts";
import { rowReader } from "../connections/results.ts";
import type { Dialect } from "../drivers/dialect.ts";

export const MINUTE = 60_000_000;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

/** A time that is so many microseconds later. */
export const later = (time: Exact, microseconds: number) => addIntegers(time as number, Math.round(microseconds));

/** Why a field cannot be a cursor, and what a query could do about that. */
export function whyNoCursor({ type, length = 0 }: Field, { looseTimes }: Dialect) {
  if (looseTimes && type === "decimal" && length > NARROW_DIGITS)
    return {
      why: "this database cannot put such long decimals in order",
      inQuery: "Cast it to an integer in the query",
    };
  if (isTemporal(type) || type === "integer" || type === "decimal" || (type === "text" && looseTimes)) return undefined;
  return {
    why: `it is of the type ${type}`,
    inQuery: "Choose a time or an exact number, or cast it to one in the query",
  };
}

/** The column that a cursor follows, in SQL and in rows. */
export class CursorColumn {
  readonly field: Field;
  readonly quoted: string;
  /** That of its values. Text is taken for instants. */
  readonly type: FieldType;
  readonly isTime: boolean;
  readonly #dialect: Dialect;
  readonly #read: ReturnType<typeof rowReader>;

  constructor(field: Field, dialect: Dialect, conventions: Conventions) {
    this.field = field;
    this.quoted = dialect.quote(field.name);
    this.type = field.type === "text" ? "instant" : field.type;
    this.isTime = isTemporal(this.type);
    this.#dialect = dialect;
    this.#read = rowReader([{ name: field.name, type: this.type }], conventions, dialect.looseTimes);
  }

  /** The values of the column as a query gave it. */
  valuesOf(column: Column): (row: number) => Exact | null {
    const { columns, failures } = this.#read({ columns: [column], statements: new Int32Array(column.length) });
    if (failures.length > 0) throw new Error(`The cursor needs a time or a number: ${describeFailure(failures[0][1])}`);
    return (row) => columns[0].get(row) as Exact | null;
  }

  /** A value that the user has typed. An instant with no offset is in UTC. */
  parse(text: string): Exact {
    const value = this.valuesOf(columnOf("text", [text.trim()]))(0);
    if (value === null) throw new Error("The cursor needs a value");
    return value;
  }

  spell(value: Exact): string {
    return String(toJson(value, this));
  }

  /** The reverse of `spell`, which may have been used while the column had another `type`. */
  unspell(text: string | undefined, type: FieldType): Exact | undefined {
    return text === undefined ? undefined : (fromJson(text, { type }) as Exact);
  }

  /** SQL that puts rows in the order of their values, apart from those that differ by no more than `blur`. */
  get order(): { sql: string; blur: number } {
    const { quoted } = this;
    if (!this.isTime || !this.#dialect.looseTimes) return { sql: quoted, blur: 0 };
    const milliseconds = `CASE typeof(${quoted}) WHEN 'text' THEN unixepoch(${quoted}, 'subsec') * 1000 ELSE ${quoted} END`;
    return { sql: milliseconds, blur: 2000 };
  }

  /** A condition that every row meets which is read with no value. */
  get withoutValue(): string {
    const { quoted } = this;
    const isZero = this.isTime && this.#dialect.isZeroTime?.(quoted);
    return `${quoted} IS NULL${isZero ? ` OR ${isZero}` : ""}`;
  }

  /** A condition that every value between these meets, they included. Others may meet it too. */
  between(least: Exact | undefined, most: Exact | undefined): string {
    const { type } = this;
    const quoted = this.#dialect.asCompared?.(this.quoted, type) ?? this.quoted;
    const range = (low?: string, high?: string) =>
      [low && `${quoted} >= ${low}`, high && `${quoted} <= ${high}`].filter(Boolean).join(" AND ") ||
      `${quoted} IS NOT NULL`;
    const literal = (value: Exact | undefined, as = type) =>
      value === undefined ? undefined : this.#dialect.literal(value, as);
    if (!this.isTime || !this.#dialect.looseTimes) return `(${range(literal(least), literal(most))})`;
    // Times are text in any spelling and with any offset, of which only the day is in order, or they are milliseconds.
    const day = (time: Exact | undefined, days: number) =>
      literal(time === undefined ? time : startOfDay(later(time, days * DAY)), "date");
    const milliseconds = (time: Exact | undefined, usual: string) =>
      time === undefined ? usual : String(Math.floor(Number(time) / 1000));
    const counted = range(milliseconds(least, "-9e18"), milliseconds(most, "9e18"));
    return `(${range(day(least, -1) ?? "''", day(most, 2))} OR ${counted})`;
  }
}

export const startOfDay = (time: Exact) =>
  later(time, -Number(((BigInt(time) % BigInt(DAY)) + BigInt(DAY)) % BigInt(DAY)));
