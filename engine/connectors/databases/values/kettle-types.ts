import type { Field } from "../../../../shared/fields.ts";
import { withoutContent } from "../../../../shared/fields.ts";

/** A column's field, with the type that Kettle reads it as. */
export function asInKettle(field: Field): Field {
  const { name, type, length = Infinity, scale } = field;
  if (type === "date") return { name, type: "datetime" };
  if (field.detail?.year) return { name, type: "datetime", detail: field.detail };
  if (field.content === "time") return { name, type: "datetime", content: "time" };
  if (type === "datetime" || type === "instant") return { ...field, scale: 6 };
  if (type !== "decimal") return field.content === "bits" ? field : withoutContent(field);
  return { name, type: scale === 0 && length <= 18 ? "integer" : length <= 15 ? "float" : "decimal" };
}
