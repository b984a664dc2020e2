import type { ConversionRules } from "../../../shared/conversion-rules.ts";
import type { Field } from "../../../shared/fields.ts";
import type { NumberColumn } from "../number-column.ts";
import type { Time } from "../time.ts";
import {
  DAY,
  daysFromDate,
  daysInMonth,
  firstWeekStart,
  HOUR,
  isInRange,
  MINUTE,
  SECOND,
  shiftTime,
  timeAt,
} from "../time.ts";
import { zoneOf } from "../zone.ts";
import { weekRuleOf, zoneAbbreviations } from "./date-mask.ts";
import type { Fault } from "./reading.ts";
import { Words } from "./reading.ts";

/** The parts of a date that have been parsed so far. A missing part is -1. */
export class ReadParts {
  year = 1970;
  month = 1;
  day = 1;
  hour = 0;
  minute = 0;
  second = 0;
  microsecond = 0;
  /** Digits past the sixth decimal were not all zero. */
  finer = false;
  dayOfYear = -1;
  week = -1;
  /** 0 for Sunday. */
  weekday = -1;
  hasOffset = false;
  /** Minutes ahead of UTC. */
  offset = 0;

  /** The decimals of a second. Returns the position after them, or -1. */
  readFraction(bytes: Buffer, start: number, end: number): number {
    let at = start;
    let value = 0;
    for (; at < end && bytes[at] >= 48 && bytes[at] <= 57; at++) {
      if (at - start < 6) value = value * 10 + bytes[at] - 48;
      else if (bytes[at] !== 48) this.finer = true;
    }
    for (let count = at - start; count < 6; count++) value *= 10;
    this.microsecond = value;
    return at > start ? at : -1;
  }

  /** `Z`, `+01`, `+0100`, `+01:00`, `GMT+1` or `CET`. Returns the position after it, or -1. */
  readOffset(bytes: Buffer, start: number, end: number): number {
    const named = zoneWords.read(bytes, start, end);
    let at = named < 0 ? start : named;
    this.hasOffset = true;
    this.offset = named < 0 ? 0 : zoneWords.value;
    if (at + 1 >= end || this.offset !== 0 || (bytes[at] !== 43 && bytes[at] !== 45)) return named;
    const sign = 44 - bytes[at++];
    let hours = twoDigits(bytes, at, end);
    if (hours >= 0) at += 2;
    else hours = bytes[at++] - 48;
    const colon = at < end && bytes[at] === 58 ? 1 : 0;
    const minutes = twoDigits(bytes, at + colon, end);
    this.offset = sign * (hours * 60 + Math.max(minutes, 0));
    if (hours < 0 || hours > 18 || minutes > 59 || bytes[at - 1] > 57) return -1;
    return minutes < 0 ? at : at + colon + 2;
  }
}

const zoneWords = new Words(Object.entries(zoneAbbreviations).map(([name, hours]) => [name, hours * 60]));

/** The value of the digits, or -1 if they are not all digits. */
export function twoDigits(bytes: Buffer, at: number, end: number): number {
  if (at + 2 > end) return -1;
  const tens = bytes[at] - 48;
  const ones = bytes[at + 1] - 48;
  return tens >= 0 && tens <= 9 && ones >= 0 && ones <= 9 ? tens * 10 + ones : -1;
}

const noSuchDate: Fault = { reason: "is not in the calendar", code: "NO_SUCH_DATE" };
export const outOfRange: Fault = { reason: "is outside the years 1 to 9999", code: "DATE_OUT_OF_RANGE" };
const hasClock: Fault = { reason: "has a time of day, which a date cannot hold", code: "NOT_A_DATE" };
const skipped: Fault = { reason: "is a time that a clock change skipped", code: "NO_SUCH_DATE" };
export const tooFine: Fault = { reason: "is finer than a microsecond", code: "TOO_PRECISE" };

/** Whether a time that is read with no offset has to be moved between zones, or checked against clock changes. */
export function needsZones({ type, zone }: Field, flowZone: string, rules: ConversionRules): boolean {
  const checksClockChanges = rules.skippedTimes === "error" && !zoneOf(flowZone).fixed;
  return type === "instant" || (type === "datetime" && ((zone ?? flowZone) !== flowZone || checksClockChanges));
}

/** Checks the parts that were read, moves them from the text's zone to the field's, and stores them. */
export function partsStorer(field: Field, flowZone: string, rules: ConversionRules, hasDay: boolean) {
  const { type, lenient = false } = field;
  const rule = weekRuleOf(field);
  const textZone = field.zone ?? flowZone;
  const moves = needsZones(field, flowZone, rules);
  let zones = field.zone ? { from: zoneOf(textZone), flow: zoneOf(flowZone) } : undefined;
  const keepsFiner = rules.extraDigits === "drop" || /S{7}/.test(field.mask ?? "");

  function daysByWeekOrYear(parts: ReadParts): number {
    const { year, week, weekday, dayOfYear } = parts;
    const [first, next] = [year, year + 1].map((each) =>
      week < 0 ? daysFromDate(each, 1, 1) : firstWeekStart(each, rule),
    );
    const inWeek = weekday < 0 ? 0 : (weekday + (rule === "iso" ? 6 : 0)) % 7;
    const days = first + (week < 0 ? dayOfYear - 1 : (week - 1) * 7 + inWeek);
    return lenient || (days >= first && days < next) ? days : NaN;
  }

  function place(wall: Time, parts: ReadParts): Time | undefined {
    zones ??= { from: zoneOf(textZone), flow: zoneOf(flowZone) };
    const { from, flow } = zones;
    if (!lenient && !parts.hasOffset && from.skips(wall)) return undefined;
    if (type !== "instant" && from === flow && !parts.hasOffset && !(lenient && from.skips(wall))) return wall;
    const instant = parts.hasOffset ? shiftTime(wall, -parts.offset * MINUTE) : from.toInstant(wall);
    return type === "instant" ? instant : flow.toWall(instant);
  }

  return (parts: ReadParts, column: NumberColumn, row: number): Fault | undefined => {
    const { year, month, day, hour, minute, second } = parts;
    if (!lenient && (month < 1 || month > 12 || day < 1 || hour > 23 || minute > 59 || second > 59)) return noSuchDate;
    if (!lenient && day > 28 && day > daysInMonth(year, month)) return noSuchDate;
    if (parts.finer && !keepsFiner) return tooFine;
    if (year > 99_999 || month > 99_999 || hour > 99_999 || minute > 9_999_999) return outOfRange;
    const days =
      hasDay || (parts.week < 0 && parts.dayOfYear < 0) ? daysFromDate(year, month, day) : daysByWeekOrYear(parts);
    if (Number.isNaN(days)) return noSuchDate;
    if (hasDay && parts.weekday >= 0 && !lenient && (days + 4 - parts.weekday) % 7 !== 0) return noSuchDate;
    const clock = hour * HOUR + minute * MINUTE + second * SECOND + parts.microsecond;
    if (type === "date" && clock % DAY !== 0) return hasClock;
    const wall = timeAt(days, clock);
    const time = moves || (parts.hasOffset && type !== "date") ? place(wall, parts) : wall;
    if (time === undefined) return skipped;
    if (typeof time === "number") column.values[row] = time;
    else if (isInRange(time)) column.set(row, time);
    else return outOfRange;
    return undefined;
  };
}
