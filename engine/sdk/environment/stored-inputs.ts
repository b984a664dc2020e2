import type { Flow, Settings } from "../../../shared/flow.ts";
import type { RunInputs, RunValues } from "../../../shared/run.ts";
import { isPasswordName } from "../../base/credentials.ts";
import { HIDDEN, redactWhole } from "../../base/secrets.ts";
import type { SettingPath } from "../../../shared/settings.ts";
import { mapSettings } from "../../../shared/settings.ts";
import type { PlainPassword } from "./plain-passwords.ts";
import { plainPasswords } from "./plain-passwords.ts";
import type { Environment } from "./environment.ts";

/** Leaving out a harmless value costs little, so more names count here than elsewhere. */
const DOUBTFUL_NAME = /passw|passphrase|pwd|secret|token|api_?key|authorization/i;

export const holdsSecret = (name: string, value: string, passwords: Set<string>) =>
  passwords.has(name) || isPasswordName(name) || DOUBTFUL_NAME.test(name) || redactWhole(value) !== value;

/** A run's inputs without anything that is, or looks like, a password. Such an argument is left empty. */
export function storableInputs(inputs: RunInputs, passwords: Set<string>): RunInputs {
  const safe = (values: Record<string, string> = {}) =>
    Object.fromEntries(Object.entries(values).filter(([name, value]) => !holdsSecret(name, value, passwords)));
  return {
    parameters: safe(inputs.parameters),
    variables: safe(inputs.variables),
    arguments: inputs.arguments?.map((value, index) => (holdsSecret(String(index + 1), value, passwords) ? "" : value)),
    environment: inputs.environment,
    logLevel: inputs.logLevel,
  };
}

/** The values that a flow's parameters have, wherever they come from, with its arguments and environment. */
export function storableValues(flow: Flow, { data }: Environment, passwords: Set<string>): RunValues {
  const named = [...data.variables].filter(
    ([name, { source }]) => source === "parameter" || Object.hasOwn(flow.parameters, name),
  );
  const parameters = Object.fromEntries(named.map(([name, { value }]) => [name, value]));
  const safe = storableInputs({ parameters, arguments: data.arguments }, passwords);
  return { parameters: safe.parameters, arguments: safe.arguments, environment: data.environmentName };
}

/** A flow without the defaults of its `passwords`, and with any that is written out in it blotted out. */
export function storableFlow(flow: Flow, passwords: Set<string>): Flow {
  const parameters = Object.fromEntries(
    Object.entries(flow.parameters).map(([name, parameter]) => [
      name,
      passwords.has(name) ? { description: parameter.description } : parameter,
    ]),
  );
  return withoutPasswords({ ...flow, parameters }, plainPasswords([flow]));
}

/** A flow with these of its written passwords blotted out. */
export function withoutPasswords(flow: Flow, written: PlainPassword[]): Flow {
  const blotted = (value: unknown, step: string | undefined, start: SettingPath = []) =>
    mapSettings({}, value, (inner, _, path) =>
      written
        .filter((found) => found.step === step && String(found.path) === String([...start, ...path]))
        .reduce((text, { password }) => String(text).replaceAll(password, HIDDEN), inner),
    );
  if (written.length === 0) return flow;
  return {
    ...flow,
    parameters: blotted(flow.parameters, undefined, ["parameters"]) as Flow["parameters"],
    connections: blotted(flow.connections, undefined, ["connections"]) as Flow["connections"],
    steps: flow.steps.map((step) => ({ ...step, settings: blotted(step.settings, step.name) as Settings })),
  };
}
