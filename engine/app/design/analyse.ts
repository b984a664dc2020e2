import type { Analysis, Problem } from "../../../shared/analysis.ts";
import type { Draft, DraftAnalysis, ShownVariable } from "../../../shared/api/design.ts";
import type { Flow } from "../../../shared/flow.ts";
import { variablesIn } from "../../../shared/variables.ts";
import { quoteField } from "../../compute/expression/references.ts";
import { loadPlugins } from "../plugins/load.ts";
import { loadDocument } from "../flows/load-flow.ts";
import type { Environment } from "../../sdk/environment/environment.ts";
import { isPasswordName } from "../../base/credentials.ts";
import { holdsAny } from "../../base/secrets.ts";
import { createEnvironment } from "../../sdk/environment/environment.ts";
import type { Ask } from "../../runtime/planning/plan-step.ts";
import { calledFlowWarnings, settingsWith } from "./called-flows.ts";
import { passwordProblem, plainPasswords } from "../../sdk/environment/plain-passwords.ts";
import { passwordUses, textsOfFlow } from "../../sdk/environment/password-places.ts";
import { planAndCheck } from "./checks/design-checks.ts";

export type Asker = (environment: Environment) => Ask;

export const environmentOf = async (draft: Draft) => createEnvironment(await loadDocument(draft), draft.inputs);

/** The fields and problems of a flow, as the window shows them and `samovar check` prints them. */
export async function analyseFlow(flow: Flow, environment: Environment, ask: Ask): Promise<Analysis> {
  const plugins = await loadPlugins(environment.data.project);
  const analysis = await planAndCheck(flow, environment, ask);
  const warnings = plugins.problems.map((message) => ({ severity: "warning" as const, message }));
  const ofCalls = await calledFlowWarnings(flow, analysis, environment);
  const isTold = ({ step, setting }: Problem) =>
    step !== undefined &&
    analysis.problems.some((each) => each.step === step && String(each.setting) === String(setting));
  const ofPasswords = plainPasswords([flow], environment.data.project?.settings)
    .map((found) => passwordProblem(found, flow))
    .filter((problem) => !isTold(problem));
  return { ...analysis, problems: [...analysis.problems, ...ofPasswords, ...ofCalls, ...warnings] };
}

async function passwordSettings(flow: Flow, { connections }: Environment): Promise<unknown[]> {
  const ofSteps = await Promise.all(flow.steps.map((step) => settingsWith("password", step, flow.kind)));
  return [...Object.values(connections).map(({ password }) => password), ...ofSteps.flat().map(({ text }) => text)];
}

/** Of the system's variables, only those that are used. A value that is or holds a password is left out. */
function shownVariables(flow: Flow, environment: Environment, passwords: string[]): Record<string, ShownVariable> {
  const names = new Set([
    ...environment.data.variables.keys(),
    ...variablesIn(JSON.stringify([flow, environment.connections])),
  ]);
  const secret = new Set([...passwords, ...[...names].filter((name) => isPasswordName(name))]);
  const secrets = [...secret].flatMap((name) => environment.lookUp(name)?.value || []);
  return Object.fromEntries(
    [...names].flatMap((name) => {
      const found = environment.lookUp(name);
      if (!found) return [];
      const hidden = secret.has(name) || holdsAny(found.value, secrets);
      return [[name, hidden ? { source: found.source } : found]];
    }),
  );
}

export async function analyseDraft(draft: Draft, asker: Asker): Promise<DraftAnalysis> {
  const environment = await environmentOf(draft);
  const analysis = await analyseFlow(draft.flow, environment, asker(environment));
  const ofSettings = variablesIn(JSON.stringify(await passwordSettings(draft.flow, environment)));
  const uses = passwordUses(textsOfFlow(draft.flow));
  const inFlow = variablesIn(JSON.stringify(draft.flow.steps)).filter((name) => uses.get(name));
  const passwords = [...new Set([...ofSettings, ...inFlow])];
  const fields = Object.values(analysis.steps).flatMap(({ outputFields }) => Object.values(outputFields).flat());
  const spellings = [...new Set(fields.map(({ name }) => name))].map((name) => [name, quoteField(name)]);
  return {
    ...analysis,
    passwords,
    variables: shownVariables(draft.flow, environment, [...passwords, ...uses.keys()]),
    quotedFields: Object.fromEntries(spellings.filter(([name, quoted]) => name !== quoted)),
    connections: environment.connections,
  };
}
