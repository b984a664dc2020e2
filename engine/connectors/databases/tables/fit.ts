import type { Field, FieldType } from "../../../../shared/fields.ts";
import { isNumeric, isTemporal } from "../../../../shared/fields.ts";
import type { Conventions } from "../../../../shared/flow.ts";
import { defaultConventions } from "../../../../shared/flow.ts";
import type { Column } from "../../../data/column.ts";
import { asNumbers, asText } from "../../../data/column.ts";
import { converter } from "../../../data/convert.ts";
import type { Exact } from "../../../data/exact.ts";
import {
  compareExact,
  decimalFromText,
  decimalToText,
  NARROW_LIMIT,
  powersOfTen,
  roundDecimal,
} from "../../../data/exact.ts";
import { NumberColumn } from "../../../data/number-column.ts";
import { TextColumn } from "../../../data/text-column.ts";
import type { Time } from "../../../data/time.ts";
import { clockOf, DAY } from "../../../data/time.ts";
import type { Reject } from "../../../data/value.ts";
import type { TableColumn } from "../connections/catalog.ts";
import { plainText } from "../drivers/standard.ts";
import { spellTimes } from "../../formats/text/load-text.ts";

export const TOO_LONG = "TOO_LONG";
export const TOO_PRECISE = "TOO_PRECISE";

export interface FitOptions {
  conventions: Conventions;
  /** Decimals and parts of a time that the column has no room for are dropped, in place of failing the row. */
  round: boolean;
}

export type Stage = (column: Column, reject: Reject) => Column;

/** The type that a field's values have once they are in a column. */
export function storedType({ type }: Field, column: TableColumn): FieldType {
  if (column.untyped) return type;
  if (column.milliseconds) return "integer";
  // MySQL's boolean is a small integer, and may be used as one.
  return column.type === "boolean" && column.range && isNumeric(type) ? "integer" : column.type;
}

const inTurn =
  (...stages: Stage[]): Stage =>
  (given, reject) =>
    stages.reduce((column, stage) => stage(column, reject), given);

/** What databases read as times, besides ISO 8601. The year comes first, so none can be misread. */
const timeSpellings = ["yyyy-M-d", "yyyy/M/d"]
  .flatMap((day) => [day, `${day} H:m`, `${day} H:m:s`, `${day} H:m:s.SSS`])
  .concat("yyyyMMdd", "yyyyMMddHHmmss")
  .map((mask) => ({ mask }));

const asSqlTimes: Stage = (column) => TextColumn.fromStrings(spellTimes(asNumbers(column), ""));

/** Changes the type of a field's values as a database would read them: plainly, or else by the field's own mask. */
export function conversion(field: Field, from: FieldType, to: FieldType, conventions: Conventions): Stage {
  if (from === to) return (column) => column;
  const { name } = field;
  const loose = conventions.databaseCasts === "loose";
  if (isNumeric(from) && (to === "boolean" || (loose && (isTemporal(to) || to === "binary")))) {
    const plain = { name, type: from };
    return inTurn(conversion(plain, from, "text", conventions), conversion(plain, "text", to, conventions));
  }
  if (loose && isTemporal(from) && to === "text") {
    return inTurn(conversion(field, from, from === "date" ? from : "datetime", conventions), asSqlTimes);
  }
  const kind = (type: FieldType) => (isTemporal(type) ? "time" : type === "binary" ? type : "number");
  if (from !== "text" && to !== "text" && kind(from) !== kind(to)) {
    throw new Error(`The ${from} field ${name} does not suit a column of type ${to}. Convert it first`);
  }
  const others = [...(field.mask ? [field] : []), ...(isTemporal(to) && !field.mask ? timeSpellings : [])];
  const alsoAccept = from === "text" && others.length > 0 ? others : undefined;
  const rules = from === "boolean" ? conventions : { ...defaultConventions, zone: conventions.zone };
  return converter({ name, type: from }, { name, type: to, alsoAccept }, rules);
}

/** For a column that keeps its times as milliseconds. `toTime` gives the values the column's own type. */
export function asMilliseconds(field: Field, { type }: TableColumn, toTime: () => Stage, conventions: Conventions) {
  if (isNumeric(field.type)) return conversion(field, field.type, "integer", conventions);
  return inTurn(toTime(), converter({ name: field.name, type }, { name: field.name, type: "integer" }, conventions));
}

function complaint(field: Field, target: TableColumn, code: string, reason: string) {
  return (column: Column, row: number, reject: Reject) => {
    const value = column.type === "binary" ? undefined : plainText(column.get(row)!, column.type);
    reject(row, { code, reason, field: field.name, value, detail: `${target.name} is ${target.declared}` });
  };
}

function lengthCheck(field: Field, target: TableColumn, round: boolean): Stage {
  const { length = Infinity, bytes = Infinity } = target;
  const complain = complaint(field, target, TOO_LONG, "is too long for its column");
  const fits = (given: string | Uint8Array) => {
    if (typeof given !== "string") return false;
    const text = round ? given.replace(/(?<! ) +$/, "") : given;
    return Buffer.byteLength(text) <= bytes && (text.length <= length || Array.from(text).length <= length);
  };
  const surely = Math.min(length, bytes);
  return (column, reject) => {
    const { starts, ends } = asText(column).slices;
    for (let row = 0; row < starts.length; row++) {
      if (ends[row] - starts[row] > surely && !fits(asText(column).get(row)!)) complain(column, row, reject);
    }
    return column;
  };
}

function memberCheck(field: Field, target: TableColumn, members: string[]): Stage {
  const complain = complaint(field, target, "NOT_A_MEMBER", "is not one of its column's values");
  return (column, reject) => {
    for (const [row, text] of asText(column).strings.entries())
      if (text && /^\s*\+?\d+\s*$/.test(text) && !members.includes(text)) complain(column, row, reject);
    return column;
  };
}

function allHavePlaces(values: Float64Array, places: number): boolean {
  const factor = powersOfTen[Math.min(places, 22)];
  for (let row = 0; row < values.length; row++) {
    const scaled = Math.round(values[row] * factor);
    if ((scaled / factor !== values[row] || Math.abs(scaled) >= NARROW_LIMIT) && !Number.isNaN(scaled)) return false;
  }
  return true;
}

/** Floats that are short decimals already need no converting. */
function floatsAsDecimals(convert: Stage, places: number): Stage {
  return (column, reject) => {
    const { values } = asNumbers(column);
    return allHavePlaces(values, places) ? new NumberColumn("decimal", values) : convert(column, reject);
  };
}

/** Takes decimals, and gives a new column only if it has rounded one. */
function scaleCheck(field: Field, target: TableColumn, scale: number, round: boolean): Stage {
  const complain = complaint(field, target, TOO_PRECISE, "has more decimals than its column");
  return (column, reject) => {
    const { values, wide } = asNumbers(column);
    if (!wide && allHavePlaces(values, scale)) return column;
    let rounded: NumberColumn | undefined;
    for (let row = 0; row < values.length; row++) {
      if (column.isNull(row)) continue;
      const value = column.get(row) as Exact;
      const fitted = roundDecimal(value, scale);
      if (fitted === value) continue;
      if (!round) complain(column, row, reject);
      else (rounded ??= new NumberColumn("decimal", values.slice(), wide && new Map(wide))).set(row, fitted);
    }
    return rounded ?? column;
  };
}

/** A check of each value outside `surely`, and of each wide one. */
function valueCheck(complain: ReturnType<typeof complaint>, surely: number[], fits: (value: Exact) => boolean): Stage {
  const [low, high] = surely;
  return (column, reject) => {
    const { values, wide } = asNumbers(column);
    for (let row = 0; row < values.length; row++) {
      const doubtful = values[row] <= low || values[row] >= high || wide?.has(row);
      if (doubtful && !fits(column.get(row) as Exact)) complain(column, row, reject);
    }
    return column;
  };
}

function rangeCheck(field: Field, target: TableColumn, low: Exact, high: Exact): Stage {
  const complain = complaint(field, target, "OUT_OF_RANGE", "is too large for its column");
  const fits = (value: Exact) => compareExact(value, low) >= 0 && compareExact(value, high) <= 0;
  return valueCheck(complain, [Number(low), Number(high)], fits);
}

function floatCheck(field: Field, target: TableColumn): Stage {
  const complain = complaint(field, target, TOO_PRECISE, "has more digits than its column");
  const survives = (value: number) => {
    const stored = Math.fround(value);
    return stored === value || [6, 7, 8, 9].some((digits) => Number(stored.toPrecision(digits)) === value);
  };
  const fits = (value: Exact) =>
    (typeof value === "number" || decimalToText(Number(value)) === decimalToText(value)) &&
    (!target.single || survives(Number(value))) &&
    (target.scale === undefined || Number(Number(value).toFixed(target.scale)) === Number(value));
  return valueCheck(complain, target.single || target.scale !== undefined ? [0, 0] : [-Infinity, Infinity], fits);
}

function timeCheck(field: Field, target: TableColumn): Stage {
  const unit = target.type === "date" ? Infinity : 10 ** (6 - (target.scale ?? 6));
  const reason = `has ${target.type === "date" ? "a time of day" : "a part of a second"} that its column would drop`;
  const complain = complaint(field, target, TOO_PRECISE, reason);
  const { tick } = target;
  const fits = (clock: number) =>
    clock % unit === 0 && (!tick || Math.abs(Math.round(clock / tick) * tick - clock) < unit / 2);
  return valueCheck(complain, [0, 0], (value) => fits(clockOf(value as Time)));
}

/** A time of day is text, or a datetime on the first day of 1970. */
export const holdsClocks = ({ declared }: TableColumn) => /^time\b/i.test(declared);

function clockFitter(field: Field, target: TableColumn, { conventions, round }: FitOptions): Stage {
  const { name } = field;
  const complain = complaint(field, target, TOO_PRECISE, "has a date that its column would drop");
  return inTurn(
    conversion(field, field.type, "datetime", conventions),
    valueCheck(complain, [-1, DAY], () => round),
    converter({ name, type: "datetime" }, { name, type: "text", mask: "HH:mm:ss.SSSSSS" }, defaultConventions),
  );
}

/** Makes a field's values ready for a column, and rejects any that it could not hold unchanged. */
export function fitter(field: Field, target: TableColumn, options: FitOptions): Stage {
  const { conventions, round } = options;
  if (target.milliseconds) {
    const toTime = () => fitter(field, { ...target, milliseconds: false, scale: 3 }, options);
    return asMilliseconds(field, target, toTime, conventions);
  }
  const type = storedType(field, target);
  if (type === "text" && isTemporal(field.type) && holdsClocks(target)) {
    return clockFitter(field, target, options);
  }
  const { length, scale, range, bytes } = target;
  const stages: Stage[] = [];
  let current = field.type;
  const become = (next: FieldType) => {
    if (next !== current) stages.push(conversion(field, current, next, conventions));
    current = next;
  };
  if ((type === "integer" || type === "decimal") && current !== "integer") {
    const places = type === "integer" ? 0 : scale;
    if (current === "float" && places !== undefined) {
      stages.push(floatsAsDecimals(conversion(field, current, "decimal", conventions), places));
      current = "decimal";
    }
    become("decimal");
    if (places !== undefined) stages.push(scaleCheck(field, target, places, round));
  }
  if (type === "float" && !round && isNumeric(current)) stages.push(floatCheck(field, target));
  if (isTemporal(type) && current !== "date") {
    become(type === "date" ? "datetime" : type);
    if (!round && (type === "date" || (scale ?? 6) < 6)) stages.push(timeCheck(field, target));
  }
  become(type);
  if (type === "integer" && range) stages.push(rangeCheck(field, target, ...range));
  if (type === "decimal" && length !== undefined && length >= (scale ?? 0)) {
    const most = `${"9".repeat(length - (scale ?? 0)) || "0"}${scale ? `.${"9".repeat(scale)}` : ""}`;
    stages.push(rangeCheck(field, target, decimalFromText(`-${most}`), decimalFromText(most)));
  }
  if ((type === "text" || type === "binary") && (length ?? bytes)) stages.push(lengthCheck(field, target, round));
  if (target.members && !round) stages.push(memberCheck(field, target, target.members));
  return inTurn(...stages);
}
