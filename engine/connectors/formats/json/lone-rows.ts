import type { KeyTree } from "./json-fields.ts";
import type { PathStep } from "./json-path.ts";
import type { Json } from "./value.ts";

/** Programs that make JSON of XML write a list of one object as that object. Its members are then no rows. */
export type IsLone = (object: Map<string, Json>) => boolean;

/** Whether an object itself has something that the fields read. */
export const hasFields =
  (fields: KeyTree): IsLone =>
  (object) =>
    [...fields].some(([key, inner]) => {
      const value = object.get(key) ?? null;
      return value instanceof Map ? hasFields(inner)(value) : value !== null;
    });

const leadsOnBy =
  (key: string): IsLone =>
  (object) =>
    object.has(key) && ![...object.values()].some((member) => member instanceof Map && member.has(key));

/** The steps to rows, with each `*` taking a lone object for a list of one. `isRow` tells that of the last step. */
export function withLoneRows(steps: PathStep[], isRow: IsLone): PathStep[] {
  return steps.map((step, index) => {
    const next = steps.at(index + 1);
    if (step.text !== "*" || (next && (next.key === undefined || next.deep))) return step;
    const isLone = next ? leadsOnBy(next.key!) : isRow;
    return { ...step, isLone, pick: (value) => (value instanceof Map && isLone(value) ? [value] : step.pick(value)) };
  });
}
