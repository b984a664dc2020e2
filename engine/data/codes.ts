/* A decimal that was only detected may be a code. See `Field.mayBeCode`. */
import type { Field } from "../../shared/fields.ts";
import { defaultConventions } from "../../shared/flow.ts";
import type { Column } from "./column.ts";
import { asNumbers, asText } from "./column.ts";
import { converter, throwFailure } from "./convert.ts";
import { decimalToText, scaleOf } from "./exact.ts";
import { NumberColumn } from "./number-column.ts";
import type { Reject } from "./value.ts";
import { noteDecimals, notesWithoutScale } from "./written-decimals.ts";
import { slicesToStrings } from "./slices.ts";
import { TextColumn } from "./text-column.ts";

export const isCode = ({ type, mayBeCode }: Field) => type === "decimal" && mayBeCode === true;

const spell = converter({ name: "", type: "decimal" }, { name: "", type: "text" }, defaultConventions);

/** Decimals as text that still reads as a plain number, but has the digits that were written: `1.10` for `1,10`. */
export function codeTexts(column: Column): TextColumn {
  const { written, values } = asNumbers(column);
  const plain = asText(spell(column, throwFailure));
  if (!written) return plain;
  return TextColumn.fromStrings(
    slicesToStrings(written).map((text, row) => {
      const digits = text?.trim().replace(",", ".");
      return digits && Number(digits) === values[row] && /^-?\d+(\.\d+)?$/.test(digits) ? digits : plain.strings[row];
    }),
  );
}

export const LAST_ZERO = "LAST_ZERO";
export const DECIMAL_MARK = "DECIMAL_MARK";

/** As `1.250`, which is 1250 where the comma is the decimal mark. */
export const MAY_BE_THOUSANDS = /^\s*[-+]?[1-9]\d{0,2}\.\d{3}\s*$/;

const merging = (field: string, value: string) => ({
  field,
  value,
  code: LAST_ZERO,
  reason: "may be a code, but here 1.1 and 1.10 would be one number",
});

/**
 * For where a code must become a number. Fails the values that could then be one with another: those whose last zeros
 * are not how the field's values are usually written, as `1.10` among `2.5`, or `1.1` among `2.50`.
 */
export function rejectMergingCodes({ name, scale = 0 }: Field, column: Column, reject: Reject): void {
  const { written, values, wide } = asNumbers(column);
  for (let row = 0; (written || scale > 1) && row < values.length; row++) {
    if (Number.isNaN(values[row])) continue;
    const long = wide?.get(row)?.toString();
    const needed = long === undefined ? scaleOf(values[row]) : (long.split(".")[1]?.length ?? 0);
    const text =
      written && written.starts[row] >= 0 && written.bytes.toString("utf8", written.starts[row], written.ends[row]);
    const decimals = text ? (/^\s*\d+[.,](\d+)\s*$/.exec(text)?.[1].length ?? 0) : values[row] < 0 ? 0 : needed;
    if (decimals < scale ? decimals <= 0 : decimals <= Math.max(needed, scale, 1)) continue;
    reject(row, {
      ...merging(name, text || (long ?? decimalToText(values[row]))),
      detail: "where it is read, list the field as text, or as a decimal if they are the same",
    });
  }
}

const MOST_SPELLINGS = 100_000;

/** The same for text, over all the batches that it is given: fails a second way to write one number. In a key, `1` and `1.0` count too. */
export function secondSpellingCheck({ name }: Field, isKey = false) {
  const spelt = isKey ? /^-?\d+(\.\d+)?$/ : /^\d+\.\d+$/;
  const spellings = new Map<string, string>();
  const detail = "make its column text, or list the field as a decimal where it is read";
  return (column: Column, reject: Reject) =>
    asText(column).strings.forEach((text, row) => {
      if (text === null || !spelt.test(text)) return;
      const number = text.includes(".") ? text.replace(/\.?0*$/, "") : text;
      if ((spellings.get(number) ?? text) !== text) reject(row, { ...merging(name, text), detail });
      else if (spellings.size < MOST_SPELLINGS) spellings.set(number, text);
    });
}

/** Decimals that are written as before, though their field no longer has this scale. */
export function withoutScale(column: Column, scale: number): Column {
  const given = asNumbers(column);
  const kept = new NumberColumn(given.type, given.values, given.wide, notesWithoutScale(given, scale));
  kept.written = given.written;
  return kept;
}

/** Decimals that were not read, as if they had been written with at least the decimals of their field. */
export function inUsualDigits(field: Field, column: Column): Column {
  const padded = codeTexts(column).strings.map((text) =>
    text?.includes(".") ? text.padEnd(text.indexOf(".") + 1 + (field.scale ?? 0), "0") : text,
  );
  return codeReader(field)(TextColumn.fromStrings(padded), throwFailure);
}

/** Reads what `codeTexts` gave back into a field of decimals. */
export function codeReader(field: Field) {
  const read = converter({ name: field.name, type: "text" }, field, defaultConventions);
  return (texts: Column, reject: Reject): Column => {
    const cells = asText(texts).slices;
    const column = asNumbers(read(texts, reject));
    noteDecimals(column, cells, ".".charCodeAt(0), field.scale);
    column.keepSource({ cells, withNulls: false });
    return column;
  };
}
