import type { PlannedWrite } from "../../sdk/environment/run-scope.ts";
import { openingOf } from "../../sdk/plan-traits.ts";
import type { PlannedStep } from "./plan.ts";

/** The tables that some steps will write between them. */
export function plannedWrites(steps: PlannedStep[]): PlannedWrite[] {
  const commitsEarly = steps.some(({ step, plan }) => plan && (step.waitFor?.length || openingOf(plan)));
  const writes = steps.flatMap(({ plan }) => plan?.writes ?? []);
  // Steps that need the new tables are planned only once such a step has run.
  if (steps.some(({ plan }) => plan && openingOf(plan) === "before-planning")) writes.push("unknown");
  return writes.map((write) => (commitsEarly && write !== "unknown" ? { ...write, commitsEarly } : write));
}
