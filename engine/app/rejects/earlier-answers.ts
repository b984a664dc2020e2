import { isDeepStrictEqual } from "node:util";
import type { Flow } from "../../../shared/flow.ts";
import type { Ask } from "../../runtime/planning/plan-step.ts";
import { runStore } from "../../storage/history/store.ts";
import { laterStepNames } from "../flows/same-steps.ts";

/**
 * Plans a flow with what a run detected in its files, which may since have been archived or replaced by others. A step
 * that has been edited looks again, if it can.
 */
export async function askAsInRun(run: string, flow: Flow): Promise<Ask> {
  const detected = (await runStore.rejectedRows(run)).detected();
  const before = detected.size > 0 ? await runStore.flowOf(run) : flow;
  const names = laterStepNames(before, flow);
  return async ({ step, index }, look) => {
    const earlier = before.steps.find(({ name, type }) => names.get(name) === step.name && type === step.type);
    const answer = earlier && detected.get(earlier.name)?.[index];
    if (answer === undefined) return look();
    if (isDeepStrictEqual([earlier!.settings, before.conventions], [step.settings, flow.conventions])) return answer;
    try {
      return await look();
    } catch {
      return answer;
    }
  };
}
