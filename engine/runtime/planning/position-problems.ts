import type { Problem } from "../../../shared/analysis.ts";
import { reachable } from "../../../shared/graph.ts";
import { variablesIn } from "../../../shared/variables.ts";
import { mayBeSameTable } from "../../connectors/databases/sessions/table-writes.ts";
import type { TableWrite } from "../../sdk/environment/run-scope.ts";
import { allowsCopies, positionOf } from "../../sdk/plan-traits.ts";
import type { PositionPlan } from "../../sdk/position.ts";
import type { FlowPlan, PlannedStep } from "./plan.ts";
import { tablesOf } from "./planned-writes.ts";

/** A variable that starts a path only says where the files are. */
export const hasVaryingName = ({ step }: PlannedStep) =>
  variablesIn([step.settings.file, step.settings.sheet].join().replace(/^\$\{[^{}]+\}[\\/]/, "")).length > 0;

function faultOf(planned: PlannedStep, { staging, kind }: PositionPlan, emptied: TableWrite[]): string | undefined {
  const { plan, step } = planned;
  if (!plan) return undefined;
  if (plan.whyAllRows) return `and this step ${plan.whyAllRows}. Read all the rows in each run`;
  if (plan.destination === "result")
    return `which would be lost if a later entry failed, as its ${kind} moves when this flow ends. Write them to a table or file`;
  const lost = tablesOf(planned).find((write) =>
    emptied.some(({ connection, table }) => connection === write.connection && mayBeSameTable(table, write.table)),
  );
  if (lost && !staging)
    return `so emptying ${lost.table} would lose the earlier ones. Keep its rows, or turn on "The target holds only the latest rows"`;
  if (plan.replacesFiles && !staging && !hasVaryingName(planned))
    return (
      "so replacing the file would lose the earlier ones. Append to it, or add the run's start to its name (stamp)" +
      (kind === "cursor" ? '. If each file is fetched in time, turn on "The target holds only the latest rows"' : "")
    );
  const adds = tablesOf(planned).some(({ how }) => how !== "changes") || typeof plan.destination === "object";
  if (adds && allowsCopies(plan) && (step.copies ?? 1) > 1)
    return `and copies of this step cannot commit together with its ${kind}. Use one copy`;
  return undefined;
}

/** The steps that would lose or double the rows of a source that reads only what is new. */
export function positionProblems({ steps }: Pick<FlowPlan, "steps">): Problem[] {
  const all = [...steps.values()];
  return all.flatMap(({ step: source, plan }) => {
    const position = positionOf(plan);
    if (!position) return [];
    const emptied = all.flatMap(tablesOf).filter(({ how }) => how === "empties");
    const links = all.flatMap(({ outgoing }) => outgoing);
    return [...reachable(links, source.name, "downstream")].flatMap((step): Problem[] => {
      const fault = faultOf(steps.get(step)!, position, emptied);
      return fault ? [{ severity: "error", step, message: `"${source.name}" gives only new rows, ${fault}` }] : [];
    });
  });
}
