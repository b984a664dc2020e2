import type { Flow, Settings } from "../../../../shared/flow.ts";
import type { Control, SettingSchema } from "../../../../shared/settings.ts";
import type { PlannedStep } from "../../../runtime/planning/plan.ts";
import { planFlow } from "../../../runtime/planning/plan.ts";
import type { FieldUse, PlanObserver, PlanOptions } from "../../../runtime/planning/plan-step.ts";
import { describeSettings } from "../../../sdk/parse-settings.ts";
import type { TextSetting } from "./text-settings.ts";
import { keyOf, textSettings } from "./text-settings.ts";

/** A planned step, with how it read its settings. */
export interface ObservedStep extends PlannedStep {
  schema: SettingSchema;
  /** By the key of a setting, the incoming fields that it names. */
  uses: Map<string, FieldUse[]>;
  /** By their keys, its settings that hold text. */
  texts: Map<string, TextSetting>;
  /** What its empty settings stand for. */
  implied: Settings;
  error?: string;
}

export const textsOf = ({ texts }: ObservedStep, ...controls: Control[]) =>
  [...texts.values()].filter(({ schema: { control } }) => control && controls.includes(control));

export type ObservedPlan = Map<string, ObservedStep>;

export async function observePlan(flow: Flow, options: PlanOptions): Promise<ObservedPlan> {
  const seen = new Map(
    flow.steps.map(({ name }) => [name, { uses: new Map<string, FieldUse[]>(), implied: {} as Settings }]),
  );
  const observer: PlanObserver = {
    fieldUsed(step, use) {
      const { uses } = seen.get(step)!;
      uses.set(keyOf(use.setting), [...(uses.get(keyOf(use.setting)) ?? []), use]);
    },
    implied: (step, setting, value) => void (seen.get(step)!.implied[setting] = value),
  };
  const { steps, problems } = await planFlow(flow, { ...options, observer });
  return new Map(
    [...steps].map(([name, planned]) => {
      const schema = planned.definition ? describeSettings(planned.definition.settings) : {};
      const error = problems.find(({ step, severity }) => step === name && severity === "error")?.message;
      const texts = new Map(textSettings(schema, planned.step.settings).map((each) => [keyOf(each.path), each]));
      return [name, { ...planned, ...seen.get(name)!, schema, texts, error }];
    }),
  );
}
