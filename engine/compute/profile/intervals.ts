import type { FieldType } from "../../../shared/fields.ts";
import { isTemporal } from "../../../shared/fields.ts";
import { decimalToText } from "../../data/exact.ts";

/** Cuts numbers or times into numbered intervals with round ends. */
export interface Intervals {
  /** As in `month` or `0.5`. */
  name: string;
  /** Each interval of the next such ones is made of whole intervals of these. */
  nests: boolean;
  indexOf(value: number): number;
  startOf(index: number): number;
  label(index: number): string;
}

const DAY = 86_400e6;
/** Narrower intervals than this part of a number could not be told apart. */
const PRECISION = 1e-14;

const isoOf = (microseconds: number) => new Date(Math.floor(microseconds / 1000)).toISOString().replace("T", " ");

/** A bound that need not be a value of the column. */
export function boundText(bound: number, type: FieldType): string {
  if (!isTemporal(type)) return Math.abs(bound) < 1e21 && Math.abs(bound) > 1e-12 ? decimalToText(bound) : `${bound}`;
  return isoOf(bound).slice(0, bound % DAY === 0 ? -14 : -5);
}

function ofNumbers(multiple: number, power: number, type: FieldType): Intervals {
  const scale = Number(`1e${Math.abs(power)}`);
  const startOf = (index: number) => (power < 0 ? (index * multiple) / scale : index * multiple * scale);
  const width = startOf(1);
  const text = (bound: number) => boundText(Number(bound.toPrecision(15)), type);
  return {
    name: text(width),
    nests: multiple === 1,
    startOf,
    indexOf(value) {
      // The division may be off by a rounding.
      const index = Math.floor(value / width);
      return value < startOf(index) ? index - 1 : value >= startOf(index + 1) ? index + 1 : index;
    },
    label(index) {
      const [from, to] = [startOf(index), startOf(index + 1)];
      if (type !== "integer" || Math.abs(to) > 1e15) return `${text(from)} to under ${text(to)}`;
      return width === 1 ? text(from) : `${text(from)} to ${text(to - 1)}`;
    },
  };
}

/** `cut` is how much of the end of an ISO time its labels leave out. */
const ofClock = (name: string, width: number, cut: number): Intervals => ({
  name,
  nests: true,
  indexOf: (value) => Math.floor(value / width),
  startOf: (index) => index * width,
  label: (index) => isoOf(index * width).slice(0, -cut),
});

function ofMonths(name: string, months: number): Intervals {
  const startOf = (index: number) => new Date(0).setUTCFullYear(0, index * months) * 1000;
  const yearOf = (index: number) => Math.floor((index * months) / 12);
  return {
    name,
    nests: true,
    startOf,
    indexOf(value) {
      const date = new Date(Math.floor(value / DAY) * (DAY / 1000));
      return Math.floor((date.getUTCFullYear() * 12 + date.getUTCMonth()) / months);
    },
    label(index) {
      if (months === 1) return isoOf(startOf(index)).slice(0, -17);
      if (months === 3) return `${yearOf(index)} Q${(index & 3) + 1}`;
      return months === 12 ? `${yearOf(index)}` : `${yearOf(index)} to ${yearOf(index + 1) - 1}`;
    },
  };
}

const ofDays = [
  ofClock("day", DAY, 14),
  ofMonths("month", 1),
  ofMonths("quarter", 3),
  ofMonths("year", 12),
  ...[5, 10, 100, 1000, 100_000].map((years) => ofMonths(`${years} years`, years * 12)),
];
const ofTimes = [
  ofClock("second", 1e6, 5),
  ofClock("10 seconds", 10e6, 5),
  ofClock("minute", 60e6, 8),
  ofClock("10 minutes", 600e6, 8),
  ofClock("hour", 3600e6, 8),
  ofClock("6 hours", DAY / 4, 8),
  ...ofDays,
];

/** Ever wider intervals for values from `least` to `most`. The first of those for numbers gives at most `count` or so. */
export function* widening(type: FieldType, least: number, most: number, count: number): Generator<Intervals> {
  if (isTemporal(type)) return yield* type === "date" ? ofDays : ofTimes;
  const narrowest = Math.max(most / count - least / count, Math.max(-least, most) * PRECISION, 1e-300);
  for (let power = Math.max(Math.floor(Math.log10(narrowest)), type === "integer" ? 0 : -300); power < 308; power++)
    for (const multiple of [1, 2, 5]) yield ofNumbers(multiple, power, type);
}
