// Values such as `13/10/2026` tell how those such as `01/10/2026` are read. But a few of them may be mistakes.
import type { Habits } from "./detect-type.ts";

const MAY_BE_THOUSANDS = /^[^\d.,]*[1-9]\d{0,2}[.,]\d{3}\D*$/;
const DAY_AND_MONTH = /^\D*(\d\d?)[-/.](\d\d?)[-/.]\d/;

/** Whether a value has two meanings, or shows which spelling it is in. Undefined if neither. */
export function roleOf(value: string, habit: keyof Habits): "open" | "telling" | undefined {
  if (habit === "decimalMark")
    return MAY_BE_THOUSANDS.test(value) ? "open" : /[.,]\d/.test(value) ? "telling" : undefined;
  const [, one, two] = DAY_AND_MONTH.exec(value)?.map(Number) ?? [];
  return one === two ? undefined : Math.max(one, two) > 12 ? "telling" : "open";
}

/** Counts of cells, with those together that differ only in their outer spaces. */
export function byTrimmed(counts: ReadonlyMap<string | null, number>): Map<string, number> {
  const sums = new Map<string, number>();
  for (const [value, count] of counts) if (value) sums.set(value.trim(), (sums.get(value.trim()) ?? 0) + count);
  return sums;
}

/** How many of a column's cells have each role. */
export function countRoles(values: readonly string[], habit: keyof Habits, cellsWith: (value: string) => number) {
  const counts = { open: 0, telling: 0 };
  for (const value of values) {
    const role = roleOf(value, habit);
    if (role) counts[role] += cellsWith(value);
  }
  return counts;
}

/** Whether so many telling values are too few to speak for so many open ones. */
const areStray = (telling: number, open: number) => open > telling * (telling > 2 ? 100 : 10);

/** What to make of telling values that go against a setting, against what is usual in such a file, or against nothing. */
export function weigh(telling: number, open: number, against?: "setting" | "usual"): "decide" | "fail" | "doubt" {
  if (against === "setting") {
    if (areStray(telling, open) || (telling === 1 && open > 1)) return "fail";
    return telling > Math.max(open, 2) ? "decide" : "doubt";
  }
  return areStray(telling, open) || (against && telling <= 2 && telling < open) ? "doubt" : "decide";
}
