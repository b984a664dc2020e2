/* Rows that are appended must be written as the file's own are. Each check throws with the settings that would do that. */
import type { Field, Spelling } from "../../../../shared/fields.ts";
import { isNumeric, isTemporal } from "../../../../shared/fields.ts";
import { SettingError, withFixes } from "../../../base/errors.ts";
import type { FileInfo } from "../../../sdk/file-system.ts";
import type { Encoding } from "../../files/encoding.ts";
import { byteOrderMark } from "../../files/encoding.ts";
import { isUtf8File } from "../../files/file-ends.ts";
import type { Compression } from "../../files/input-file.ts";
import type { Habits } from "../detection/detect-type.ts";
import { detectFields } from "../detection/detect-type.ts";
import type { OutputSettings } from "./output-settings.ts";
import { usualIn } from "./own-spelling.ts";

export async function checkEncoding(
  file: FileInfo,
  head: Buffer,
  compression: Compression,
  encoding: Encoding,
  label: string,
): Promise<void> {
  function refuse(own: string, described = `is in ${own}`): never {
    const message = `Cannot add rows in ${encoding.name} to ${label}, which ${described}. Set Encoding to that`;
    throw withFixes(new SettingError("encoding", message), [{ label: `Write ${own}`, settings: { encoding: own } }]);
  }
  const mark = byteOrderMark(head);
  if (mark && !head.subarray(0, mark.length).equals(encoding.encode(Buffer.from("\uFEFF")))) refuse(mark.name);
  if (mark || !(encoding.utf8 || encoding.singleByte)) return;
  const isUtf8 = await isUtf8File(file, compression);
  if (isUtf8 === true && !encoding.utf8) refuse("UTF-8");
  if (isUtf8 === false && encoding.utf8) refuse("windows-1252", "has another encoding, such as windows-1252");
}

const separators = { ",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars" };

/** `fits` tells whether a separator cuts the file into the step's columns. */
export function checkSeparator(own: string, fits: (separator: string) => boolean, label: string): void {
  const [separator, name] = (!fits(own) && Object.entries(separators).find(([each]) => fits(each))) || [];
  if (!separator) return;
  const message = `Cannot add rows to ${label}: it is separated by ${name}, and this step's rows are not. Set Separator to that`;
  throw withFixes(new SettingError("separator", message), [{ label: `Separate by ${name}`, settings: { separator } }]);
}

const hasFraction = ({ type }: Field) => type === "decimal" || type === "float";

/** What a field must change to be spelt as `theirs`, a column of the file. A mask that the user chose is left alone. */
function changeOf(field: Field, theirs: Field, fileHasComma: boolean): Spelling | undefined {
  const { mask, locale } = theirs;
  if (isTemporal(field.type) || field.type === "boolean") {
    // Any program reads ISO 8601 with a space for its T, or without seconds, alike.
    const isOther = theirs.type === field.type && mask && !mask.startsWith("yyyy-MM-dd");
    return isOther && !field.mask ? { mask, ...(locale && { locale }) } : undefined;
  }
  if (!hasFraction(field)) return undefined;
  const hasComma = hasFraction(theirs) ? theirs.decimalSymbol === "," : fileHasComma || field.decimalSymbol === ",";
  const change = {
    ...(hasComma !== (field.decimalSymbol === ",") && {
      decimalSymbol: hasComma ? "," : ".",
      ...(field.mask?.includes(",") && { groupingSymbol: hasComma ? "." : "," }),
    }),
    ...(isNumeric(theirs.type) && mask?.includes("%") && !field.mask && { mask: "0.############%" }),
  };
  return Object.keys(change).length > 0 ? change : undefined;
}

/** `columns` has the file's first values for each of `fields`, which are spelt as the step would write them. */
export function checkSpelling(
  fields: Field[],
  columns: string[][],
  separator: string,
  settings: OutputSettings,
  label: string,
): void {
  const names = fields.map(({ name }) => name);
  const changesBy = (habits: Habits) => {
    const theirs = detectFields(names, columns, { ...habits, trailingZeros: "same" }, usualIn(separator)).fields;
    const hasComma = theirs.some(({ decimalSymbol }) => decimalSymbol === ",");
    return fields.map((field, index) => changeOf(field, theirs[index], hasComma));
  };
  const byDay = changesBy({ dateOrder: "day-first" });
  const index = byDay.findIndex(Boolean);
  if (index < 0) return;
  const byMonth = changesBy({ dateOrder: "month-first" });
  const listed = settings.fields.length > 0 ? settings.fields : names.map((name) => ({ name }));
  const fix = (changes: typeof byDay, order = "") => ({
    label: `Spell values as the file does${order}`,
    settings: { fields: listed.map((field, at) => ({ ...field, ...changes[at] })) },
  });
  const isOpen = detectFields(names, columns).doubts.some(({ setting }) => setting === "dateOrder");
  const example = columns[index].find(Boolean);
  const wanted = Object.entries(byDay[index]!).map(([key, value]) => `${key} "${String(value)}"`);
  const message =
    `Cannot add rows to ${label}: it spells ${names[index]} in another way than this step would${example ? `, as in "${example}"` : ""}. ` +
    `Give the field the file's spelling, such as ${wanted.join(" and ")}`;
  throw withFixes(
    new SettingError("fields", message),
    isOpen ? [fix(byDay, ", day first"), fix(byMonth, ", month first")] : [fix(byDay)],
  );
}
