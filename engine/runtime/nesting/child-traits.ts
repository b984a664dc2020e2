import { reachable } from "../../../shared/graph.ts";
import { MAIN } from "../../../shared/flow.ts";
import { findField } from "../../../shared/fields.ts";
import type { Field } from "../../../shared/fields.ts";
import type { Keyed } from "../../sdk/environment/run-scope.ts";
import type { StepPlan } from "../../sdk/step.ts";
import { followTotals } from "../planning/partial-totals.ts";
import { plannedWrites, tablesOf } from "../planning/planned-writes.ts";
import { hasVaryingName } from "../planning/position-problems.ts";
import type { planChild } from "./plan-child.ts";

/** What a sub-transformation does with its parent's rows, under the names that the parent has for their fields. */
export function childTraits(
  { plan: { steps }, feeds, outputs }: Awaited<ReturnType<typeof planChild>>,
  renameIn: { field: string; to: string }[],
  input: Field[],
): Pick<StepPlan, "writes" | "totals" | "replacesFiles"> {
  const all = [...steps.values()];
  const links = all.flatMap(({ outgoing }) => outgoing);
  const fed = [...feeds.keys()]
    .flatMap((name) => [...reachable(links, name, "downstream")])
    .map((name) => steps.get(name)!);
  const outside = (name: string) => {
    const { field = name } = renameIn.find(({ to }) => to === name) ?? {};
    return input[findField(input, field)]?.name ?? field;
  };
  const fedKeys = fed.flatMap(tablesOf).map(({ keyed }) => keyed);
  const seenOutside = ({ keyFields, keptFields, history, onlyDeletes }: Keyed): Keyed => ({
    keyFields: keyFields.map(outside),
    keptFields: keptFields?.map(outside),
    history: history && { dateField: history.dateField && outside(history.dateField) },
    onlyDeletes,
  });
  const summaries = fed.filter(({ plan }) => plan?.totals);
  const followed = summaries.map((planned) => followTotals(steps, planned));
  const [by, ...others] = summaries.map(({ plan }) => plan!.totals!.by);
  const fields = outputs.flatMap(({ step, fields: renamed }) => {
    const names = followed.flatMap(({ leaving }) => leaving.get(step) ?? []);
    const inside = steps.get(step)!.outputFields[MAIN] ?? [];
    return renamed.filter((_, at) => names.includes(inside[at].name)).map(({ name }) => name);
  });
  return {
    writes: plannedWrites(all).map((write) =>
      write === "unknown" || !write.keyed
        ? write
        : { ...write, keyed: fedKeys.includes(write.keyed) ? seenOutside(write.keyed) : undefined },
    ),
    replacesFiles: fed.some((planned) => planned.plan?.replacesFiles && !hasVaryingName(planned)),
    totals: by && {
      by: by.filter((name) => others.every((each) => each.includes(name))).map(outside),
      fields,
      replaceIn: followed.find(({ table }) => table)?.table,
    },
  };
}
