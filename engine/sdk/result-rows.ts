import type { Conventions } from "../../shared/flow.ts";
import { valueConverter } from "../data/convert.ts";
import type { Results } from "./environment/environment.ts";

/** Sets of rows can be concatenated if they have the same shape. */
export const shapeOf = ({ fields }: Pick<Results, "fields">) =>
  fields.map(({ name, type }) => `${name} ${type}`).join(", ");

/** Each row as text, spelt by its fields' masks. A null is empty. */
export function* rowTexts(
  { fields, batches }: Pick<Results, "fields" | "batches">,
  conventions: Conventions,
): Generator<string[]> {
  const spellers = fields.map((field) => valueConverter(field, { ...field, type: "text" }, conventions));
  for (const batch of batches)
    for (let row = 0; row < batch.length; row++)
      yield batch.row(row).map((value, at) => String(spellers[at](value) ?? ""));
}
