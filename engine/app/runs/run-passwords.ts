import type { Flow } from "../../../shared/flow.ts";
import type { Environment } from "../../sdk/environment/environment.ts";
import { keepSecret } from "../../base/secrets.ts";
import { passwordVariables } from "../../sdk/environment/stored-inputs.ts";

/**
 * The variables that feed a password in the flows that this one runs, and in theirs. They inherit its variables, and it
 * may store those before they have run.
 */
async function passwordVariablesBelow(flow: Flow, environment: Environment): Promise<string[]> {
  const { flowsBelow } = await import("../../runtime/planning/flows-below.ts");
  return (await flowsBelow(flow, environment)).flatMap((loaded) => [...passwordVariables(loaded)]);
}

/** Adds the password variables of the rest of the run to the flow's own `names`, and has all their values hidden. */
export async function hidePasswords(flow: Flow, environment: Environment, names: Set<string>): Promise<void> {
  const { data, parent } = environment;
  const isGiven = [...data.variables.values()].some(({ source }) => ["variable", "parameter"].includes(source));
  const storesValues = isGiven || flow.steps.some(({ checkpoint }) => checkpoint);
  const others = parent ? parent.data.passwordNames : storesValues && (await passwordVariablesBelow(flow, environment));
  for (const name of others || []) names.add(name);
  data.passwordNames = [...names];
  for (const name of names) keepSecret(environment.lookUp(name)?.value ?? "");
}
