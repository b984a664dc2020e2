import type { Field } from "../../../shared/fields.ts";
import { findField } from "../../../shared/fields.ts";
import type { Conventions } from "../../../shared/flow.ts";
import { describeFailure } from "../../../shared/run.ts";
import { Batch } from "../../data/batch.ts";
import { keepingConverter } from "../../data/convert.ts";
import type { Reject } from "../../data/value.ts";
import type { Results } from "../../sdk/environment/environment.ts";
import { refuseUnlike } from "../../sdk/result-rows.ts";

/** A child's rows in the declared fields: by name where all the names are there, and otherwise by position unless a name speaks against it. */
export function* fitted(
  { fields, batches }: Pick<Results, "fields" | "batches">,
  wanted: Field[],
  origin: number,
  conventions: Conventions,
  what = "result rows",
) {
  refuseUnlike({ fields, batches });
  if (batches.length === 0) return;
  const named = wanted.map(({ name }) => findField(fields, name));
  const order = named.includes(-1) ? [...wanted.keys()] : named;
  const present = `they have: ${fields.map(({ name }) => name).join(", ")}`;
  if (wanted.length > fields.length) throw new Error(`The ${what} have too few fields (${present})`);
  const isMisplaced = named.some((index, at) => index >= 0 && index !== order[at]);
  if (isMisplaced && conventions.mixedTypes === "error")
    throw new Error(`The ${what} have no field "${wanted[named.indexOf(-1)].name}" (${present})`);
  const refuse: Reject = (_, failure) => {
    throw new Error(`In the ${what}, ${describeFailure(failure)}`);
  };
  const converters = wanted.map((field, at) => keepingConverter(fields[order[at]], field, conventions));
  for (const batch of batches) {
    const columns = converters.map((convert, at) => convert(batch.column(order[at]), refuse));
    yield Batch.of(columns, new Float64Array(batch.length).fill(origin));
  }
}
