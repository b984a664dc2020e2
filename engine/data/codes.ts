/* A decimal that was only detected may be a code. See `Field.mayBeCode`. */
import type { Field } from "../../shared/fields.ts";
import { defaultConventions } from "../../shared/flow.ts";
import type { Column } from "./column.ts";
import { asNumbers, asText } from "./column.ts";
import { converter, throwFailure } from "./convert.ts";
import type { Reject } from "./value.ts";
import { noteDecimals } from "./written-decimals.ts";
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
