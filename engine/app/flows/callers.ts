import { join } from "node:path";
import type { Caller } from "../../../shared/api/repositories.ts";
import { fileNameOf } from "../../../shared/flow-files.ts";
import type { Environment, LoadedFlow } from "../../sdk/environment/environment.ts";
import { createEnvironment } from "../../sdk/environment/environment.ts";
import { referencesOf, unknownStepsWith } from "../../sdk/references.ts";
import { findChild } from "../../storage/repositories/called-flow.ts";
import type { Repository } from "../../storage/repositories/repository.ts";
import { readAll } from "./read-all.ts";

const FIXED_SOURCES = ["built-in", "project", "environment"];

/** Each environment that a flow may run in. Undefined stands for none, which a project with a usual one does not have. */
export function environmentNames({ project }: LoadedFlow): (string | undefined)[] {
  const { environments = {}, environment } = project?.settings ?? {};
  return [...(Object.hasOwn(environments, environment ?? "") ? [] : [undefined]), ...Object.keys(environments)];
}

/** The file of the flow that a setting names. */
export async function childOf(environment: Environment, text: string): Promise<string | undefined> {
  try {
    const expanded = environment.expand(text);
    return expanded.includes("${") ? undefined : await findChild(environment, expanded);
  } catch {
    // It has a variable that only a run defines, or is a path on another machine.
    return undefined;
  }
}

/** Whether a name with variables in it could turn out to be this file's. */
export function couldName(text: string, file: string): boolean {
  const [start, ...others] = fileNameOf(text).split(/\$\{[^{}]+\}/);
  const name = fileNameOf(file);
  return others.length === 0 ? name === start : name.startsWith(start) && name.endsWith(others.at(-1)!);
}

/** The steps and entries of other flows that run a flow, in any environment. */
export async function callersOf(repository: Repository, file: string): Promise<Caller[]> {
  const callers: Caller[] = [];
  for await (const { path, loaded } of readAll(repository)) {
    if (!loaded || join(repository.root, path) === file) continue;
    const environments = environmentNames(loaded).map((environment) => createEnvironment(loaded, { environment }));
    for (const { control, at, text } of await referencesOf(loaded.flow)) {
      if (control !== "flow") continue;
      const children = await Promise.all(environments.map((environment) => childOf(environment, text)));
      const certain = children.includes(file);
      const isOpen = dependsOnRun(text, environments);
      if (certain || (isOpen && couldName(text, file)))
        callers.push({ path, step: loaded.flow.steps[Number(at[1])].name, certain });
    }
    for (const { name } of unknownStepsWith(loaded.flow, fileNameOf(file)))
      callers.push({ path, step: name, certain: false });
  }
  return callers;
}

/** Whether a text has a variable that neither Samovar nor the project defines, so that each run may give another value. */
export function dependsOnRun(text: string, environments: Environment[]): boolean {
  const named = environments.filter(({ data }) => data.environmentName !== undefined);
  return (named.length > 0 ? named : environments).some((environment) =>
    environment.variablesBehind(text).some((name) => !FIXED_SOURCES.includes(environment.lookUp(name)?.source ?? "")),
  );
}
