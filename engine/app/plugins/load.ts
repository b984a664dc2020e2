import { existsSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { PROJECT_FILE } from "../../../shared/project.ts";
import { messageOf } from "../../base/errors.ts";
import { homeFolder } from "../../base/home.ts";
import { isTrusted } from "../../storage/user/trust.ts";
import { entryRegistry } from "../../sdk/registry.ts";
import type { Project } from "../../storage/repositories/project-file.ts";
import type { Registered } from "../../sdk/registry.ts";
import { stepRegistry } from "../../sdk/registry.ts";
import type { PluginParts } from "./package.ts";
import { claimedTypes } from "../../kettle/mapping/claimed-types.ts";
import { pluginDatabases } from "../../connectors/databases/drivers/definition.ts";

type Place = Pick<Project, "folder" | "repository">;

/** A plugin's code runs once in a process. */
const packages = new Map<string, Promise<PluginParts>>();
const runningProjects = new Set<string>();

const pluginsFolder = (folder: string) => join(folder, "plugins");

const packagesIn = (folder: string) =>
  (existsSync(folder) && statSync(folder).isDirectory() ? readdirSync(folder) : [])
    .sort()
    .map((name) => join(folder, name))
    .filter((each) => existsSync(join(each, "package.json")));

const mayLoad = ({ folder, repository }: Place) =>
  runningProjects.has(folder) || isTrusted(join(repository ?? folder, PROJECT_FILE));

function register(plugin: string, parts: PluginParts, earlier: string[]): void {
  const additions = <Definition>(
    registry: Map<string, Registered<Definition>>,
    given: Record<string, Definition> = {},
  ) =>
    Object.entries(given).map(([type, definition]) => {
      const taken = registry.get(type);
      if (taken && (!taken.plugin || earlier.includes(taken.plugin)))
        throw new Error(`The type "${type}" is taken by ${taken.plugin ?? "Samovar"}`);
      return () => registry.set(type, { group: "plugins", plugin, load: async () => definition });
    });
  const databases = Object.entries(parts.databases ?? {});
  for (const [type] of databases) {
    const taken = pluginDatabases.get(type);
    if (taken && earlier.includes(taken.plugin)) throw new Error(`The type "${type}" is taken by ${taken.plugin}`);
  }
  for (const add of [...additions(stepRegistry, parts.steps), ...additions(entryRegistry, parts.entries)]) add();
  for (const [type, definition] of databases) pluginDatabases.set(type, { plugin, definition });
  const claims = [
    ["transformation", parts.kettleSteps],
    ["job", parts.kettleEntries],
  ] as const;
  for (const [kind, mappings = {}] of claims)
    for (const [id, mapping] of Object.entries(mappings)) claimedTypes[kind].set(id.toLowerCase(), mapping);
}

/**
 * Adds the user's plugins and, if it is trusted or being run, the project's. Gives the folders of those that loaded, and
 * a sentence about each that did not.
 */
export async function loadPlugins(project: Place | undefined): Promise<{ loaded: string[]; problems: string[] }> {
  const own = project ? packagesIn(pluginsFolder(project.folder)) : [];
  const isAllowed = project !== undefined && own.length > 0 && mayLoad(project);
  const loaded: string[] = [];
  const problems = isAllowed
    ? []
    : own.map((plugin) => `The plugin ${plugin} is not loaded until its project is trusted`);
  for (const plugin of new Set([...packagesIn(pluginsFolder(homeFolder())), ...(isAllowed ? own : [])])) {
    if (!packages.has(plugin))
      packages.set(
        plugin,
        import("./package.ts").then(({ readPlugin }) => readPlugin(plugin)),
      );
    try {
      register(plugin, await packages.get(plugin)!, loaded);
      loaded.push(plugin);
    } catch (error) {
      problems.push(`The plugin ${plugin} is skipped: ${messageOf(error).split("\n")[0]}`);
    }
  }
  return { loaded, problems };
}

/** A flow is a program, so whoever runs one runs its project's plugins too. The window asks for trust before that. */
export function loadPluginsToRun(project: Place | undefined) {
  if (project) runningProjects.add(project.folder);
  return loadPlugins(project);
}
