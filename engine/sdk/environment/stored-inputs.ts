import type { Flow } from "../../../shared/flow.ts";
import type { RunInputs } from "../../../shared/run.ts";
import { variablesIn } from "../../../shared/variables.ts";
import { isPasswordName } from "../../base/obfuscated-passwords.ts";
import type { LoadedFlow } from "./environment.ts";
import { redact } from "../../base/secrets.ts";

const SECRET_NAME = /passw|passphrase|pwd|secret|token|api_?key|authorization/i;

const references = (text: unknown) => (typeof text === "string" ? variablesIn(text) : []);

function referencesUnderSecretKeys(value: unknown): string[] {
  if (typeof value !== "object" || value === null) return [];
  return Object.entries(value).flatMap(([key, inner]) => [
    ...(SECRET_NAME.test(key) ? references(inner) : []),
    ...referencesUnderSecretKeys(inner),
  ]);
}

/** The variables that feed a password, directly or through others. This is known even if no step gets to use it. */
export function passwordVariables({ flow, project, passwordNames = [] }: LoadedFlow): Set<string> {
  const { connections, variables, environments = {} } = project?.settings ?? {};
  const settings = [flow.connections, flow.steps, connections];
  const everything = JSON.stringify([settings, flow.parameters, variables, environments]);
  const inAddresses = Array.from(everything.matchAll(/:\/\/[^\s/:@"]*:\$\{([^{}]+)\}@/g), ([, name]) => name);
  // PWD is the shell's word for the current folder.
  const named = [...references(everything), ...Object.keys(flow.parameters)].filter(
    (name) => isPasswordName(name) && name !== "PWD",
  );
  const names = new Set([...referencesUnderSecretKeys(settings), ...inAddresses, ...named, ...passwordNames]);
  for (const name of names) {
    const written = [variables, ...Object.values(environments)].map((values) => values?.[name]);
    for (const inner of [flow.parameters[name]?.default, ...written].flatMap(references)) names.add(inner);
  }
  return names;
}

const holdsSecret = (name: string, value: string, passwords: Set<string>) =>
  passwords.has(name) || SECRET_NAME.test(name) || redact(value) !== value;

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

export function storableFlow(flow: Flow, passwords: Set<string>): Flow {
  const parameters = Object.entries(flow.parameters).map(([name, parameter]) => [
    name,
    passwords.has(name) ? { description: parameter.description } : parameter,
  ]);
  return { ...flow, parameters: Object.fromEntries(parameters) };
}
