import type { ConversionRules } from "../../../../shared/conversion-rules.ts";
import type { Field, FieldType } from "../../../../shared/fields.ts";
import { withoutContent } from "../../../../shared/fields.ts";
import type { KettleReading } from "../connections/results.ts";

/** A column's field, with the type that Kettle reads it as. */
export function asInKettle(field: Field, { timestampsAsDates, number38AsInteger }: KettleReading): Field {
  const { name, type, length = Infinity, scale } = field;
  const date: Field = { name, type: "datetime", holdsTimestamps: true };
  if (type === "date") return date;
  if (field.detail?.year) return { ...date, detail: field.detail };
  if (field.content === "time") return { ...date, content: "time" };
  if (type === "datetime" || type === "instant") return timestampsAsDates ? { ...date, type } : { ...field, scale: 6 };
  if (type !== "decimal") return field.content === "bits" ? field : withoutContent(field);
  if (scale === 0 && (length <= 18 || (length === 38 && number38AsInteger))) return { name, type: "integer" };
  return { name, type: length <= 15 ? "float" : "decimal", ...(scale !== undefined && scale >= 0 && { scale }) };
}

const numberMasks: Partial<Record<FieldType, string>> = {
  integer: "0",
  float: `0.0${"#".repeat(9)}`,
  decimal: `0.0${"#".repeat(19)}`,
};

/** Kettle gives a query's numbers the mask of their type. It outlives a change of type, and no length pads them. */
export function withQueryMask(field: Field, { defaultMasks }: ConversionRules): Field {
  const mask = defaultMasks === "kettle" ? numberMasks[field.type] : undefined;
  return mask ? { ...field, mask } : field;
}
