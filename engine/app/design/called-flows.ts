import type { Analysis, Problem } from "../../../shared/analysis.ts";
import type { Flow, FlowKind, Step } from "../../../shared/flow.ts";
import type { Control, SettingPath } from "../../../shared/settings.ts";
import { mapSettings } from "../../../shared/settings.ts";
import { variablesIn } from "../../../shared/variables.ts";
import { messageOf } from "../../base/errors.ts";
import { loadFlow } from "../flows/load-flow.ts";
import type { Environment } from "../../sdk/environment/environment.ts";
import { findChild } from "../../storage/repositories/called-flow.ts";
import { registries } from "../../sdk/catalog.ts";
import { describeSettings } from "../../sdk/parse-settings.ts";

/** The settings of a step that have this control. */
export async function settingsWith(wanted: Control, step: Step, kind: FlowKind) {
  const found: { text: string; setting: SettingPath }[] = [];
  const definition = await registries[kind].get(step.type)?.load();
  if (!definition) return found;
  mapSettings(describeSettings(definition.settings), step.settings, (text, { control }, setting) => {
    if (control === wanted && typeof text === "string") found.push({ text, setting });
  });
  return found;
}

export const loadCalled = async (environment: Environment, file: string) =>
  loadFlow(await findChild(environment, environment.expand(file)));

export const calledFlow = async (environment: Environment, file: string): Promise<Flow> =>
  (await loadCalled(environment, file)).flow;

const mentions = (settings: unknown, name: string) =>
  new RegExp(`(?<!\\w)${name.replaceAll(/\W/g, ".")}(?!\\w)`).test(JSON.stringify(settings ?? {}));

/** A flow may use a value that it does not declare, or hand it to a flow that it runs. */
async function mayUse(flow: Flow, name: string): Promise<boolean> {
  const calls = await Promise.all(flow.steps.map((step) => settingsWith("flow", step, flow.kind)));
  return calls.flat().length > 0 || mentions(flow, name);
}

async function* warningsOf(step: Step, kind: FlowKind, environment: Environment) {
  const [file] = await settingsWith("flow", step, kind);
  const isFixed = (text: string) => text !== "" && !text.includes("${");
  // A variable that is built in has its value already. Another may get a new one before the step runs.
  const isKnown = (name: string) => environment.lookUp(name)?.source === "built-in";
  if (!file?.text || !variablesIn(file.text).every(isKnown)) return;
  try {
    const child = await calledFlow(environment, file.text);
    for (const { text, setting } of await settingsWith("parameter", step, kind)) {
      if (isFixed(text) && !mentions(environment.data.project?.settings, text) && !(await mayUse(child, text)))
        yield { setting, message: `${child.name} has no parameter "${text}"` };
    }
  } catch (error) {
    yield { setting: file.setting, message: messageOf(error) };
  }
}

/** Flows that cannot be opened, and values that they would ignore. Only warnings, as a job may yet write the file. */
export async function calledFlowWarnings(flow: Flow, analysis: Analysis, environment: Environment): Promise<Problem[]> {
  const warnings: Problem[] = [];
  for (const step of flow.steps) {
    if (!analysis.steps[step.name]?.active || analysis.problems.some((each) => each.step === step.name)) continue;
    for await (const warning of warningsOf(step, flow.kind, environment))
      warnings.push({ severity: "warning", step: step.name, ...warning });
  }
  return warnings;
}
