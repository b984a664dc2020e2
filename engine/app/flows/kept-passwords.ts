import { dirname } from "node:path";
import { variablesIn } from "../../../shared/variables.ts";
import { isPasswordName } from "../../base/credentials.ts";
import { keptPassword } from "../../connectors/databases/connections/kept-password.ts";
import type { LoadedFlow } from "../../sdk/environment/environment.ts";
import { passwordVariables } from "../../sdk/environment/password-places.ts";

/** The values that were kept, in the keychain or for the session, for password variables that nothing else defines. */
export async function keptPasswords(loaded: LoadedFlow): Promise<Record<string, string>> {
  const { flow, file, project, variables } = loaded;
  const defined = { ...process.env, ...project?.settings.variables, ...variables };
  const named = flow.imported ? variablesIn(JSON.stringify([flow.steps, flow.connections])).filter(isPasswordName) : [];
  const kept: Record<string, string> = {};
  for (const variable of new Set([...passwordVariables(loaded), ...named])) {
    if (variable in defined || flow.parameters[variable]?.default !== undefined) continue;
    const value = await keptPassword(project?.folder ?? dirname(file), variable);
    if (value) kept[variable] = value;
  }
  return kept;
}
