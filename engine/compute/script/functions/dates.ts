import type { Spelling } from "../../../../shared/fields.ts";
import type { Time, TimeUnit } from "../../../data/time.ts";
import {
  addAsCalendar,
  addTime,
  dayOfYear,
  daysOf,
  partsOf,
  timeDifference,
  truncateTime,
  weekdayOf,
  weekOf,
} from "../../../data/time.ts";
import { builtIn, chosen } from "../built-in.ts";
import { optionalText } from "../optional-text.ts";
import type { ScriptValues } from "../values.ts";

const withDefaults = ({ dialect }: ScriptValues, spelling: Spelling): Spelling => ({
  ...spelling,
  mask: spelling.mask ?? dialect.dateDefaults.mask,
  lenient: spelling.lenient ?? dialect.dateDefaults.lenient,
});

export const formatDate = (values: ScriptValues, date: unknown, spelling: Spelling) =>
  values.convert(values.instantOf(date), "instant", "text", withDefaults(values, spelling)) as string;

export function parseDate(values: ScriptValues, text: unknown, spelling: Spelling) {
  const instant = values.convert(String(text), "text", "instant", withDefaults(values, spelling));
  return instant === null ? null : values.dateAt(instant as Time);
}

const spelt = (given: unknown[]): Spelling => {
  const [mask, locale, zone] = given.map(optionalText);
  return { mask, locale, zone };
};

const units: Record<string, TimeUnit | "working day"> = {
  y: "year",
  m: "month",
  w: "week",
  d: "day",
  wd: "working day",
  hh: "hour",
  mi: "minute",
  ss: "second",
  ms: "millisecond",
};
const UNITS_HELP = "The unit is y, m, w, d, wd (working days), hh, mi, ss or ms.";

const isWorkingDay = (wall: Time) => weekdayOf(wall) % 6 !== 0;

/** The working days from a Monday long ago up to this day, itself left out. */
function workingDaysBefore(wall: Time): number {
  const days = daysOf(wall) + 3;
  const weeks = Math.floor(days / 7);
  return weeks * 5 + Math.min(days - weeks * 7, 5);
}

function addWorkingDays(wall: Time, amount: number): Time {
  const weeks = Math.trunc((amount - Math.sign(amount)) / 5);
  let time = addTime(wall, weeks, "week");
  for (let left = Math.abs(amount - weeks * 5); left > 0; left -= isWorkingDay(time) ? 1 : 0)
    time = addTime(time, Math.sign(amount), "day");
  return time;
}

export function addToDate(values: ScriptValues, date: unknown, amount: number, unit: TimeUnit | "working day") {
  if (unit === "working day") return values.dateOnWall(addWorkingDays(values.wallOf(date), amount));
  if (/hour|minute|second/.test(unit)) return values.dateAt(addTime(values.instantOf(date), amount, unit));
  return values.dateAt(addAsCalendar(values.instantOf(date), amount, unit, values.zone));
}

function difference(from: Time, to: Time, unit: TimeUnit | "working day") {
  if (unit === "working day") return workingDaysBefore(to) - workingDaysBefore(from);
  if (unit === "year" || unit === "month")
    return timeDifference(truncateTime(from, unit), truncateTime(to, unit), unit);
  return timeDifference(from, to, unit);
}

/** The weekdays met on the way from `to` towards `from`, a day at a time, short of `from` itself. It has no sign. */
function workingDaysBack(from: Time, to: Time): number {
  const whole = Number(timeDifference(from, to, "day"));
  const steps = addTime(from, whole, "day") === to ? whole : whole + (to > from ? 1 : -1);
  const first = steps > 0 ? addTime(to, 1 - steps, "day") : to;
  return workingDaysBefore(addTime(first, Math.abs(steps), "day")) - workingDaysBefore(first);
}

function dateDiff(values: ScriptValues, from: unknown, to: unknown, given: unknown) {
  const start = values.wallOf(from);
  const end = values.wallOf(to);
  if (!values.dialect.looseDifferences) return difference(start, end, chosen(units, given));
  const unit = Object.hasOwn(units, String(given).toLowerCase()) ? chosen(units, given) : "day";
  return unit === "working day" ? workingDaysBack(start, end) : difference(start, end, unit);
}

const dayNumbers: Record<string, (wall: Time) => number> = {
  y: dayOfYear,
  m: (wall) => partsOf(wall).day,
  w: (wall) => weekdayOf(wall) + 1,
  wm: (wall) => Math.ceil(partsOf(wall).day / 7),
};

const truncations: Record<string, TimeUnit> = { 0: "second", 1: "minute", 2: "hour", 3: "day", 4: "month", 5: "year" };

export const truncateDate = (values: ScriptValues, date: unknown, level: unknown) =>
  values.dateOnWall(truncateTime(values.wallOf(date), chosen(truncations, level)));

const LEAP_DAY = "new Date(2024, 1, 29)";
const ofDate = (name: string, help: string, result: string, find: (wall: Time) => unknown) =>
  builtIn(`${name}(date)`, help, `${name}(${LEAP_DAY}) → ${result}`, ({ values }, date) => find(values.wallOf(date)));

export const dateFunctions = [
  ofDate("year", "Its year.", "2024", (wall) => partsOf(wall).year),
  ofDate("quarter", "Its quarter, from 1.", "1", (wall) => Math.ceil(partsOf(wall).month / 3)),
  ofDate("month", "Its month, from 0.", "1", (wall) => partsOf(wall).month - 1),
  ofDate(
    "week",
    "Its week. Weeks start on Sunday, and the first holds January 1.",
    "9",
    (wall) => weekOf(wall, "us").week,
  ),
  ofDate("isWorkingDay", "Whether it is from Monday to Friday.", "true", isWorkingDay),
  builtIn(
    "isDate(value)",
    "Whether it is a date.",
    'isDate("2024") → false',
    (_, given) => given instanceof Date && !Number.isNaN(given.getTime()),
  ),
  builtIn(
    "date2str(date, mask?, language?, zone?)",
    "A date as text, by a mask.",
    `date2str(${LEAP_DAY}, "d MMMM", "fr") → "29 février"`,
    ({ values }, date, ...spelling) => formatDate(values, date, spelt(spelling)),
  ),
  builtIn(
    "str2date(text, mask?, language?, zone?)",
    "Text as a date, by a mask.",
    'str2date("29.02.2024", "dd.MM.yyyy").getDate() → 29',
    ({ values }, text, ...spelling) => parseDate(values, text, spelt(spelling)),
  ),
  builtIn(
    "dateAdd(date, unit, amount)",
    `A later or earlier date. ${UNITS_HELP}`,
    `dateAdd(${LEAP_DAY}, "wd", 2).getDate() → 4`,
    ({ values }, date, unit, amount) =>
      amount === null ? null : addToDate(values, date, Math.trunc(Number(amount)), chosen(units, unit)),
  ),
  builtIn(
    "dateDiff(from, to, unit)",
    `The second date less the first. Years and months go by the calendar alone. ${UNITS_HELP}`,
    `dateDiff(${LEAP_DAY}, new Date(2024, 2, 1), "m") → 1`,
    ({ values }, from, to, unit) =>
      to === null ? (values.dialect.resultsForNull?.dateDiff ?? null) : dateDiff(values, from, to, unit),
  ),
  builtIn(
    "getNextWorkingDay(date)",
    "The next day from Monday to Friday.",
    `getNextWorkingDay(${LEAP_DAY}).getDate() → 1`,
    ({ values }, date) => addToDate(values, date, 1, "working day"),
  ),
  builtIn(
    "getFiscalDate(date, start)",
    "The day as far into the next calendar year as the date is from the start of a fiscal year, written `dd.MM.`.",
    `getFiscalDate(${LEAP_DAY}, "01.02.").getDate() → 29`,
    ({ values }, date, start) => {
      const wall = values.wallOf(date);
      const opening = parseDate(values, `${String(start)}${partsOf(wall).year}`, { mask: "dd.MM.yyyy" });
      const read = (each: unknown) => (values.dialect.looseDifferences ? values.instantOf(each) : values.wallOf(each));
      const days = Number(timeDifference(read(opening), read(date), "day"));
      return values.dateOnWall(addTime(addTime(truncateTime(wall, "year"), 1, "year"), days, "day"));
    },
  ),
  builtIn(
    "getDayNumber(date, within)",
    "Its day of the year (y), the month (m) or the week (w, Sunday is 1), or which such weekday of the month it is (wm).",
    `getDayNumber(${LEAP_DAY}, "y") → 60`,
    ({ values }, date, within) => chosen(dayNumbers, within)(values.wallOf(date)),
  ),
  builtIn(
    "truncDate(date, level)",
    "The start of its second (0), minute (1), hour (2), day (3), month (4) or year (5).",
    `truncDate(${LEAP_DAY}, 4).getDate() → 1`,
    ({ values }, date, level) => truncateDate(values, date, level),
  ),
];
