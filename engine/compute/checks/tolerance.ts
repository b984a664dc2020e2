import type { SettingPath } from "../../../shared/settings.ts";
import { SettingError } from "../../base/errors.ts";
import type { Exact } from "../../data/exact.ts";
import { compareExact, decimalFromText, multiplyDecimals, negateDecimal, toDecimal } from "../../data/exact.ts";

export const sizeOf = (value: Exact) => (compareExact(value, 0) < 0 ? negateDecimal(toDecimal(value)) : value);

/** Whether a deviation is tolerated. A percentage is of `whole`. */
export type Tolerance = (deviation: Exact, whole: Exact) => boolean;

export function toleranceOf(text: string | undefined, setting: SettingPath): Tolerance {
  const [, number, percent] = /^(\d{1,30}(?:\.\d{1,30})?) ?(%?)$/.exec(text?.trim() || "0") ?? [];
  if (!number) throw new SettingError(setting, `The tolerance "${text}" is not like 10 or 0.5%`);
  const amount = decimalFromText(number);
  if (!percent) return (deviation) => compareExact(deviation, amount) <= 0;
  return (deviation, whole) =>
    compareExact(multiplyDecimals(deviation, 100), multiplyDecimals(sizeOf(whole), amount)) <= 0;
}
