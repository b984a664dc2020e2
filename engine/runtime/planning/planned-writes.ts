import type { PlannedWrite } from "../../sdk/environment/run-scope.ts";
import { openingOf, positionOf } from "../../sdk/plan-traits.ts";
import type { PlannedStep } from "./plan.ts";

/** The tables that a step is known to write. */
export const tablesOf = ({ plan }: PlannedStep) => plan?.writes?.filter((write) => write !== "unknown") ?? [];

/** The tables that some steps will write between them. */
export function plannedWrites(steps: PlannedStep[]): PlannedWrite[] {
  const commitsEarly = steps.some(({ step, plan }) => plan && (step.waitFor?.length || openingOf(plan)));
  // A run must not read a position that another is about to move, so it shares no table.
  const hasPosition = steps.some(({ plan }) => positionOf(plan));
  const alone = (write: PlannedWrite): PlannedWrite =>
    hasPosition && write !== "unknown" && write.how === "adds" ? { ...write, how: "changes" } : write;
  const writes = steps.flatMap(({ plan }) => plan?.writes ?? []).map(alone);
  // Steps that need the new tables are planned only once such a step has run.
  if (steps.some(({ plan }) => plan && openingOf(plan) === "before-planning")) writes.push("unknown");
  return writes.map((write) => (commitsEarly && write !== "unknown" ? { ...write, commitsEarly } : write));
}
