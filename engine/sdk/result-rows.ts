import type { Conventions } from "../../shared/flow.ts";
import { valueConverter } from "../data/convert.ts";
import type { Results } from "./environment/environment.ts";

type Rows = Pick<Results, "fields" | "batches">;

const UNLIKE = "(rows of branches with different fields)";

/**
 * Stands for the result rows of branches that cannot be put together, so that only what uses them fails. It is marked
 * by its field, which goes wherever rows do: to child flows, threads and checkpoints.
 */
export const unlikeRows = (): Rows => ({ fields: [{ name: UNLIKE, type: "text" }], batches: [] });

const areUnlike = ({ fields }: Rows) => fields[0]?.name === UNLIKE;

export const hasRows = (rows: Rows) => rows.batches.length > 0 || areUnlike(rows);

/** To be called by whatever uses result rows. */
export function refuseUnlike(rows: Rows): void {
  if (areUnlike(rows))
    throw new Error("Parallel branches left result rows with different fields. Make them alike with Select fields");
}

/** Sets of rows can be concatenated if they have the same shape. */
export const shapeOf = ({ fields }: Pick<Results, "fields">) =>
  fields.map(({ name, type }) => `${name} ${type}`).join(", ");

/** Each row as text, spelt by its fields' masks. A null is empty. */
export function* rowTexts(rows: Rows, conventions: Conventions): Generator<string[]> {
  refuseUnlike(rows);
  const { fields, batches } = rows;
  const spellers = fields.map((field) => valueConverter(field, { ...field, type: "text" }, conventions));
  for (const batch of batches)
    for (let row = 0; row < batch.length; row++)
      yield batch.row(row).map((value, at) => String(spellers[at](value) ?? ""));
}
