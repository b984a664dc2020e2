import { withPlainRules } from "../../shared/conversion-rules.ts";
import type { Field, Spelling } from "../../shared/fields.ts";
import { isNumeric, isTemporal } from "../../shared/fields.ts";
import type { Fault } from "./masks/reading.ts";
import { misspelt } from "./masks/reading.ts";
import { nonFiniteFromText } from "./non-finite.ts";
import type { NumberType } from "./number-column.ts";
import { NumberColumn } from "./number-column.ts";
import type { Slices } from "./slices.ts";
import { allocateSlices } from "./slices.ts";
import type { ByteReader, ByteWriter, SpellingConventions } from "./spelling.ts";
import { byteReader, byteWriter } from "./spelling.ts";
import { isSpace } from "./text-edit.ts";
import { timeOf } from "./time.ts";
import type { Reject } from "./value.ts";
import { noteDecimals } from "./written-decimals.ts";

const LONGEST_LEADING_NUMBER = 100;

/** Spells single values that are not null. */
export function valueWriter(field: Field, conventions: SpellingConventions) {
  const writer = byteWriter(field, conventions);
  const column = new NumberColumn(field.type as NumberType, new Float64Array(1));
  let out = Buffer.alloc(0);
  return (value: number | bigint | string | boolean): string => {
    column.wide = undefined;
    column.set(0, value);
    const most = writer.mostBytes(column);
    if (most > out.length) out = Buffer.alloc(most);
    return out.toString("utf8", 0, writer.write(column, 0, out, 0));
  };
}

function expectation(field: Field, conventions: SpellingConventions): string {
  if (field.type === "boolean") return `expected ${[true, false].map(valueWriter(field, conventions)).join(" or ")}`;
  if (isTemporal(field.type)) {
    const time = timeOf(2024, 12, 31, field.type === "date" ? 0 : 23, 0);
    // Without a mask, the other spellings are those that the user chose. One with a plain clock stands for them.
    const chosen = field.mask ? undefined : field.alsoAccept?.find(({ mask }) => mask && !/[aS]/.test(mask));
    const spellings = chosen ? [{ ...field, ...chosen }, field] : [field];
    return `expected like ${[...new Set(spellings.map((each) => valueWriter(each, conventions)(time)))].join(" or ")}`;
  }
  const whole = field.type === "integer";
  const sample = { ...field, mask: field.mask || (whole ? "0" : "0.00") };
  return `expected like ${valueWriter(sample, conventions)(whole ? 1204 : 1204.5).trim()}`;
}

const DATE_IN_DIGITS = /^\d\d?[./-]\d\d?[./-]\d{2,4}\b/;

/** The first value with no digit among some text. */
function firstWord({ bytes, starts, ends }: Slices): string | undefined {
  for (let row = 0; row < starts.length; row++) {
    const text = starts[row] < ends[row] ? bytes.toString("utf8", starts[row], ends[row]).trim() : "";
    if (text && !/\d/.test(text)) return text.slice(0, 40);
  }
  return undefined;
}

/** For text that the field's own spelling does not read as it stands: spaces around it, then the other spellings. */
function secondChance(field: Field, conventions: SpellingConventions, read: ByteReader): ByteReader {
  const { name, type } = field;
  const trims = ({ ignoreSpaces = conventions.surroundingSpaces === "ignore" }: Pick<Field, "ignoreSpaces">) =>
    ignoreSpaces;
  const others = (field.alsoAccept ?? []).map((spelling) => ({
    read: byteReader(
      { name, type, zone: field.zone, locale: field.locale, century: field.century, ...spelling },
      conventions,
    ),
    trims: trims(spelling),
  }));
  const trimsOwn = trims(field);
  const fault = misspelt[type as NumberType];
  return (bytes, start, end, column, row) => {
    let first = start;
    let last = end;
    while (first < last && isSpace(bytes[first])) first++;
    while (first < last && isSpace(bytes[last - 1])) last--;
    if (first === last) return undefined;
    const found = trimsOwn && last - first < end - start ? read(bytes, first, last, column, row) : fault;
    if (!found) return undefined;
    for (const other of others) {
      if (!other.read(bytes, other.trims ? first : start, other.trims ? last : end, column, row)) return undefined;
    }
    if (field.ignoreTrailing && isNumeric(type)) {
      for (let stop = Math.min(end, start + LONGEST_LEADING_NUMBER) - 1; stop > start; stop--)
        if (!read(bytes, start, stop, column, row)) return undefined;
    }
    if (conventions.nonFiniteWords === "error") return found;
    const nonFinite = nonFiniteFromText(bytes.toString("latin1", first, last), type);
    if (nonFinite === undefined) return found;
    column.set(row, nonFinite);
    return undefined;
  };
}

/** As `dMy` for `dd.MM.yyyy`. */
const dateOrderOf = (mask: string) => [...new Set(mask.replace(/'[^']*'|[^yMd]/g, ""))].join("");

/** The other spellings that could make another value of the same text: by their decimal mark, or their order of day and month. */
function rivalSpellings(field: Field): Spelling[] {
  const { type, decimalSymbol, alsoAccept = [] } = field;
  if (isTemporal(type)) {
    const orders = new Set([field, ...alsoAccept].flatMap(({ mask = "" }) => dateOrderOf(mask) || []));
    const { zone, locale, century } = field;
    return orders.size > 1 ? alsoAccept.map((spelling) => ({ zone, locale, century, ...spelling })) : [];
  }
  return (isNumeric(type) && (decimalSymbol || !field.locale) ? alsoAccept : []).filter(
    (spelling) => spelling.decimalSymbol && spelling.decimalSymbol !== (decimalSymbol || "."),
  );
}

/** Fails the text that two of a field's spellings read as different values, as `1.250` or `03/04/2024`. */
function twoMeaningsCheck(field: Field, conventions: SpellingConventions, read: ByteReader) {
  const { name, type } = field;
  const rivals = rivalSpellings(field).map((spelling) =>
    byteReader({ name, type, ...spelling }, withPlainRules(conventions)),
  );
  if (rivals.length === 0) return undefined;
  const isTime = isTemporal(type);
  const spell = valueWriter({ name, type, zone: field.zone }, withPlainRules(conventions));
  const both = new NumberColumn(type as NumberType, new Float64Array(2));
  return ({ bytes, starts, ends }: Slices, column: NumberColumn, reject: Reject) => {
    const { values } = column;
    for (let row = 0; row < starts.length; row++) {
      if (Number.isNaN(values[row])) continue;
      let [start, end] = [starts[row], ends[row]];
      while (start < end && isSpace(bytes[start])) start++;
      while (start < end && isSpace(bytes[end - 1])) end--;
      const differs = (rival: ByteReader) => !rival(bytes, start, end, both, 1) && both.values[1] !== values[row];
      if ((!isTime && read(bytes, start, end, both, 0)) || !rivals.some(differs)) continue;
      const [one, other] = [column.get(row)!, both.get(1)!].map(spell);
      column.set(row, null);
      reject(row, {
        code: "TWO_MEANINGS",
        reason: isTime ? "could be either of two dates" : "could have a decimal mark or a thousands separator",
        field: name,
        value: bytes.toString("utf8", start, end),
        detail: `it is ${one} by ${isTime ? "one mask" : "the field's own spelling"}, and ${other} by one in Also accept (alsoAccept)`,
      });
    }
  };
}

/** Reads a column of text as a field's type. Empty or blank text is null. */
export function columnReader(field: Field, conventions: SpellingConventions) {
  const read = byteReader(field, conventions);
  const readAgain = secondChance(field, conventions, read);
  const checkMeanings = twoMeaningsCheck(field, conventions, read);
  const type = field.type as NumberType;
  const keepsZeros = type === "decimal" && conventions.decimalZeros === "keep";
  let expected: string | undefined;
  const failureOf = (fault: Fault, value: string, wordAmong: () => string) => {
    let detail = fault === misspelt[type] ? (expected ??= expectation(field, conventions)) : undefined;
    if (detail && /^[\u00a0\u202f]|[\u00a0\u202f]$/.test(value))
      detail = `it has a no-break space at one end; ${detail}`;
    // A good date comes here as text when a word in its column has kept a reader from detecting dates.
    else if (detail && isTemporal(field.type) && !field.mask && DATE_IN_DIGITS.test(value) && wordAmong())
      detail = `its column also has "${wordAmong()}", which makes a detected column text; ${detail}`;
    const { reason, code } = fault;
    return detail ? { reason, code, field: field.name, value, detail } : { reason, code, field: field.name, value };
  };
  return (cells: Slices, reject: Reject, column = new NumberColumn(type, new Float64Array(cells.starts.length))) => {
    const { bytes, starts, ends } = cells;
    const values = column.values.fill(NaN);
    const leftAny = read.everyday?.(cells, column) !== false;
    if (keepsZeros) noteDecimals(column, cells, (field.decimalSymbol || ".").charCodeAt(0), field.scale);
    let word: string | undefined;
    const wordAmong = () => (word ??= firstWord(cells) ?? "");
    for (let row = 0; leftAny && row < starts.length; row++) {
      const start = starts[row];
      const end = ends[row];
      if (start === end || !Number.isNaN(values[row])) continue;
      const fault = read(bytes, start, end, column, row);
      if (fault === undefined) continue;
      const second = readAgain(bytes, start, end, column, row);
      if (second)
        reject(
          row,
          failureOf(second === misspelt[type] ? fault : second, bytes.toString("utf8", start, end), wordAmong),
        );
    }
    checkMeanings?.(cells, column, reject);
    return column;
  };
}

export function writeColumn(writer: ByteWriter, column: NumberColumn): Slices {
  const { values } = column;
  const most = writer.mostBytes(column);
  const { starts, ends, ...room } = allocateSlices(values.length, values.length * Math.min(most, 24) + most);
  let { bytes } = room;
  let at = 0;
  for (let row = 0; row < values.length; row++) {
    if (at + most > bytes.length) bytes = Buffer.concat([bytes], bytes.length * 2);
    const isNull = Number.isNaN(values[row]);
    starts[row] = isNull ? -1 : at;
    ends[row] = isNull ? -1 : (at = writer.write(column, row, bytes, at));
  }
  return { bytes: bytes.subarray(0, at), starts, ends };
}
