import type { Field } from "../../../../shared/fields.ts";
import { isNumeric } from "../../../../shared/fields.ts";
import type { Conventions } from "../../../../shared/flow.ts";
import type { Column } from "../../../data/column.ts";
import { asText } from "../../../data/column.ts";
import type { Reject } from "../../../data/value.ts";
import type { TableColumn } from "../connections/catalog.ts";

/** As in `007`, `+49` and `1E3`. */
const CODE = /^\s*(-?0\d|\+\d|\d+e\d+\s*$)/i;

/** For a text key and a column of numbers: fails a code that would find the row of another, as `007` that of `7`. */
export function codeCheck({ name, type, mask, content }: Field, target: TableColumn, { databaseCasts }: Conventions) {
  const readsNumbers = isNumeric(target.type) && !target.untyped && !target.content && (content ?? "enum") === "enum";
  if (type !== "text" || mask || !readsNumbers || databaseCasts === "loose") return undefined;
  const failure = {
    field: name,
    code: "AMBIGUOUS",
    reason: "may be a code, but would be matched as a number",
    detail: `${target.name} is ${target.declared}: make it a text column, or make the field a number in Select fields`,
  };
  return (column: Column, reject: Reject) =>
    asText(column).strings.forEach((text, row) => {
      if (text !== null && CODE.test(text)) reject(row, { ...failure, value: text });
    });
}
