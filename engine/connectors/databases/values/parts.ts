/* The values inside PostgreSQL's arrays, ranges, composite values and intervals, which it rounds as it does any other. */
import { parse } from "postgres-array";
import { asText, columnOf } from "../../../data/column.ts";
import type { PartStep } from "../drivers/dialect.ts";
import type { Stage } from "./fit-checks.ts";
import { TOO_PRECISE } from "./fit-checks.ts";

const MEMBER = /,((?:"(?:[^"\\]|\\[^])*"|\\[^]|[^,"\\])*)/g;

/** What stands between the brackets of a range or a composite value. Nothing is null. */
function membersOf(text: string): (string | null)[] {
  const inner = /^\s*[[(]([^]*)[\])]\s*$/.exec(text)?.[1];
  if (inner === undefined) return [];
  const unquoted = (member: string) => member.replace(/\\([^])|"/g, "$1");
  return Array.from(`,${inner}`.matchAll(MEMBER), ([, member]) => (member ? unquoted(member) : null));
}

/** The server refuses an array that cannot be read here. */
function itemsOf(text: string): (string | null)[] {
  try {
    return parse(text.trim()).flat(Infinity);
  } catch {
    return [];
  }
}

function within(text: string, step: PartStep): (string | null)[] {
  if (step === "item") return itemsOf(text);
  if (step === "range") return text.match(/[[(][^\])]*[\])]/g) ?? [];
  return step === "bound" ? membersOf(text) : membersOf(text).slice(step, step + 1);
}

/** Fails the rows in which `fit` finds a value at this path too precise. Other faults are left to the server. */
export const partCheck =
  (path: PartStep[], fit: Stage): Stage =>
  (column, reject) => {
    const rows: number[] = [];
    const values: string[] = [];
    asText(column).strings.forEach((text, row) => {
      let found = text === null ? [] : [text];
      for (const step of path) found = found.flatMap((each) => within(each, step)).filter((each) => each !== null);
      for (const value of found) rows[values.push(value) - 1] = row;
    });
    const failed = new Set<number>();
    fit(columnOf("text", values), (at, failure) => {
      if (failure.code !== TOO_PRECISE || failed.has(rows[at])) return;
      failed.add(rows[at]);
      reject(rows[at], failure);
    });
    return column;
  };

type Measure = "months" | "days" | "seconds";

/** The first pattern that fits a unit's name decides. */
const units: [RegExp, Measure, number][] = [
  [/^mil(s?$|len)/, "months", 12_000],
  [/^c/, "months", 1200],
  [/^dec/, "months", 120],
  [/^y/, "months", 12],
  [/^mon/, "months", 1],
  [/^w/, "days", 7],
  [/^d/, "days", 1],
  [/^h/, "seconds", 3600],
  [/^(ms|milli)/, "seconds", 1e-3],
  [/^(us|micro)/, "seconds", 1e-6],
  [/^m/, "seconds", 60],
  [/^s/, "seconds", 1],
];

/** Whether an interval, in any of PostgreSQL's spellings, has nothing finer than the `last` field of its column. */
export function endsAtField(given: string, last: string): boolean {
  const text = given
    .toLowerCase()
    .replace(/^\s*p([^t]*)t?/, (_, days: string) => `${days.replace("m", "mon")} `)
    .replace(/(\d+):(\d+)(?::([\d.]+))?/, (_, hours, minutes, seconds = 0) => `${hours}h ${minutes}m ${seconds}s`)
    .replace(/(\d+)-(\d+)(?![\d.]*\s*[a-z])/, "$1y $2mon")
    .replace(/(\d)\s+(?=[-+]?\d+h)/, "$1d ");
  const sum = { months: 0, days: 0, seconds: 0 };
  for (const [, number, name] of text.matchAll(/(\d*\.?\d+)\s*([a-z]*)/g)) {
    const unit = units.find(([pattern]) => pattern.test(name || last));
    if (unit) sum[unit[1]] += Number(number) * unit[2];
  }
  const seconds = sum.seconds + (sum.days % 1) * 86_400;
  if (last === "hour" || last === "minute") return seconds % (last === "hour" ? 3600 : 60) === 0;
  if (last === "day") return seconds === 0;
  return seconds === 0 && sum.days === 0 && sum.months % (last === "year" ? 12 : 1) === 0;
}
