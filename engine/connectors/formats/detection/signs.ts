// What a column's values show beside their digits. Once they are loaded, nothing tells whether it was the same in each run.
import type { Field } from "../../../../shared/fields.ts";
import { isNumeric } from "../../../../shared/fields.ts";
import { currencySign, looksLikeNumber } from "./detect-number.ts";

export interface Sign {
  name: string;
  column: number;
  habit: "currency" | "percent" | "zeros";
  /** The currency, or else a value of the column. */
  way: string;
}

/** A text column is not looked through unless its start is mostly numbers. */
const FIRST_VALUES = 100;

const hasZeros = (value: string) => /^0\d+$/.test(value);
const isPercent = (value: string) => value.includes("%");
const shortest = (values: string[]) => values.reduce((one, other) => (other.length < one.length ? other : one));

export function currencySigns({ name, type, ...spelling }: Field, column: number): Sign[] {
  const symbol = [spelling, ...(spelling.alsoAccept ?? [])].find((each) => each.currencySymbol)?.currencySymbol;
  return symbol && isNumeric(type) ? [{ name, column, habit: "currency", way: currencySign(symbol) }] : [];
}

export function signsOf(field: Field, column: number, cells: readonly (string | null)[]): Sign[] {
  const { name, type } = field;
  if (type !== "text" && !isNumeric(type)) return [];
  const filled = (some: typeof cells) => some.map((cell) => cell?.trim() ?? "").filter(Boolean);
  const first = filled(cells.slice(0, FIRST_VALUES));
  if (type === "text" && first.filter(looksLikeNumber).length * 2 < first.length) return [];
  const numbers = filled(cells).filter((value) => /\d/.test(value) && (type !== "text" || looksLikeNumber(value)));
  if (numbers.length === 0) return [];
  const signs = currencySigns(field, column);
  // A bare number among percentages tells of a change, unless it is a slip whose row fails. Zero is the same in both.
  const isScaled = field.mask?.includes("%");
  const telling = numbers.filter((value) => /[1-9]/.test(value));
  const scale = telling.find((value) => isPercent(value) === Boolean(isScaled)) ?? telling.at(0);
  if (scale) signs.push({ name, column, habit: "percent", way: scale });
  const digits = numbers.filter((value) => /^\d+$/.test(value));
  const padded = digits.filter(hasZeros);
  // `007` beside `12` is padded to no width.
  const least = digits.length > 0 && shortest([...padded, ...digits]);
  if (least && (padded.length === 0 || hasZeros(least))) signs.push({ name, column, habit: "zeros", way: least });
  return signs;
}

/** How a column differs from an earlier run's, if its values would then be loaded with another meaning. */
export function changeOfSign({ name, habit, way }: Sign, before: string): string | undefined {
  if (habit === "currency")
    return way === before ? undefined : `${name} is in ${way}, but an earlier run read it in ${before}`;
  const change = `${name} has "${way}", but in an earlier run its values had the form "${before}"`;
  if (habit === "percent")
    return isPercent(way) === isPercent(before) ? undefined : `${change}, and a percent sign divides a value by 100`;
  const hasLost = hasZeros(before) && !hasZeros(way) && way.length < before.length;
  return hasLost ? `${change}, so a spreadsheet may have dropped its leading zeros` : undefined;
}

/** Codes that happen to need no zeros in one run do not make a later one forget them. */
export const isWorthNoting = ({ habit, way }: Sign) => habit !== "zeros" || hasZeros(way);

/** What is noted holds none of the user's values. */
export const shapeOf = ({ way }: Sign) => way.replace(/(?!^0)\d/g, "9");
