// A column of amounts, or of a workbook's dates, stays one in spite of a few damaged values, whose rows then fail.
import { isTemporal } from "../../../../shared/fields.ts";
import { SettingError } from "../../../base/errors.ts";
import { looksLikeNumber } from "./detect-number.ts";
import { looksLikeTime } from "./detect-time.ts";
import type { Habits, Reading } from "./detect-type.ts";
import { looksLikeValue, readingsOf, withoutNullWord } from "./detect-type.ts";
import { areFew, ONLY_DECIMAL_MARKS, quoteSome } from "./odd-values.ts";
import { headingKind, namesCode } from "./heading-words.ts";

type Column = readonly (string | null)[];

/** Whether `odd` values are slips among `count` others, and no sign that the column holds codes or words. */
export function areSlips(name: string, { type, scale, mask }: Reading, odd: readonly string[], count: number): boolean {
  if (!areFew(odd.length, count) || !odd.some((value) => /\d/.test(value)) || namesCode(name)) return false;
  if (isTemporal(type)) return true;
  const kind = headingKind(name);
  if (type === "integer")
    return kind === "amount" && odd.every((value) => /^[\dOoIl.,]*[OoIl.,][\dOoIl.,]*$/.test(value));
  return type === "decimal" && (kind === "amount" || mask !== undefined || (scale === 2 && kind === undefined));
}

export const slipsRemark = (name: string, { type }: Reading, odd: readonly string[]) =>
  `${name} is read as ${type}, which ${quoteSome(odd)} may not fit. A row fails if its value does not. To keep all as written, list the field as text`;

/** The dates of a column or, if it has more of them, its numbers with the commoner decimal mark. */
function mostAlike(values: string[]): string[] {
  const times = values.filter(looksLikeTime);
  if (times.length * 2 > values.length) return times;
  const numbers = values.filter((value) => looksLikeNumber(value));
  const [point, comma] = ONLY_DECIMAL_MARKS.map((pattern) => numbers.filter((value) => pattern.test(value)));
  const rarer = new Set(point.length < comma.length ? point : comma);
  return numbers.filter((value) => !rarer.has(value));
}

/** The values of a column that no one spelling reads, though it starts mostly with numbers or dates. */
function unreadable(column: Column, habits: Habits): string[] | undefined {
  const first = withoutNullWord(column.slice(0, 100)).values;
  if (first.filter(looksLikeValue).length * 2 <= first.length) return undefined;
  const { values } = withoutNullWord(column);
  return readingsOf(values, habits) ? undefined : values;
}

/** The values of one column in each of several files or sheets. */
export type ColumnByFile = (column: number) => { label: string; values: Column }[];

function refuseTwoSpellings(name: string, files: ReturnType<ColumnByFile>): void {
  const shown = files.flatMap(({ label, values: all }) => {
    const values = mostAlike(withoutNullWord(all).values);
    const waysOf = (some: string[]) => Object.keys(readingsOf(some)?.readings ?? {}).join();
    const way = waysOf(values);
    if (!/^(point|comma|\w+-first)$/.test(way)) return [];
    return { label, way, example: values.find((value) => waysOf([value]) === way) ?? values[0] };
  });
  const isMark = (way: string) => !way.endsWith("-first");
  const other = shown.find(({ way }) => way !== shown[0].way && isMark(way) === isMark(shown[0].way));
  if (!other) return;
  const has = ({ way, example }: typeof other) =>
    `${isMark(way) ? `a decimal ${way}` : `the ${way.replace("-", " ")}`} ("${example}")`;
  throw new SettingError(
    isMark(other.way) ? "decimalMark" : "dateOrder",
    `In ${name}, ${other.label} has ${has(other)}, and ${shown[0].label} has ${has(shown[0])}. ` +
      "Read each kind of file in a step of its own or with Drop folder, or list the field as text",
  );
}

/** The columns as their types are to be judged, and what to say of that. Throws if two files spell a column in two ways. */
export function withoutSlips(names: readonly string[], all: readonly Column[], habits: Habits, byFile?: ColumnByFile) {
  const remarks: string[] = [];
  const columns = all.map((column, index) => {
    const values = unreadable(column, habits);
    if (!values) return column;
    const name = names[index];
    if (byFile && !namesCode(name)) refuseTwoSpellings(name, byFile(index));
    const alike = new Set(mostAlike(values));
    const odd = values.filter((value) => !alike.has(value));
    const reading = Object.values(readingsOf([...alike], habits)?.readings ?? {}).at(0);
    if (!reading || !areSlips(name, reading, odd, alike.size)) return column;
    if (isTemporal(reading.type)) {
      // Dates that were typed by hand are kept as they are. Words among them get their remark from `oddValues`.
      if (odd.every(looksLikeValue)) remarks.push(`${name} is text only because of ${quoteSome(odd)}`);
      return column;
    }
    remarks.push(slipsRemark(name, reading, odd));
    const slips = new Set(odd);
    return column.filter((value) => !slips.has(value?.trim() ?? ""));
  });
  return { columns, remarks };
}
