import type { Problem } from "../../../../shared/analysis.ts";
import type { Flow, Settings, Step } from "../../../../shared/flow.ts";
import { valueAt } from "../../../../shared/setting-paths.ts";
import type { Control, SettingPath, SettingSchema } from "../../../../shared/settings.ts";
import { mapSettings } from "../../../../shared/settings.ts";
import { detailsOf, messageOf } from "../../../base/errors.ts";
import { redact } from "../../../base/secrets.ts";
import { registries } from "../../../sdk/catalog.ts";
import type { Environment } from "../../../sdk/environment/environment.ts";
import { describeSettings, parseSettings } from "../../../sdk/parse-settings.ts";
import type { Ask } from "../../../runtime/planning/plan-step.ts";
import type { StepPlan } from "../../../sdk/step.ts";

/** A step that would run, and whose settings are valid. They have their defaults, and their variables are replaced. */
export interface CheckedStep {
  step: Step;
  schema: SettingSchema;
  settings: Settings;
  /** Missing for an entry, and while the step's fields are unknown. */
  plan?: StepPlan;
}

export interface Checking {
  flow: Flow;
  steps: CheckedStep[];
  environment: Environment;
  ask: Ask;
}

/** The `index` of a check's question, which no question of a plan has. */
export const CHECK_QUESTION = -1;

/** Nothing if the settings are not valid. `implied` is what its empty settings stand for. */
export async function checkedStep(step: Step, flow: Flow, environment: Environment, implied?: Settings) {
  const definition = await registries[flow.kind].get(step.type)?.load();
  const parsed = definition && parseSettings(definition.settings, step.settings, (text) => environment.expand(text));
  if (!parsed || parsed.errors) return undefined;
  return { step, schema: describeSettings(definition.settings), settings: { ...parsed.settings, ...implied } };
}

const applies = ({ schema, settings }: CheckedStep, key: string | number) =>
  Object.entries(schema.properties?.[key]?.when ?? {}).every(([other, allowed]) =>
    allowed.some((each) => (each ?? undefined) === valueAt(settings, [other])),
  );

/** A setting's value, unless the form hides it. */
export const shownValue = (checked: CheckedStep, key: string) =>
  applies(checked, key) ? checked.settings[key] : undefined;

/** The settings that have one of these controls, less those that the form hides. */
export function textsOf(checked: CheckedStep, ...controls: Control[]) {
  const found: { text: string; setting: SettingPath }[] = [];
  mapSettings(checked.schema, checked.settings, (text, { control }, setting) => {
    if (control && controls.includes(control) && typeof text === "string" && applies(checked, setting[0]))
      found.push({ text, setting });
  });
  return found;
}

export const problemOf = ({ name }: Step, severity: Problem["severity"], error: unknown): Problem => ({
  severity,
  step: name,
  message: redact(messageOf(error)),
  ...detailsOf(error),
});
