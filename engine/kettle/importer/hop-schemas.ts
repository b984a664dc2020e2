import { z } from "zod";
import type { Field } from "../../../shared/fields.ts";
import { fieldFormat, fieldType } from "../mapping/values.ts";
import { xmlNode } from "../mapping/xml.ts";

const written = z.union([z.string(), z.number()]).transform(String).optional().catch(undefined);
const definition = z.object({ name: z.string(), fieldDefinitions: z.array(z.record(z.string(), written)) });

/** The name and fields of one of the files in a Hop project's `metadata/schema-definition`. */
export function hopSchema(json: string): [name: string, fields: Field[]] {
  const { data } = definition.safeParse(JSON.parse(json));
  if (!data) throw new Error("it defines no schema");
  const fields = data.fieldDefinitions.map(({ name = "", hopType: type, length, precision, ...format }) => {
    const { formatMask: mask, decimalSymbol: decimal, groupingSymbol: group, currencySymbol: currency } = format;
    const node = xmlNode("field", { type, length, precision, mask, decimal, group, currency });
    return { name, type: fieldType(type) ?? "text", ...fieldFormat(node) };
  });
  return [data.name, fields];
}
