import { isNumeric, isTemporal } from "../../../../shared/fields.ts";
import { SettingError, withFixes } from "../../../base/errors.ts";
import type { Habits } from "../detection/detect-type.ts";
import { detectFields } from "../detection/detect-type.ts";
import type { ReadSettings } from "./input-settings.ts";
import type { Layout } from "./layout.ts";

/** Files with semicolons mostly come from where the comma is the decimal mark, so there `1.234` stays in doubt. */
export const usualIn =
  (separator: string) =>
  (value: string): Habits =>
    separator.startsWith(",") || (!separator.startsWith(";") && value.includes(".")) ? { decimalMark: "point" } : {};

/** Which of the day and the month a date's mask has first, if both are numbers. */
const orderOf = ({ mask = "" }: { mask?: string }) =>
  /^dd\WMM\W/.test(mask) ? "day" : /^MM\Wdd\W/.test(mask) ? "month" : undefined;

/**
 * Of several files, each is read by the spelling that was detected for all. Throws if this one by itself would be read
 * otherwise, or if it leaves that open and has another separator than the files that settled it.
 */
export function checkOwnSpelling({ separator, columns, firstRows, place }: Layout, settings: ReadSettings): void {
  const { fields, separators, decimalMark } = settings;
  if (!separators) return;
  const isOfOtherKind = separators.some((each) => each !== separator);
  if (!isOfOtherKind && !fields.some((field) => field.decimalSymbol ?? orderOf(field))) return;
  const { data } = firstRows();
  if (data.length === 0) return;
  const values = columns.map((column) => data.map(({ cells }) => cells[column] ?? null));
  const names = fields.map(({ name }) => name);
  const own = detectFields(names, values, settings, usualIn(separator));
  const doubt = own.doubts.find(({ column }) => isNumeric(fields[column].type) || isTemporal(fields[column].type));
  if (doubt && isOfOtherKind) {
    const message = `${place.label} has another separator than the other files, and its ${doubt.message}`;
    throw withFixes(new SettingError(doubt.setting, message), doubt.fixes);
  }
  for (const [index, { name, type, decimalSymbol }] of fields.entries()) {
    const [order, ownOrder] = [fields[index], own.fields[index]].map(orderOf);
    if (order && ownOrder && order !== ownOrder)
      throw new SettingError(
        "dateOrder",
        `${place.label} has the ${ownOrder} first in ${name}, and another file the ${order}. Read each kind of file in a step of its own`,
      );
    if (decimalMark || !isNumeric(type) || !isNumeric(own.fields[index].type)) continue;
    const marked = values[index].find((value) => /\d[.,]\d/.test(value ?? ""));
    const differs = marked ? own.fields[index].decimalSymbol !== decimalSymbol : isOfOtherKind && separator === ",";
    if (!differs || (!marked && !decimalSymbol)) continue;
    const [mark, other] = decimalSymbol ? ["comma", "point"] : ["point", "comma"];
    const message =
      `${place.label} seems to have a decimal ${other} in ${name}${marked ? ` ("${marked}")` : ""}, and another file a ` +
      `decimal ${mark}. Read each kind of file in a step of its own, or set Decimal mark (decimalMark) for all`;
    throw withFixes(new SettingError("decimalMark", message), [
      { label: `The ${mark} is the decimal mark in all`, settings: { decimalMark: mark } },
    ]);
  }
}
