import { SQL_TIME_MASK, withoutLastZeros } from "../../data/java-text.ts";
import type { Time, Zone } from "../../data/time.ts";
import { clockOf, millisecondsOf, shiftTime, timeFromMilliseconds } from "../../data/time.ts";

const PARTS = ["FullYear", "Month", "Date", "Hours", "Minutes", "Seconds", "Milliseconds"] as const;
const STATES_ZONE = /^\d{4}(-\d\d){0,2}$|\d\s*(Z|UTC?|GMT|[ECMP][SD]T)\b|:\d\d(\.\d+)?\s*[-+]\d/i;

/** A date in a script. Unlike JavaScript's, it keeps microseconds, and it has Java's comparison methods. */
export class ScriptDate extends Date {
  #microseconds = 0;
  #isGiven = false;
  #isTimestamp = false;

  /** For a date that does not come from `new Date`, in a dialect that spells those its own way. */
  markAsGiven(): void {
    this.#isGiven = true;
  }

  /** For a database's time, which such a dialect spells as SQL does. */
  markAsTimestamp(): void {
    this.#isTimestamp = true;
  }

  get isTimestamp(): boolean {
    return this.#isTimestamp;
  }

  get isGiven(): boolean {
    return this.#isGiven;
  }

  /** Throws `ValueError` for an invalid date, or one outside the years 1 to 9999. */
  get instant(): Time {
    return shiftTime(timeFromMilliseconds(this.getTime()), this.#microseconds);
  }

  set instant(instant: Time) {
    this.setTime(millisecondsOf(instant));
    this.#microseconds = clockOf(instant) % 1000;
  }

  compareTo(other: Date): number {
    return Math.sign(this.getTime() - other.getTime());
  }

  before(other: Date): boolean {
    return this.compareTo(other) < 0;
  }

  after(other: Date): boolean {
    return this.compareTo(other) > 0;
  }

  equals(other: unknown): boolean {
    return other instanceof Date && this.compareTo(other) === 0;
  }
}

export type DateMethodMasks = Record<`to${"Locale" | "LocaleDate" | "LocaleTime" | "Time"}String`, string>;

/** A `Date` whose local time is that of the flow's zone, whatever the machine's is. */
export function dateClassIn(
  zone: Zone,
  spell: (instant: Time, mask?: string) => string,
  masks?: DateMethodMasks,
): typeof ScriptDate {
  const toWall = (time: number) => (Number.isNaN(time) ? NaN : time + zone.offsetAt(time * 1000) / 1000);
  const fromWall = (wall: number) =>
    Number.isNaN(wall) ? NaN : millisecondsOf(zone.toInstant(timeFromMilliseconds(wall)));
  const parse = (text: string) =>
    STATES_ZONE.test(text) ? Date.parse(text) : fromWall(Date.parse(text + (/^[\d-]+T/.test(text) ? "Z" : " UTC")));
  const timeFor = (given: unknown[]): number => {
    if (given.length > 1) return fromWall(Date.UTC(...(given as [number, number])));
    if (given.length === 0) return Date.now();
    const value: unknown = given[0]?.valueOf() ?? given[0];
    return typeof value === "string" ? parse(value) : Number(value);
  };
  const wall = new Date(0);
  const wallOf = (date: Date) => {
    wall.setTime(toWall(date.getTime()));
    return wall;
  };

  class ZonedDate extends ScriptDate {
    static override parse = parse;

    constructor(...given: unknown[]) {
      super(timeFor(given));
    }

    override getDay(): number {
      return wallOf(this).getUTCDay();
    }

    override getTimezoneOffset(): number {
      return (this.getTime() - toWall(this.getTime())) / 60_000;
    }

    getYear(): number {
      return this.getFullYear() - 1900;
    }

    setYear(year: number): number {
      return this.setFullYear(year < 1000 ? year + 1900 : year);
    }

    override toDateString(): string {
      return wallOf(this)
        .toUTCString()
        .replace(/^(\w+), (\d+) (\w+) (\d+).*/, "$1 $3 $2 $4");
    }

    override toTimeString(): string {
      const minutes = Math.abs(Math.trunc(this.getTimezoneOffset()));
      const offset = String(Math.floor(minutes / 60) * 100 + (minutes % 60)).padStart(4, "0");
      return `${wallOf(this).toUTCString().slice(-12)}${this.getTimezoneOffset() > 0 ? "-" : "+"}${offset}`;
    }

    clone(): ZonedDate {
      const copy = new ZonedDate(0);
      copy.instant = this.instant;
      if (this.isGiven) copy.markAsGiven();
      if (this.isTimestamp) copy.markAsTimestamp();
      return copy;
    }

    override toJSON(): string {
      return this.isGiven ? this.toString() : super.toJSON();
    }

    override toString(): string {
      if (this.isGiven && this.isTimestamp) return withoutLastZeros(spell(this.instant, SQL_TIME_MASK));
      if (this.isGiven) return spell(this.instant);
      return Number.isNaN(this.getTime()) ? "Invalid Date" : `${this.toDateString()} ${this.toTimeString()}`;
    }
  }

  for (const part of PARTS) {
    const get = Date.prototype[`getUTC${part}`];
    const set = Date.prototype[`setUTC${part}`];
    ZonedDate.prototype[`get${part}`] = function (this: Date) {
      return get.call(wallOf(this));
    };
    ZonedDate.prototype[`set${part}`] = function (this: Date, ...values: [number]) {
      return this.setTime(fromWall(set.apply(wallOf(this), values)));
    };
  }
  for (const method of ["toLocaleString", "toLocaleDateString", "toLocaleTimeString"] as const) {
    ZonedDate.prototype[method] = function (
      this: Date,
      locale: Intl.LocalesArgument = "en-US",
      options?: Intl.DateTimeFormatOptions,
    ) {
      return (options?.timeZone ? new Date(this) : wallOf(this))[method](locale, { timeZone: "UTC", ...options });
    };
  }
  for (const [method, mask] of Object.entries(masks ?? {})) {
    ZonedDate.prototype[method as keyof DateMethodMasks] = function (this: ScriptDate) {
      return spell(this.instant, mask).replace("GMT+0000", "GMT-0000");
    };
  }
  // Unlike a class, JavaScript's Date may be called without `new`, and then gives the time as text.
  function ScriptsDate(...given: unknown[]) {
    return new.target ? new ZonedDate(...given) : new ZonedDate().toString();
  }
  ScriptsDate.prototype = ZonedDate.prototype;
  return Object.setPrototypeOf(ScriptsDate, ZonedDate);
}
