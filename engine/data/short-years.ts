import type { Field, Spelling } from "../../shared/fields.ts";
import type { NumberColumn } from "./number-column.ts";
import type { TextColumn } from "./text-column.ts";
import { timeOf } from "./time.ts";
import type { Reject } from "./value.ts";

export const SHORT_YEAR = "SHORT_YEAR";

export const centuries = {
  past: "This year or earlier",
  "from-2000": "2000 or later",
  near: "Up to 20 years ahead",
} satisfies Record<NonNullable<Spelling["century"]>, string>;

const thisYear = () => new Date().getUTCFullYear();

/** The first of the hundred years that two digits stand for. */
export const firstShortYear = ({ century = "near" }: Spelling) =>
  ({ past: thisYear() - 99, "from-2000": 2000, near: thisYear() - 80 })[century];

/** The years that two digits can be taken for without asking. Others are as likely births as due dates. */
export const likelyYears = () => ({ first: thisYear() - 50, last: thisYear() + 3 });

export const hasOpenCentury = (field: Spelling & Pick<Field, "alsoAccept">) =>
  !field.century && [field, ...(field.alsoAccept ?? [])].some(({ mask = "" }) => /(?<!y)yy(?!y)/.test(mask));

/** Fails the times that were read from a year of two digits, and lie outside the likely years. */
export function rejectUnlikelyYears({ name }: Field, text: TextColumn, column: NumberColumn, reject: Reject): void {
  const { first, last } = likelyYears();
  const [start, end] = [first, last + 1].map((year) => Number(timeOf(year, 1, 1, 0, 0)));
  for (let row = 0; row < column.length; row++) {
    if (column.isNull(row) || (column.values[row] >= start && column.values[row] < end)) continue;
    const value = String(text.get(row));
    if (/(?<![\d+]|:\d\d[.\s]?-?)\d{4}(?!\d)/.test(value)) continue;
    const detail = "list the field with its century";
    reject(row, { field: name, code: SHORT_YEAR, reason: "has a year that may be in either century", value, detail });
  }
}
