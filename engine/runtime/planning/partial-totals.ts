// A total of only some rows of a group must not take the place of the total of the others.
import type { Problem } from "../../../shared/analysis.ts";
import { MAIN } from "../../../shared/flow.ts";
import { reachable } from "../../../shared/graph.ts";
import { mayBeSameTable } from "../../connectors/databases/sessions/table-writes.ts";
import { positionOf } from "../../sdk/plan-traits.ts";
import type { FlowPlan, PlannedStep } from "./plan.ts";
import { tablesOf } from "./planned-writes.ts";

type Steps = FlowPlan["steps"];

const linksOf = (steps: Steps) => [...steps.values()].flatMap(({ outgoing }) => outgoing);

const namesIn = (ports: PlannedStep["inputFields"]) =>
  Object.values(ports).flatMap((fields) => fields.map(({ name }) => name));

/**
 * Follows a step's totals, and all fields that are made where they pass. Gives their names by step, and a table in
 * which they replace rows.
 */
export function followTotals(steps: Steps, start: PlannedStep) {
  const leaving = new Map([[start.step.name, start.plan!.totals!.fields]]);
  const after = reachable(linksOf(steps), start.step.name, "downstream");
  const cleared = [...steps.values()].flatMap(tablesOf).filter(({ keyed }) => keyed?.onlyDeletes);
  let table = start.plan!.totals!.replaceIn;
  for (const [name, planned] of steps) {
    const arriving = after.has(name) ? planned.incoming.flatMap(({ from }) => leaving.get(from) ?? []) : [];
    if (arriving.length === 0) continue;
    const given = namesIn(planned.inputFields);
    leaving.set(
      name,
      (planned.plan?.fields ?? [])
        .map((field) => field.name)
        .filter((field) => arriving.includes(field) || !given.includes(field)),
    );
    table ??= tablesOf(planned).find(({ keyed, how, connection, table: own }) =>
      keyed
        ? !keyed.onlyDeletes && arriving.some((field) => !keyed.keptFields?.includes(field))
        : how === "adds" && cleared.some((each) => each.connection === connection && mayBeSameTable(each.table, own)),
    )?.table;
  }
  return { leaving, table };
}

/** The steps after a source of only new rows whose totals would replace those of an earlier run. */
export function partialTotalProblems({ steps }: Pick<FlowPlan, "steps">): Problem[] {
  return [...steps.values()].flatMap(({ step: source, plan, outgoing, outputFields }) => {
    const position = positionOf(plan);
    if (!position || position.staging) return [];
    const links = linksOf(steps);
    const direct = outgoing.filter(({ output }) => output === MAIN).map(({ to }) => to);
    const ofParents = new Set(direct.flatMap((name) => [name, ...reachable(links, name, "downstream")]));
    // Children come with their parent, whose key links them to it.
    const numbers = Object.keys(outputFields).map((output) => `${output}_number`);
    const parentKey = plan!.linkFields?.filter((name) => !numbers.includes(name));
    const areWhole = (step: string, by: string[]) =>
      by.some((name) => position.wholeBy?.includes(name)) ||
      (!ofParents.has(step) && parentKey?.every((name) => by.includes(name)));
    return [...reachable(links, source.name, "downstream")].flatMap((step): Problem[] => {
      const planned = steps.get(step)!;
      const totals = planned.plan?.totals;
      if (!totals || areWhole(step, totals.by)) return [];
      const { table } = followTotals(steps, planned);
      if (table === undefined) return [];
      const message =
        `"${source.name}" gives only new rows, so what this step works out from them would replace, in ${table}, what came of ` +
        "the earlier ones. Load the rows into a table and summarise that. If all rows of a group come in one run, set wholeGroups";
      const fixes = [{ label: "All rows of a group come in one run", settings: { wholeGroups: true } }];
      const isInside = planned.plan!.kind !== "source" && planned.plan!.rows === "delegates";
      return [
        { severity: "error", step, ...(isInside ? { message: `${message} on the step inside` } : { message, fixes }) },
      ];
    });
  });
}
