// Changing a step's settings while the debugger holds one of its rows.
import { isDeepStrictEqual } from "node:util";
import type { Field } from "../../../shared/fields.ts";
import type { Settings, Step } from "../../../shared/flow.ts";
import { allowsCopies, hasIndependentRows } from "../../sdk/plan-traits.ts";
import type { StepPlan } from "../../sdk/step.ts";
import { alwaysLook, planStep } from "../planning/plan-step.ts";
import type { Execution } from "../transformations/execution.ts";
import type { StepTask } from "../transformations/step-task.ts";

/** Why the step's settings must stay as they are, if they must. */
export function whyNoEdit({ plan, instances, inputs, sideBatches }: StepTask): string | undefined {
  if (plan.kind === "source")
    return instances[0].copy.runner.retry && inputs.length === 0 ? undefined : "This step cannot read its rows again";
  if (plan.whyNoRetry) return `This step cannot start over, as it ${plan.whyNoRetry}`;
  if (!sideBatches) return "This step's other input is too large to give it again";
  return hasIndependentRows(plan) || allowsCopies(plan)
    ? undefined
    : "This step would forget the rows that it has seen";
}

const namesAndTypes = (fields: Field[] = []) => fields.map(({ name, type }) => [name, type]);

/** The plan of the edited step. Throws if the run cannot go on with it. */
export async function planEdit(
  { planned, plan: before }: StepTask,
  step: Step,
  { options }: Execution,
): Promise<StepPlan> {
  const { result: plan, problems } = await planStep(step, planned.definition!, planned.inputFields, {
    ...options,
    ask: alwaysLook,
  });
  if (!plan) throw new Error(problems.at(-1)?.message);
  const keeps = (key: "fields" | "rejectedFields") =>
    isDeepStrictEqual(namesAndTypes(plan[key]), namesAndTypes(before[key]));
  if (!keeps("fields") || !keeps("rejectedFields"))
    throw new Error("The names and types of a step's fields cannot change during a run. Stop, and run it again");
  if (plan.whyNoRetry && plan.kind !== "source")
    throw new Error(`This step cannot start over, as it now ${plan.whyNoRetry}`);
  return plan;
}

export const changedSettings = (before: Settings, after: Settings) =>
  Object.keys({ ...after, ...before }).filter((key) => !isDeepStrictEqual(after[key], before[key]));
