import type { Flow } from "../../../shared/flow.ts";
import type { FlowPlan, FlowPlanOptions } from "./plan.ts";
import { planFlow } from "./plan.ts";
import type { Ask } from "./plan-step.ts";
import { openingOf } from "../../sdk/plan-traits.ts";

/**
 * Plans a flow that is about to run. Where a step that opens first makes tables, and others ask a database for their
 * fields, `openFirst` is called between two plannings, unless the flow has a fault that no table could cure.
 */
export async function planRun(
  flow: Flow,
  options: FlowPlanOptions,
  openFirst: (draft: FlowPlan) => Promise<boolean>,
): Promise<FlowPlan> {
  const askers = new Set<string | undefined>();
  const ask: Ask = (question, look) => {
    if ("connection" in question.settings) askers.add(question.step.name);
    return options.ask(question, look);
  };
  const draft = await planFlow(flow, { ...options, ask });
  const makesTables = [...draft.steps.values()].some(
    ({ plan, step }) => plan && openingOf(plan) === "before-planning" && !step.waitFor?.length,
  );
  const curable = draft.problems.every(({ severity, step }) => severity !== "error" || askers.has(step));
  if (!makesTables || askers.size === 0 || !curable) return draft;
  return (await openFirst(draft)) ? planFlow(flow, options) : { ...draft, problems: [] };
}
