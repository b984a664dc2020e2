import { dirname, join, relative } from "node:path";
import { variablesIn } from "../../../shared/variables.ts";
import { readPassword } from "../../connectors/databases/connections/keychain.ts";
import { passwordVariables } from "../../sdk/environment/password-places.ts";
import { readStored } from "../../storage/repositories/locate.ts";
import type { LoadedFlow } from "../../sdk/environment/environment.ts";
import { originalOf } from "../../sdk/environment/imported.ts";
import { placeOnDisk } from "../../sdk/environment/flow-paths.ts";
import { isWithin } from "../../base/system/paths.ts";
import { isPasswordName } from "../../base/credentials.ts";
import { readSurroundings } from "./surroundings.ts";
import { ownValue } from "../../../shared/names.ts";

/** A flow that was saved beside its original still reads its passwords there. */
async function originalPasswords(original: string, { project }: LoadedFlow): Promise<Record<string, string>> {
  const inRepository =
    project?.repository &&
    isWithin(project.folder, original) &&
    join(project.repository, relative(project.folder, original));
  const stored = (inRepository && (await readStored(inRepository))) || (await readStored(original));
  if (!stored) return {};
  const { importFlow } = await import("./import-flow.ts");
  return importFlow(stored.bytes, original).then(
    ({ variables }) => variables,
    () => ({}),
  );
}

/** The variables of a flow that came from Kettle or Hop: those of the files around its original, and its passwords. */
export async function keptVariables(loaded: LoadedFlow): Promise<Record<string, string>> {
  const original = originalOf(loaded);
  const { passwords = [], folder } = loaded.flow.imported ?? {};
  const dialect = /\.h(pl|wf)$/i.test(original) ? "hop" : "kettle";
  const variables = { ...(loaded.variables ?? readSurroundings({ folder: dirname(original), dialect }).variables) };
  const beside =
    loaded.variables ?? (folder === undefined && passwords.length > 0 ? await originalPasswords(original, loaded) : {});
  const { folder: project, settings } = loaded.project ?? {};
  for (const variable of passwords) {
    const fromSystem = original === placeOnDisk(loaded) ? undefined : process.env[variable];
    const value = fromSystem ?? ownValue(beside, variable) ?? (project && (await readPassword({ project, variable })));
    if (value !== undefined) variables[variable] = value;
  }
  // The files' own variables for passwords may have been filled in since.
  const defined = { ...process.env, ...settings?.variables, ...loaded.flow.parameters, ...variables };
  const named = variablesIn(JSON.stringify([loaded.flow.steps, loaded.flow.connections])).filter(isPasswordName);
  for (const variable of new Set([...passwordVariables(loaded), ...named])) {
    const value =
      project && !(variable in defined) && !passwords.includes(variable) && (await readPassword({ project, variable }));
    if (value) variables[variable] = value;
  }
  return variables;
}
