import type { Field } from "../../../shared/fields.ts";
import { findField } from "../../../shared/fields.ts";
import { counted } from "../../../shared/run-words.ts";
import type { Batch } from "../../data/batch.ts";

/** Values that the user typed, by field. */
export type Edits = Record<string, string | null>;

/** One call of a step under the debugger. */
export interface Turn {
  /** The incoming rows that the step is answering. A source has none, nor has a step that is finishing. */
  input?: Batch;
  /** Some of the answer has gone on, so it cannot be taken back. */
  sent?: boolean;
  /** The rest of the answer is dropped, and the step answers this row in its place. */
  again?: Batch;
}

/** Whether the held row is the only one that this call affects. */
export const canRepeat = ({ input, sent }: Turn) => input?.length === 1 && !sent;

export const FROM_THIS_ROW = "from this row on";

/** Which rows edited settings reach, to follow "apply". The held row is `included` if the step will work on it again. */
export function reachOfEdit({ input }: Turn, origin: number, included: boolean): string {
  const later = input ? input.length - 1 - input.origins.lastIndexOf(origin) : 0;
  if (later === 0) return included ? FROM_THIS_ROW : "from the step's next incoming row on";
  const done = `${counted(later, "later row")} that the step has worked on already`;
  return included ? `to this row and from then on, but not to the ${done}` : `only after this row and the ${done}`;
}

/** Those edits that are of these fields. */
export const editsWithin = (edits: Edits, fields: Field[]): Edits =>
  Object.fromEntries(Object.entries(edits).filter(([name]) => findField(fields, name) >= 0));
