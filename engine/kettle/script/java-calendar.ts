import type { Time, TimeUnit } from "../../data/time.ts";
import { addTime, dayOfYear, daysInMonth, isLeapYear, partsOf, weekdayOf, weekOf } from "../../data/time.ts";
import type { ScriptDate } from "../../compute/script/dates.ts";
import { addToDate } from "../../compute/script/functions/dates.ts";
import type { ScriptValues } from "../../compute/script/values.ts";
import { standsFor } from "../../compute/script/values.ts";

/** The calendar's fields in the order of Java's numbers: their names, how each is read, and the step that it counts. */
const parts: [names: string[], read: (wall: Time) => number, unit: TimeUnit, size?: number][] = [
  [["ERA"], () => 1, "year", 0],
  [["YEAR"], (wall) => partsOf(wall).year, "year"],
  [["MONTH"], (wall) => partsOf(wall).month - 1, "month"],
  [["WEEK_OF_YEAR"], (wall) => weekOf(wall, "us").week, "week"],
  [["WEEK_OF_MONTH"], (wall) => Math.ceil((partsOf(wall).day + 6 - weekdayOf(wall)) / 7), "week"],
  [["DATE", "DAY_OF_MONTH"], (wall) => partsOf(wall).day, "day"],
  [["DAY_OF_YEAR"], dayOfYear, "day"],
  [["DAY_OF_WEEK"], (wall) => weekdayOf(wall) + 1, "day"],
  [["DAY_OF_WEEK_IN_MONTH"], (wall) => Math.ceil(partsOf(wall).day / 7), "week"],
  [["AM_PM"], (wall) => Math.floor(partsOf(wall).hour / 12), "hour", 12],
  [["HOUR"], (wall) => partsOf(wall).hour % 12, "hour"],
  [["HOUR_OF_DAY"], (wall) => partsOf(wall).hour, "hour"],
  [["MINUTE"], (wall) => partsOf(wall).minute, "minute"],
  [["SECOND"], (wall) => partsOf(wall).second, "second"],
  [["MILLISECOND"], (wall) => Math.floor(partsOf(wall).microsecond / 1000), "millisecond"],
];

const numbered = (names: string, first: number) =>
  names.split(" ").map((name, index) => [name, first + index] as const);

const constants = Object.fromEntries([
  ...parts.flatMap(([names], number) => names.map((name) => [name, number] as const)),
  ...numbered("JANUARY FEBRUARY MARCH APRIL MAY JUNE JULY AUGUST SEPTEMBER OCTOBER NOVEMBER DECEMBER", 0),
  ...numbered("SUNDAY MONDAY TUESDAY WEDNESDAY THURSDAY FRIDAY SATURDAY", 1),
  ...numbered("AM PM", 0),
]);

function partOf(number: number) {
  if (parts[number]) return parts[number];
  throw new Error(`A Calendar has no field ${number}`);
}

/** Java's Calendar and GregorianCalendar, in the flow's zone and with the week of the United States. */
export function calendarClass(values: ScriptValues): new () => object {
  class Calendar {
    static getInstance = (...given: unknown[]) => new Calendar(...given);
    #date: ScriptDate;
    /** Java settles fields only when one is read, so setting February and then day 1 on January 31 is February 1. */
    #pending: [year: number, month: number, day: number] | undefined;

    constructor(...given: unknown[]) {
      if (given.length > 0 && given.length < 3) throw new Error("A Calendar is always in the flow's zone and language");
      this.#date = Reflect.construct(values.Date, given);
    }

    #settled(): ScriptDate {
      if (this.#pending) this.#date.setFullYear(...this.#pending);
      this.#pending = undefined;
      return this.#date;
    }

    [standsFor](): ScriptDate {
      return this.getTime();
    }

    getTime(): ScriptDate {
      return values.dateAt(this.#settled().instant);
    }

    setTime(date: unknown): void {
      [this.#date, this.#pending] = [values.dateAt(values.instantOf(date)), undefined];
    }

    getTimeInMillis(): number {
      return this.#settled().getTime();
    }

    setTimeInMillis(milliseconds: unknown): void {
      this.setTime(Number(milliseconds));
    }

    get(number: number): number {
      return partOf(number)[1](values.wallOf(this.#settled()));
    }

    set(number: number, ...given: number[]): void {
      if (given.length > 1) {
        const numbers = [
          constants.YEAR,
          constants.MONTH,
          constants.DATE,
          constants.HOUR_OF_DAY,
          constants.MINUTE,
          constants.SECOND,
        ];
        return [number, ...given].forEach((value, at) => this.set(numbers[at], value));
      }
      const position = [constants.YEAR, constants.MONTH, constants.DATE].indexOf(number);
      if (position >= 0) {
        (this.#pending ??= [this.#date.getFullYear(), this.#date.getMonth(), this.#date.getDate()])[position] = Number(
          given[0],
        );
        return;
      }
      const [, read, unit, size = 1] = partOf(number);
      const wall = values.wallOf(number < constants.AM_PM ? this.#settled() : this.#date);
      this.#date = values.dateOnWall(addTime(wall, (given[0] - read(wall)) * size, unit));
    }

    add(number: number, amount: number): void {
      const [, , unit, size = 1] = partOf(number);
      this.#date = addToDate(values, this.#settled(), amount * size, unit);
    }

    getActualMaximum(number: number): number {
      const { year, month } = partsOf(values.wallOf(this.#settled()));
      if (number === constants.DATE) return daysInMonth(year, month);
      if (number === constants.DAY_OF_YEAR) return isLeapYear(year) ? 366 : 365;
      const most: Record<number, number> = { 2: 11, 7: 7, 10: 11, 11: 23, 12: 59, 13: 59, 14: 999 };
      if (number in most) return most[number];
      throw new Error(`getActualMaximum does not take ${partOf(number)[0][0]}`);
    }

    getActualMinimum(number: number): number {
      return number === constants.MONTH || number >= constants.AM_PM ? 0 : 1;
    }

    clear(): void {
      this.setTime(values.dateOnWall(0));
    }

    clone(): Calendar {
      const copy = new Calendar();
      copy.setTime(this);
      return copy;
    }

    compareTo(other: Calendar): number {
      return this.getTime().compareTo(other.getTime());
    }

    before(other: Calendar): boolean {
      return this.compareTo(other) < 0;
    }

    after(other: Calendar): boolean {
      return this.compareTo(other) > 0;
    }

    equals(other: Calendar): boolean {
      return this.compareTo(other) === 0;
    }
  }
  Object.assign(Calendar.prototype, constants);
  return Object.assign(Calendar, constants);
}
