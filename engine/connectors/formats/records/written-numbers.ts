import type { Field } from "../../../../shared/fields.ts";
import { isNumeric } from "../../../../shared/fields.ts";
import { asNumbers, asText } from "../../../data/column.ts";
import type { Converter } from "../../../data/convert.ts";
import { keepingConverter } from "../../../data/convert.ts";
import { spellsShortest } from "../../../data/float-spelling.ts";
import { ODD_FORM } from "../../../data/masks/number-forms.ts";
import type { NumberColumn } from "../../../data/number-column.ts";
import type { Slices } from "../../../data/slices.ts";
import type { SpellingConventions } from "../../../data/spelling.ts";
import type { TextColumn } from "../../../data/text-column.ts";
import type { Reject } from "../../../data/value.ts";
import { fitsFloat, noteDecimals } from "../../../data/written-decimals.ts";
import { SHORTENED } from "../detection/detect-number.ts";
import { namesCode } from "../detection/heading-words.ts";

const ZERO = 48;
const NINE = 57;
const MINUS = 45;
const PLUS = 43;
/** A float tells apart any numbers of up to this many digits. */
const FLOAT_DIGITS = 15;

/** The ways in which a value that reads as a number may be a code, or be more than its type holds. */
const losses = {
  LEADING_ZEROS: "would lose its leading zeros as a number",
  PLUS_SIGN: "would lose its plus sign as a number",
  LETTER_IN_NUMBER: "would lose its letter as a number",
  TOO_PRECISE: "has more digits than a float holds",
};

export const SHORTENED_CODE = "SHORTENED_CODE";

type Found = (row: number, loss: keyof typeof losses) => void;

export const isLoss = (code: string) => Object.hasOwn(losses, code) || code === SHORTENED_CODE;

function findLeadingMarks({ bytes, starts, ends }: Slices, mayHavePlus: boolean, found: Found): void {
  for (let row = 0; row < starts.length; row++) {
    let at = starts[row];
    if (at < 0 || bytes[at] > ZERO) continue;
    while (at < ends[row] && (bytes[at] <= 32 || bytes[at] === MINUS)) at++;
    if (at + 1 >= ends[row]) continue;
    if (bytes[at] === ZERO && bytes[at + 1] >= ZERO && bytes[at + 1] <= NINE) found(row, "LEADING_ZEROS");
    else if (bytes[at] === PLUS && !mayHavePlus) found(row, "PLUS_SIGN");
  }
}

/** Finds codes such as `12E3`, which programs do not write for a number. */
function findLetters({ bytes, starts, ends }: Slices, values: Float64Array, found: Found): void {
  for (let row = 0; row < starts.length; row++) {
    const end = ends[row];
    if (end - starts[row] < 3 || (bytes[end - 2] <= NINE && bytes[end - 3] <= NINE)) continue;
    if (!Number.isNaN(values[row]) && /^\d+e\d+$/i.test(bytes.toString("latin1", starts[row], end)))
      found(row, "LETTER_IN_NUMBER");
  }
}

/** Fails codes such as `4.00638E+12`, each of which may stand for many. */
function rejectShortened(field: string, text: TextColumn, reject: Reject): void {
  const { bytes, starts, ends } = text.slices;
  for (let row = 0; row < starts.length; row++) {
    if (starts[row] < 0 || bytes[ends[row] - 3] !== PLUS) continue;
    const value = String(text.get(row));
    const reason = "has lost its last digits in a spreadsheet";
    const detail = "save the file again with that column formatted as text";
    if (SHORTENED.test(value)) reject(row, { field, value, code: SHORTENED_CODE, reason, detail });
  }
}

/** The same for text fields. Under a name that is not a code's, only as many digits as a spreadsheet leaves count. */
export function rejectShortenedCodes(fields: Field[], cells: TextColumn[], reject: Reject): void {
  for (const [at, { name, type }] of fields.entries()) {
    if (type !== "text") continue;
    rejectShortened(name, cells[at], (row, failure) => {
      if (namesCode(name) || /\d{4}E/.test(failure.value!)) reject(row, failure);
    });
  }
}

/** Sees to it that numbers which were written differently stay different: by their decimals, or else by failing the row. */
export function keepAsWritten(field: Field, text: TextColumn, column: NumberColumn, reject: Reject): void {
  const { name, type, scale, decimalSymbol = ".", alsoAccept = [] } = field;
  const cells = text.slices;
  const found: Found = (row, code) => {
    if (!column.isNull(row)) reject(row, { field: name, code, reason: losses[code], value: String(text.get(row)) });
  };
  const mayHavePlus = type !== "integer" || [field, ...alsoAccept].some(({ mask }) => mask?.includes("+"));
  // The reader may have seen that they are all plain.
  if (!column.spelt || (column.spelt.forms & ODD_FORM) !== 0) {
    findLeadingMarks(cells, mayHavePlus, found);
    if (type === "integer") findLetters(cells, column.values, found);
  }
  if (type === "decimal") noteDecimals(column, cells, decimalSymbol.charCodeAt(0), scale);
  if (type !== "integer" && namesCode(name)) rejectShortened(name, text, reject);
  for (let row = 0; type === "float" && row < column.length; row++) {
    const isLong = cells.ends[row] - cells.starts[row] > FLOAT_DIGITS;
    if (!isLong || spellsShortest(column.values[row], cells.bytes, cells.starts[row], cells.ends[row])) continue;
    if (!fitsFloat(String(text.get(row)), column.values[row])) found(row, "TOO_PRECISE");
  }
}

/** As `keepingConverter`, but text that becomes a number is kept as it was written. */
export function asWrittenConverter(from: Field, to: Field, conventions: SpellingConventions): Converter {
  const convert = keepingConverter(from, to, conventions);
  if (from.type !== "text" || !isNumeric(to.type)) return convert;
  return (column, reject) => {
    const numbers = convert(column, reject);
    keepAsWritten(to, asText(column), asNumbers(numbers), reject);
    return numbers;
  };
}
