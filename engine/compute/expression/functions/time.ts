import type { Time, TimeParts } from "../../../data/time.ts";
import * as time from "../../../data/time.ts";
import { zoneOf } from "../../../data/zone.ts";
import { ValueError } from "../../../base/errors.ts";
import { convert, unify } from "../coerce.ts";
import type { Functions } from "../define.ts";
import { checked, choose, fixedText, scalar } from "../define.ts";
import { eachRow } from "../each-row.ts";
import type { Scope, Term } from "../term.ts";
import { constantOf } from "../term.ts";

/** An instant as the wall clock of the flow's zone. */
const onWall = (term: Term, scope: Scope) =>
  term.type === "instant" ? convert(term, { type: "datetime" }, scope) : term;

/** Keeps the wall clock. Where the zone has that time twice, it keeps the offset too. */
function addToInstant(instant: Time, count: number, unit: time.TimeUnit, zone: time.Zone): Time {
  const wall = time.addTime(zone.toWall(instant), count, unit);
  const atSameOffset = time.shiftTime(wall, -zone.offsetAt(instant));
  return zone.toWall(atSameOffset) === wall ? atSameOffset : zone.toInstant(wall);
}

/** The result is never a time that the clocks skip. */
const addToRealTime = (wall: Time, count: number, unit: time.TimeUnit, zone: time.Zone) =>
  zone.toWall(time.addAsCalendar(zone.toInstant(wall), count, unit, zone));

const reading = (read: (value: Time) => number) => ({
  takes: { date: "time" } as const,
  gives: "integer" as const,
  compile: ([term]: Term[], scope: Scope) => eachRow("integer", [onWall(term, scope)], read),
});

const parts = time.emptyParts();
const part = (name: keyof TimeParts) => reading((value) => time.partsOf(value, parts)[name]);

const isClockUnit = (unit: time.TimeUnit) => time.timeUnits.indexOf(unit) > time.timeUnits.indexOf("day");

const startOfRun = ({ environment }: Scope) =>
  constantOf("instant", time.timeFromMilliseconds(environment.data.startedAt));

const CLOCK = /^\s*(\d{1,2}):(\d\d?)(?::(\d\d?(?:\.\d+)?))?\s*$/;

const zoneNamed = (term: Term) => checked(term, () => zoneOf(fixedText(term)));

export default {
  now: {
    takes: {},
    help: "The instant when the run started. It is the same for every row.",
    example: ["now() > '2020-01-01'", true],
    knownAs: ["current_timestamp", "getdate", "sysdate"],
    gives: "instant",
    compile: (_, scope) => startOfRun(scope),
  },
  today: {
    takes: {},
    help: "The date when the run started, in the flow's zone.",
    example: ["today() = to_date(now())", true],
    knownAs: ["current_date"],
    gives: "date",
    compile(_, scope) {
      const wall = zoneOf(scope.conventions.zone).toWall(startOfRun(scope).constant as Time);
      return constantOf("date", time.truncateTime(wall, "day"));
    },
  },
  clock: {
    takes: {},
    help: "The instant when the row is worked on.",
    example: ["clock() >= now()", true],
    lazy: true,
    ...scalar("instant", () => time.timeFromMilliseconds(Date.now())),
  },
  date: {
    takes: { year: "float", month: "float", day: "float" },
    help: "A date from its parts. They roll over: day 0 is the last of the month before.",
    example: ["date(2024, 3, 0)", "2024-02-29"],
    knownAs: ["make_date"],
    ...scalar("date", (year: number, month: number, day: number) =>
      time.timeOf(Math.trunc(year), Math.trunc(month), Math.trunc(day)),
    ),
  },
  at_time: {
    takes: { date: "time", time: "text" },
    help: "The day of a date, at a time of day.",
    example: ["at_time('2024-02-29', '08:30')", "2024-02-29T08:30:00"],
    gives: "datetime",
    compile: ([date, clock], scope) =>
      eachRow("datetime", [onWall(date, scope), clock], (day: Time, value: string) => {
        const [hour, minute, second = 0] =
          CLOCK.exec(value)
            ?.slice(1)
            .map((digits) => Number(digits || 0)) ?? [];
        if (hour < 24 && minute < 60 && second < 60)
          return time.timeAt(
            time.daysOf(day),
            hour * time.HOUR + minute * time.MINUTE + Math.round(second * time.SECOND),
          );
        throw new ValueError({
          value,
          reason: "is not a time of day",
          code: "NOT_A_TIME",
          detail: "expected like 08:30:00",
        });
      }),
  },
  year: { ...part("year"), help: "The year.", example: ["year('2024-02-29')", 2024] },
  quarter: {
    ...reading((value) => Math.ceil(time.partsOf(value, parts).month / 3)),
    help: "From 1 to 4.",
    example: ["quarter('2024-04-01')", 2],
  },
  month: { ...part("month"), help: "From 1 to 12.", example: ["month('2024-02-29')", 2] },
  day: { ...part("day"), help: "The day of the month.", example: ["day('2024-02-29')", 29] },
  hour: { ...part("hour"), help: "From 0 to 23.", example: ["hour('2024-02-29 13:45:59')", 13] },
  minute: { ...part("minute"), help: "From 0 to 59.", example: ["minute('2024-02-29 13:45:59')", 45] },
  second: { ...part("second"), help: "From 0 to 59.", example: ["second('2024-02-29 13:45:59')", 59] },
  day_of_year: { ...reading(time.dayOfYear), help: "From 1 to 366.", example: ["day_of_year('2024-02-29')", 60] },
  weekday: {
    ...reading((value) => time.weekdayOf(value) + 1),
    help: "1 for Sunday to 7 for Saturday.",
    example: ["weekday('2021-01-03')", 1],
    knownAs: ["dayofweek", "day_of_week"],
  },
  iso_weekday: {
    ...reading((value) => time.weekdayOf(value) || 7),
    help: "1 for Monday to 7 for Sunday.",
    example: ["iso_weekday('2021-01-03')", 7],
  },
  week: {
    ...reading((value) => time.weekOf(value, "us").week),
    help: "The week of the year. Weeks start on Sunday, and the first holds January 1.",
    example: ["week('2021-01-03')", 2],
  },
  iso_week: {
    ...reading((value) => time.weekOf(value, "iso").week),
    help: "The week by ISO 8601. Weeks start on Monday, and the first holds January 4.",
    example: ["iso_week('2021-01-03')", 53],
  },
  iso_year: {
    ...reading((value) => time.weekOf(value, "iso").year),
    help: "The year that `iso_week` belongs to.",
    example: ["iso_year('2021-01-03')", 2020],
  },
  date_add: {
    takes: { date: "time", amount: "float", unit: "text" },
    help: `Moved by an amount of a unit: ${time.timeUnits.join(", ")}. Months stop at the month's end, days keep the wall clock, and hours count the time that really passes in the flow's zone.`,
    example: ["date_add('2024-01-31', 1, 'month')", "2024-02-29"],
    knownAs: ["add_days", "add_months", "edate"],
    compile([date, amount, given], scope) {
      const unit = choose(given, time.timeUnits);
      const zone = zoneOf(scope.conventions.zone);
      const isInstant = date.type === "instant";
      if (isClockUnit(unit)) {
        return eachRow(isInstant ? "instant" : "datetime", [date, amount], (value: Time, count: number) =>
          time.addTime(value, count, unit, isInstant ? undefined : zone),
        );
      }
      const hasOnlyRealTimes = scope.conventions.skippedTimes === "error" && !zone.fixed && date.type !== "date";
      const [plain, real] = isInstant ? [addToInstant, time.addAsCalendar] : [time.addTime, addToRealTime];
      const add = hasOnlyRealTimes ? real : plain;
      return eachRow(date.type, [date, amount], (value: Time, count: number) =>
        add(value, Math.trunc(count), unit, zone),
      );
    },
  },
  date_diff: {
    takes: { from: "time", to: "time", unit: "text" },
    help: "The whole units from one date to another, by the wall clock. Between instants, hours and less count the time that really passed.",
    example: ["date_diff('2000-06-15', '2024-06-14', 'year')", 23],
    gives: "integer",
    compile([from, to, given], scope) {
      const unit = choose(given, time.timeUnits);
      const ends = unify([from, to], scope).map((term) => (isClockUnit(unit) ? term : onWall(term, scope)));
      return eachRow("integer", ends, (start: Time, end: Time) => time.timeDifference(start, end, unit));
    },
  },
  working_days: {
    takes: { from: "time", to: "time" },
    help: "The Mondays to Fridays from one date to another, both included. Negative if the second is earlier.",
    example: ["working_days('2024-03-01', '2024-03-04')", 2],
    knownAs: ["networkdays"],
    gives: "integer",
    compile: (terms, scope) =>
      eachRow(
        "integer",
        terms.map((term) => onWall(term, scope)),
        (from: Time, to: Time) => {
          const before = (days: number) => {
            const monday = time.startOfWeek(days, "iso");
            return ((monday + 3) / 7) * 5 + Math.min(5, days - monday);
          };
          const start = time.daysOf(from);
          const end = time.daysOf(to);
          return start <= end ? before(end + 1) - before(start) : before(end) - before(start + 1);
        },
      ),
  },
  start_of: {
    takes: { date: "time", unit: "text" },
    help: "The start of the year, quarter, month, week (a Monday), day, hour… that holds a date.",
    example: ["start_of('2024-05-17', 'quarter')", "2024-04-01"],
    knownAs: ["date_trunc"],
    compile([date, given], scope) {
      const unit = choose(given, time.timeUnits);
      if (date.type !== "instant") return eachRow(date.type, [date], (value: Time) => time.truncateTime(value, unit));
      const zone = zoneOf(scope.conventions.zone);
      return eachRow("instant", [date], (value: Time) => {
        const wall = zone.toWall(value);
        const start = time.truncateTime(wall, unit);
        return isClockUnit(unit)
          ? time.shiftTime(value, time.clockOf(start) - time.clockOf(wall))
          : zone.toInstant(start);
      });
    },
  },
  last_day: {
    takes: { date: "time" },
    help: "The last day of a date's month.",
    example: ["last_day('2023-02-10')", "2023-02-28"],
    knownAs: ["eomonth"],
    gives: "date",
    compile: ([date], scope) =>
      eachRow("date", [onWall(date, scope)], (value: Time) => {
        const { year, month } = time.partsOf(value, parts);
        return time.timeOf(year, month + 1, 0);
      }),
  },
  in_zone: {
    takes: { instant: "instant", zone: "text" },
    help: "What the clocks of a zone show at an instant.",
    example: ["in_zone('2024-07-01T10:00:00Z', 'Europe/Oslo')", "2024-07-01T12:00:00"],
    gives: "datetime",
    compile([instant, name]) {
      const zone = zoneNamed(name);
      return eachRow("datetime", [instant], (value: Time) => zone.toWall(value));
    },
  },
  from_zone: {
    takes: { datetime: "datetime", zone: "text" },
    help: "The instant when the clocks of a zone show a datetime.",
    example: ["from_zone('2024-07-01 12:00:00', 'Europe/Oslo')", "2024-07-01T10:00:00Z"],
    gives: "instant",
    compile([wall, name]) {
      const zone = zoneNamed(name);
      return eachRow("instant", [wall], (value: Time) => zone.toInstant(value));
    },
  },
  epoch_milliseconds: {
    takes: { instant: "instant" },
    help: "The milliseconds since 1970 began in UTC.",
    example: ["epoch_milliseconds('1970-01-01T00:00:01Z')", 1000],
    knownAs: ["epoch", "unix_timestamp"],
    ...scalar("integer", time.millisecondsOf),
  },
  from_epoch_milliseconds: {
    takes: { milliseconds: "float" },
    help: "The reverse of `epoch_milliseconds`.",
    example: ["from_epoch_milliseconds(86400000)", "1970-01-02T00:00:00Z"],
    knownAs: ["from_unixtime", "to_timestamp"],
    ...scalar("instant", time.timeFromMilliseconds),
  },
} satisfies Functions;
