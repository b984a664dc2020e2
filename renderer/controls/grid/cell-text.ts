import type { FieldType, JsonValue } from "../../../shared/fields.ts";

export const shortTypes: Record<FieldType, string> = {
  text: "text",
  integer: "int",
  decimal: "decimal",
  float: "float",
  boolean: "bool",
  date: "date",
  datetime: "datetime",
  instant: "instant",
  binary: "binary",
};

export const valueText = (value: NonNullable<JsonValue>, type?: FieldType) =>
  type === "datetime" || type === "instant" ? String(value).replace(/(?<=\d)T/, " ") : String(value);
