import type { Field } from "../../../../shared/fields.ts";
import { isNumeric } from "../../../../shared/fields.ts";
import type { Conventions } from "../../../../shared/flow.ts";
import type { Failure } from "../../../../shared/run.ts";
import { DECIMAL_MARK, MAY_BE_THOUSANDS, secondSpellingCheck } from "../../../data/codes.ts";
import { asText } from "../../../data/column.ts";
import { headingKind } from "../../formats/detection/heading-words.ts";
import type { TableColumn } from "../connections/catalog.ts";
import type { Stage } from "./fit-checks.ts";

/** As in `007`, `+49` and `1E3`. */
const CODE = /^\s*(-?0\d|\+\d|\d+e\d+\s*$)/i;
/** The same, less amounts such as `+4.50`. */
const STORED_CODE = /^\s*(-?0\d|\+\d+\s*$|\d+e\d+\s*$)/i;

const failing =
  (pattern: RegExp, failure: Failure): Stage =>
  (column, reject) => {
    asText(column).strings.forEach((text, row) => {
      if (text !== null && pattern.test(text)) reject(row, { ...failure, value: text });
    });
    return column;
  };

function isReadAsNumber({ type, content }: Field, target: TableColumn, { databaseCasts }: Conventions): boolean {
  const readsNumbers = isNumeric(target.type) && !target.untyped && !target.content && (content ?? "enum") === "enum";
  return type === "text" && readsNumbers && databaseCasts === "strict";
}

/** For text that is the key to a column of numbers. Fails `1.10` after `1.1`, as both would be one key. */
export function keySpellingChecks(field: Field, target: TableColumn, conventions: Conventions) {
  const mayMerge = isReadAsNumber(field, target, conventions) && !field.mask && headingKind(field.name) !== "amount";
  return mayMerge ? [secondSpellingCheck(field, true)] : [];
}

/**
 * For text and a column of numbers. Fails a code that would become another, as `007` would `7`, and a number such as
 * `1.250` whose point may separate thousands. A code does no harm where it is only `compared` by size.
 */
export function textNumberChecks(
  field: Field,
  target: TableColumn,
  conventions: Conventions,
  use: "stored" | "matched" | "compared",
): Stage[] {
  if (!isReadAsNumber(field, target, conventions)) return [];
  const { name, mask, decimalSymbol } = field;
  const column = `${target.name} is ${target.declared}`;
  const codes = failing(use === "stored" ? STORED_CODE : CODE, {
    field: name,
    code: "AMBIGUOUS",
    reason: `may be a code, but would be ${use} as a number`,
    detail: `${column}: make it a text column, or make the field a number in Select fields`,
  });
  const marks = failing(MAY_BE_THOUSANDS, {
    field: name,
    code: DECIMAL_MARK,
    reason: "is text that could have a decimal mark or a thousands separator",
    detail: `${column}: give the field the type decimal and its decimalSymbol, where it is read or in Select fields`,
  });
  const hasDecimalPoint = (decimalSymbol ?? (mask && ".")) === ".";
  return [...(mask || use === "compared" ? [] : [codes]), ...(hasDecimalPoint ? [] : [marks])];
}
