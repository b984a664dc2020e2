import { ValueError } from "../base/errors.ts";
import { narrow } from "./exact.ts";
import { isNonFinite, notFinite } from "./non-finite.ts";

/** Microseconds since 1970, in the Gregorian calendar throughout. */
export type Time = number | bigint;

/** Relates instants to the wall clock of a place. `zoneOf` gives one. */
export interface Zone {
  name: string;
  /** The offset never changes. */
  fixed: boolean;
  /** Microseconds ahead of UTC. */
  offsetAt(instant: Time): number;
  toWall(instant: Time): Time;
  /** A skipped time moves forward, and a repeated one is the later of the two. */
  toInstant(wall: Time): Time;
  /** Whether a clock change skipped this time. */
  skips(wall: Time): boolean;
}

export const SECOND = 1e6;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;
const WIDE_DAY = BigInt(DAY);
const DAYS_IN_400_YEARS = 146_097;
/** From 1 March of the year 0, where the calendar's cycle starts, to 1970. */
const DAYS_TO_1970 = 719_468;

/** Months and days count from 1. */
export interface TimeParts {
  year: number;
  month: number;
  day: number;
  hour: number;
  minute: number;
  second: number;
  microsecond: number;
}

/** Whole days since 1970. */
export function daysOf(time: Time): number {
  if (typeof time === "number") return Math.floor(time / DAY);
  if (isNonFinite(time)) throw new ValueError(notFinite(time));
  return Number(time / WIDE_DAY) - (time % WIDE_DAY < 0n ? 1 : 0);
}

/** Microseconds since midnight. */
export function clockOf(time: Time): number {
  const days = daysOf(time);
  return typeof time === "number" ? time - days * DAY : Number(time - BigInt(days) * WIDE_DAY);
}

/** `clock` may be negative or more than a day. */
export function timeAt(days: number, clock = 0): Time {
  const time = days * DAY + clock;
  return Math.abs(time) <= Number.MAX_SAFE_INTEGER ? time : narrow(BigInt(days) * WIDE_DAY + BigInt(clock));
}

/** Days since 1970. A month or day out of range rolls over. */
export function daysFromDate(year: number, month: number, day: number): number {
  const months = year * 12 + month - 3;
  const marchYear = Math.floor(months / 12);
  const centuries = Math.floor(marchYear / 100);
  const leapDays = (marchYear >> 2) - centuries + (centuries >> 2);
  return marchYear * 365 + leapDays + (((153 * (months - marchYear * 12) + 2) / 5) | 0) + day - 1 - DAYS_TO_1970;
}

export const FIRST_DAY = daysFromDate(1, 1, 1);
export const LAST_DAY = daysFromDate(9999, 12, 31);

export const isLeapYear = (year: number) => year % 4 === 0 && (year % 100 !== 0 || year % 400 === 0);

export const daysInMonth = (year: number, month: number) =>
  month === 2 ? (isLeapYear(year) ? 29 : 28) : 30 + ((month + (month >> 3)) & 1);

export const emptyParts = (): TimeParts => ({
  year: 1970,
  month: 1,
  day: 1,
  hour: 0,
  minute: 0,
  second: 0,
  microsecond: 0,
});

/** A loop can pass the same `parts` each time. */
export function partsOf(time: Time, parts = emptyParts()): TimeParts {
  const days = daysOf(time);
  const quarters = (4 * (days + DAYS_TO_1970 + DAYS_IN_400_YEARS) + 3) | 0;
  const century = (quarters / DAYS_IN_400_YEARS) | 0;
  const ofCentury = (quarters - century * DAYS_IN_400_YEARS) | 3;
  const year = (ofCentury / 1461) | 0;
  const sinceMarch = (ofCentury - year * 1461) >> 2;
  const month = ((5 * sinceMarch + 2) / 153) | 0;
  parts.year = century * 100 + year - 400 + (month >= 10 ? 1 : 0);
  parts.month = month < 10 ? month + 3 : month - 9;
  parts.day = sinceMarch - (((153 * month + 2) / 5) | 0) + 1;
  const clock = typeof time === "number" ? time - days * DAY : clockOf(time);
  const seconds = (clock / SECOND) | 0;
  parts.hour = (seconds / 3600) | 0;
  parts.minute = ((seconds / 60) | 0) % 60;
  parts.second = seconds % 60;
  parts.microsecond = (clock - seconds * SECOND) | 0;
  return parts;
}

const outOfRange = () => new ValueError({ reason: "is outside the years 1 to 9999", code: "DATE_OUT_OF_RANGE" });

export function isInRange(time: Time): boolean {
  const days = daysOf(time);
  return days >= FIRST_DAY && days <= LAST_DAY;
}

function checkedTimeAt(days: number, clock: number): Time {
  const day = days + Math.floor(clock / DAY);
  if (!(day >= FIRST_DAY && day <= LAST_DAY)) throw outOfRange();
  return timeAt(days, Math.round(clock));
}

/** Parts out of range roll over. Throws `ValueError` outside the years 1 to 9999. */
export function timeOf(year: number, month = 1, day = 1, hour = 0, minute = 0, second = 0, microsecond = 0): Time {
  return checkedTimeAt(daysFromDate(year, month, day), hour * HOUR + minute * MINUTE + second * SECOND + microsecond);
}

export function shiftTime(time: Time, microseconds: number): Time {
  if (typeof time === "number" && Math.abs(time + microseconds) <= Number.MAX_SAFE_INTEGER) return time + microseconds;
  return timeAt(daysOf(time), clockOf(time) + microseconds);
}

export function timeFromMilliseconds(milliseconds: number): Time {
  const days = Math.floor(milliseconds / 86_400_000);
  return checkedTimeAt(days, (milliseconds - days * 86_400_000) * 1000);
}

export const millisecondsOf = (time: Time): number => daysOf(time) * 86_400_000 + Math.floor(clockOf(time) / 1000);

/** 0 for Sunday to 6 for Saturday. */
export const weekdayOf = (time: Time): number => (((daysOf(time) + 4) % 7) + 7) % 7;

export const dayOfYear = (time: Time): number => daysOf(time) - daysFromDate(partsOf(time).year, 1, 1) + 1;

/** `us`: weeks start on Sunday, and the first holds January 1. `iso`: on Monday, and the first holds January 4. */
export type WeekRule = "us" | "iso";

export function startOfWeek(days: number, rule: WeekRule): number {
  return days - ((((days + (rule === "iso" ? 3 : 4)) % 7) + 7) % 7);
}

/** The first day of a year's, or a month's, first week. */
export const firstWeekStart = (year: number, rule: WeekRule, month = 1) =>
  startOfWeek(daysFromDate(year, month, rule === "iso" ? 4 : 1), rule);

/** The week, and the year that it belongs to. */
export function weekOf(time: Time, rule: WeekRule): { year: number; week: number } {
  const start = startOfWeek(daysOf(time), rule);
  const { year } = partsOf(timeAt(start + (rule === "iso" ? 3 : 6)));
  return { year, week: (start - firstWeekStart(year, rule)) / 7 + 1 };
}

const monthsIn = { year: 12, quarter: 3, month: 1 };
const lengthOf = {
  week: 7 * DAY,
  day: DAY,
  hour: HOUR,
  minute: MINUTE,
  second: SECOND,
  millisecond: 1000,
  microsecond: 1,
};

export type TimeUnit = keyof typeof monthsIn | keyof typeof lengthOf;
export const timeUnits = [...Object.keys(monthsIn), ...Object.keys(lengthOf)] as TimeUnit[];

const countsMonths = (unit: TimeUnit) => unit === "year" || unit === "quarter" || unit === "month";

/**
 * Months stop at the month's end, and days keep the wall clock. With a `zone`, `time` is a wall clock there, and hours
 * and less count the time that really passes.
 */
export function addTime(time: Time, amount: number, unit: TimeUnit, zone?: Zone): Time {
  if (countsMonths(unit)) {
    const { year, month, day } = partsOf(time);
    const target = month + Math.trunc(amount * monthsIn[unit]);
    const days = Math.min(daysFromDate(year, target, day), daysFromDate(year, target + 1, 0));
    return checkedTimeAt(days, clockOf(time));
  }
  if (zone && lengthOf[unit] < DAY) return zone.toWall(addTime(zone.toInstant(time), amount, unit));
  const days = Math.trunc((amount * lengthOf[unit]) / DAY);
  const rest = unit === "week" ? (amount * 7 - days) * DAY : (amount - days * (DAY / lengthOf[unit])) * lengthOf[unit];
  return checkedTimeAt(daysOf(time) + days, clockOf(time) + rest);
}

/**
 * Moves an instant by days or longer units as Java's calendar does. A time of day that the clocks skip is read by the
 * offset that they change to, if days were added from before the change and the day stays the same.
 */
export function addAsCalendar(instant: Time, amount: number, unit: TimeUnit, zone: Zone): Time {
  const wall = addTime(zone.toWall(instant), amount, unit);
  if (countsMonths(unit)) return amount === 0 ? instant : zone.toInstant(wall);
  const unadjusted = shiftTime(wall, -zone.offsetAt(instant));
  const adjusted = shiftTime(wall, -zone.offsetAt(unadjusted));
  return daysOf(zone.toWall(adjusted)) === daysOf(wall) ? adjusted : unadjusted;
}

/** The whole units from `from` to `to`, cut towards zero. */
export function timeDifference(from: Time, to: Time, unit: TimeUnit): number | bigint {
  if (countsMonths(unit)) {
    const start = partsOf(from);
    const end = partsOf(to);
    const months = (end.year - start.year) * 12 + end.month - start.month;
    const rest = (end.day - start.day) * DAY + clockOf(to) - clockOf(from);
    return Math.trunc((months * rest < 0 ? months - Math.sign(months) : months) / monthsIn[unit]) + 0;
  }
  const span = timeAt(daysOf(to) - daysOf(from), clockOf(to) - clockOf(from));
  return typeof span === "number" ? Math.trunc(span / lengthOf[unit]) + 0 : narrow(span / BigInt(lengthOf[unit]));
}

/** The start of the year, month, day… that holds `time`. */
export function truncateTime(time: Time, unit: TimeUnit, rule: WeekRule = "iso"): Time {
  if (unit === "week") return checkedTimeAt(startOfWeek(daysOf(time), rule), 0);
  if (!countsMonths(unit)) return timeAt(daysOf(time), Math.floor(clockOf(time) / lengthOf[unit]) * lengthOf[unit]);
  const { year, month } = partsOf(time);
  return timeOf(year, month - ((month - 1) % monthsIn[unit]));
}
