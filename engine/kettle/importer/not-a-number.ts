// Kettle gives NaN for 0 divided by 0, and for a statistic of too few values, and later steps calculate with it.
// Here such a calculation fails its row. So the result is NaN where it is only written to text, and otherwise null.
import type { Flow, Step } from "../../../shared/flow.ts";
import { reachable } from "../../../shared/graph.ts";
import type { Formula } from "../expressions/formulas.ts";
import { mentions } from "./lazy-fields.ts";

const WRITING = ["text-file-output", "write-to-log", "dummy"];
/** These leave alone the fields that their settings do not name. */
const PASSING = ["formula", "filter", "sort", "sequence", "select-fields", "switch", "map-values"];

function isOnlyWritten({ steps, hops }: Pick<Flow, "steps" | "hops">, from: Step, field: string): boolean {
  const later = reachable(
    hops.filter(({ disabled }) => !disabled),
    from.name,
    "downstream",
  );
  return steps
    .filter((step) => step !== from && later.has(step.name))
    .every((step) => WRITING.includes(step.type) || (PASSING.includes(step.type) && !mentions(step, field)));
}

const inKettle = 'where Kettle gives the value "not a number"';

/** Changes the settings of a Calculator or a grouping step. Returns what to report of the results that stay null. */
export function giveNotANumber(flow: Pick<Flow, "steps" | "hops">, step: Step): string[] {
  const formulas = (step.settings.formulas ?? []) as Formula[];
  const aggregates = (step.settings.aggregates ?? []) as { name: string; function?: string; givesNaN?: boolean }[];
  const reasons: string[] = [];
  formulas.forEach((formula, at) => {
    const { field, expression, type } = formula;
    if (type !== "float" || !expression.startsWith("java_divide(")) return;
    const isUsedHere = mentions({ ...step, settings: { formulas: formulas.slice(at + 1) } }, field);
    if (!isUsedHere && isOnlyWritten(flow, step, field)) formula.expression = expression.replace(/\)$/, ", true)");
    else reasons.push(`"${field}" is null for the Number 0 divided by 0, ${inKettle}`);
  });
  for (const aggregate of aggregates.filter((each) =>
    /^(median|percentile|sample-deviation)/.test(each.function ?? ""),
  )) {
    if (isOnlyWritten(flow, step, aggregate.name)) aggregate.givesNaN = true;
    else reasons.push(`"${aggregate.name}" is null for a group with too few values, ${inKettle} or fails`);
  }
  return reasons;
}
