import { existsSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, isAbsolute } from "node:path";
import type { Lack, Needs } from "../../../shared/api/migration.ts";
import type { Flow, Step } from "../../../shared/flow.ts";
import type { SettingPath, SettingSchema } from "../../../shared/settings.ts";
import { mapSettings } from "../../../shared/settings.ts";
import { variablesIn } from "../../../shared/variables.ts";
import { anyDatabaseSettings } from "../../connectors/databases/connections/connection-settings.ts";
import { readPassword, variableAccounts } from "../../base/keychain.ts";
import { passwordVariables } from "../../sdk/environment/password-places.ts";
import { isPasswordName } from "../../base/credentials.ts";
import { readProperties } from "../importer/surroundings.ts";
import type { Environment, LoadedFlow } from "../../sdk/environment/environment.ts";
import { createEnvironment } from "../../sdk/environment/environment.ts";
import { findFlow } from "../../storage/repositories/called-flow.ts";
import { isWindowsPath, mappedPath, withoutFileScheme } from "../../sdk/environment/flow-paths.ts";
import { registries } from "../../sdk/catalog.ts";
import { describeSettings } from "../../sdk/parse-settings.ts";
import { isWithin, pathWithin } from "../../base/system/paths.ts";
import type { ForeignPath, Nearby } from "./folders.ts";
import { missingFolders } from "./folders.ts";
import type { MissingFile, NamedPath } from "./missing-files.ts";
import { missingFiles } from "./missing-files.ts";

type Change = (
  text: string,
  schema: SettingSchema,
  path: SettingPath,
  step: Pick<Step, "name" | "type">,
) => string | void;

const connectionSchema = describeSettings(anyDatabaseSettings());

/** Shows `change` each text among the settings of a flow's steps, and keeps what it gives back. */
export async function changeTexts(flow: Flow, change: Change): Promise<void> {
  for (const step of flow.steps) {
    const definition = step.type !== "placeholder" && (await registries[flow.kind].get(step.type)?.load());
    if (!definition) continue;
    step.settings = mapSettings(describeSettings(definition.settings), step.settings, (value, schema, path) =>
      typeof value === "string" ? (change(value, schema, path, step) ?? value) : value,
    ) as typeof step.settings;
  }
}

/** What `look` gives, or nothing where a run would fail: finding that out is not this survey's job. */
function attempt<Result>(look: () => Result): Result | undefined {
  try {
    return look();
  } catch {
    return undefined;
  }
}

function foreignPath(text: string, control: string, environment: Environment, root: string) {
  const filled = environment.fill(text);
  const path = withoutFileScheme(filled).replace(/[^\\/]*\$\{.*$/s, "");
  const isFolder = control === "folder" || filled.includes("${");
  if (!isWindowsPath(path) && (!isAbsolute(path) || isWithin(root, path) || isWithin(tmpdir(), path))) return undefined;
  if (mappedPath(path, environment.data.project?.settings.paths)) return undefined;
  if (control === "flow" && attempt(() => existsSync(findFlow(environment, filled)))) return undefined;
  // Looking at a share would connect to its server.
  const isHere = isAbsolute(path) && !/^[\\/]{2}/.test(path) && existsSync(isFolder ? path : dirname(path));
  return isHere ? undefined : { path, isFolder };
}

class Lacks extends Map<string, Set<string>> {
  note(name: string, file: string): void {
    this.set(name, (this.get(name) ?? new Set<string>()).add(file));
  }

  list(): Lack[] {
    return [...this].map(([name, files]) => ({ name, files: [...files] }));
  }
}

const mostFirst = <Kind extends Lack>(lacks: Kind[]) =>
  lacks.sort((one, other) => other.files.length - one.files.length || one.name.localeCompare(other.name));

/** Each by its path from the root, if it is in there. */
function lackingFiles(missing: MissingFile[], root: string): Lack[] {
  const lacks = new Lacks();
  for (const { path, file } of missing) lacks.note(isWithin(root, path) ? pathWithin(root, path) : path, file);
  return mostFirst(lacks.list());
}

/** The password variables whose values come from the keychain or the session. */
async function keptPasswordsOf(flows: LoadedFlow[]): Promise<Lack[]> {
  const kept = new Lacks();
  const values = new Map<string, string | undefined>();
  for (const loaded of flows) {
    const { flow, file, project, variables = {} } = loaded;
    for (const variable of new Set([...passwordVariables(loaded), ...(flow.imported?.passwords ?? [])])) {
      if (!project || !Object.hasOwn(variables, variable)) continue;
      if (!values.has(variable))
        values.set(variable, await readPassword(variableAccounts({ project: project.folder, variable })));
      if (values.get(variable) === variables[variable]) kept.note(variable, file);
    }
  }
  return mostFirst(kept.list());
}

/** The folders, files, variables, connections and passwords that flows use and that nothing here provides. */
export async function needsOf(flows: LoadedFlow[], root: string, nearby: Nearby): Promise<Needs> {
  const [variables, connections] = [new Lacks(), new Lacks()];
  const [setByFlows, secret] = [new Set<string>(), new Set<string>()];
  const parameters = new Set<string>();
  const paths: ForeignPath[] = [];
  const localPaths: NamedPath[] = [];
  for (const loaded of flows) {
    const { flow, file } = loaded;
    const environment = createEnvironment(loaded);
    const known = new Set(Object.keys(environment.connections).map((name) => name.toLowerCase()));
    const look: Change = (text, { control = "" }, [list, , key], { type }) => {
      if (/^(variables|parameters)$/.test(String(list)) && /^(name|variable)$/.test(String(key))) setByFlows.add(text);
      for (const [, name] of control === "script" ? text.matchAll(/setVariable\(\s*["']([^"']+)/g) : [])
        setByFlows.add(name);
      const used =
        /^(script|expression)$/.test(control) || list === "reasons" ? [] : variablesIn(environment.fill(text));
      for (const name of used) if (!environment.lookUp(name)) variables.note(name, file);
      if (control === "connection" && used.length === 0 && !known.has(environment.fill(text).toLowerCase()))
        connections.note(text, file);
      if (!/^(file|output-file|folder|flow)$/.test(control)) return;
      const foreign = foreignPath(text, control, environment, root);
      if (foreign) return void paths.push({ ...foreign, file });
      localPaths.push({ text, filled: environment.fill(text), control, type, environment });
      if (type === "set-variables" && control === "file" && !/^[\\/]{2}/.test(text)) {
        const read = attempt(() => readProperties(environment.path(environment.expand(text))));
        for (const name of Object.keys(read ?? {})) setByFlows.add(name);
      }
    };
    await changeTexts(flow, look);
    for (const connection of Object.values(flow.connections ?? {})) {
      mapSettings(connectionSchema, connection, (value, schema, path) => {
        if (typeof value === "string") look(value, schema, path, { name: "", type: "connection" });
      });
    }
    for (const name of Object.keys(flow.parameters)) parameters.add(name);
    for (const name of flow.imported?.passwords ?? []) if (!environment.lookUp(name)) variables.note(name, file);
    for (const name of [...passwordVariables(loaded), ...(flow.imported?.passwords ?? [])]) secret.add(name);
  }
  const lacking = mostFirst(variables.list()).filter(
    ({ name }) => !setByFlows.has(name) && !parameters.has(name) && !/^(Internal\.|\d+$)/.test(name),
  );
  const isPassword = ({ name }: Lack) => secret.has(name) || isPasswordName(name);
  const missing = missingFiles(localPaths, setByFlows);
  return {
    folders: mostFirst(missingFolders(paths, nearby)),
    variables: lacking.filter((lack) => !isPassword(lack)),
    connections: mostFirst(connections.list()),
    passwords: lacking.filter(isPassword),
    keptPasswords: await keptPasswordsOf(flows),
    flows: lackingFiles(missing.flows, root),
    dataFiles: lackingFiles(missing.dataFiles, root),
  };
}
