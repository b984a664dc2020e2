import type { Flow, Settings } from "../../../../shared/flow.ts";
import type { SettingSchema } from "../../../../shared/settings.ts";
import type { PlannedStep } from "../../../runtime/planning/plan.ts";
import { planFlow } from "../../../runtime/planning/plan.ts";
import type { FieldUse, PlanObserver, PlanOptions } from "../../../runtime/planning/plan-step.ts";
import { describeSettings } from "../../../sdk/parse-settings.ts";

/** A planned step, with how it read its settings. */
export interface ObservedStep extends PlannedStep {
  schema: SettingSchema;
  uses: FieldUse[];
  /** What its empty settings stand for. */
  implied: Settings;
  error?: string;
}

export type ObservedPlan = Map<string, ObservedStep>;

export async function observePlan(flow: Flow, options: PlanOptions): Promise<ObservedPlan> {
  const seen = new Map(flow.steps.map(({ name }) => [name, { uses: [] as FieldUse[], implied: {} as Settings }]));
  const observer: PlanObserver = {
    fieldUsed: (step, use) => void seen.get(step)!.uses.push(use),
    implied: (step, setting, value) => void (seen.get(step)!.implied[setting] = value),
  };
  const { steps, problems } = await planFlow(flow, { ...options, observer });
  return new Map(
    [...steps].map(([name, planned]) => {
      const schema = planned.definition ? describeSettings(planned.definition.settings) : {};
      const error = problems.find(({ step, severity }) => step === name && severity === "error")?.message;
      return [name, { ...planned, ...seen.get(name)!, schema, error }];
    }),
  );
}
