import type { Flow } from "../../../shared/flow.ts";
import { isPasswordName } from "../../base/credentials.ts";
import { keepSecret } from "../../base/secrets.ts";
import type { Environment, LoadedFlow } from "../../sdk/environment/environment.ts";
import { passwordVariables } from "../../sdk/environment/password-places.ts";
import { describePlainPassword, passwordProblem, plainPasswords } from "../../sdk/environment/plain-passwords.ts";

/** The flows that this one runs inherit its variables, and it may give them a password or store one before they run. */
async function flowsToCheck(flow: Flow, environment: Environment): Promise<LoadedFlow[]> {
  const { data, parent } = environment;
  const isGiven = [...data.variables.values()].some(({ source }) => ["variable", "parameter"].includes(source));
  const storesValues = isGiven || flow.steps.some(({ checkpoint }) => checkpoint);
  const assigns = flow.steps.some(({ settings }) => "parameters" in settings || "variables" in settings);
  if (parent || !(storesValues || assigns)) return [];
  return (await import("../../runtime/planning/flows-below.ts")).flowsBelow(flow, environment);
}

/**
 * Adds the password variables of the rest of the run to the flow's own `names`, and has all their values hidden. It
 * throws if a password is written out in a file, except in an imported flow, which runs as its original did.
 */
export async function hidePasswords(flow: Flow, environment: Environment, names: Set<string>): Promise<void> {
  const { data, parent } = environment;
  const below = await flowsToCheck(flow, environment);
  const passwordNames = [
    ...(parent?.data.passwordNames ?? []),
    ...below.flatMap((loaded) => [...passwordVariables(loaded)]),
    // A program finds these in its environment, though no flow names them.
    ...[...data.variables.keys()].filter(isPasswordName),
  ];
  for (const name of passwordVariables({ ...data, variables: {}, flow, passwordNames })) names.add(name);
  data.passwordNames = [...names];
  for (const name of names) keepSecret(environment.lookUp(name)?.value ?? "");

  const written = plainPasswords([flow, ...below.map((loaded) => loaded.flow)], data.project?.settings);
  for (const { password } of written) keepSecret(password);
  const refused = written.find((found) => passwordProblem(found, flow).severity === "error");
  if (refused) throw new Error(describePlainPassword(refused));
}
