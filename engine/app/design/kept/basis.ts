import { version } from "../../../../package.json";
import { isWebAddress } from "../../../../shared/addresses.ts";
import type { Flow } from "../../../../shared/flow.ts";
import { emptyFlow, REJECTED } from "../../../../shared/flow.ts";
import { dependencies, reachable } from "../../../../shared/graph.ts";
import { findName } from "../../../../shared/names.ts";
import { variablesIn } from "../../../../shared/variables.ts";
import { findChosen } from "../../../connectors/files/list-files.ts";
import { openChild } from "../../../runtime/planning/child-flow.ts";
import { flowsBelow } from "../../../runtime/planning/flows-below.ts";
import { FileUse } from "../../../runtime/transformations/file-use.ts";
import { tidyFlow } from "../../../sdk/catalog.ts";
import type { Environment } from "../../../sdk/environment/environment.ts";
import { createEnvironment } from "../../../sdk/environment/environment.ts";
import { passwordVariables } from "../../../sdk/environment/password-places.ts";
import type { FilePattern } from "../../../sdk/environment/read-files.ts";
import { stampOf } from "../../../sdk/environment/read-files.ts";
import { isPasswordName } from "../../../base/credentials.ts";
import { connectionsOf } from "../../../sdk/references.ts";
import { formatFlow } from "../../../storage/repositories/flow-file.ts";
import { digest } from "../fingerprint.ts";

/** What kept rows depend on, and what the user is told when it changes. */
export const reasons = {
  format: "Samovar was updated",
  steps: "it or a step before it changed",
  values: "a parameter, a variable or the environment changed",
  connections: "a connection changed",
  files: "a source file changed",
};

export type Basis = Record<Exclude<keyof typeof reasons, "files">, string>;

/** The files that a pattern finds, as one digest. */
export interface WatchedFiles {
  pattern: FilePattern;
  versions: string;
}

function inKeyOrder(value: unknown): unknown {
  if (typeof value !== "object" || value === null) return value;
  const entries = Object.entries(value).filter(([, item]) => item !== undefined);
  return entries.sort(([one], [other]) => (one < other ? -1 : 1)).map(([key, item]) => [key, inKeyOrder(item)]);
}

/** A step and those before it, with the hops that decide which rows they get. */
function partUpTo(flow: Flow, name: string): Flow {
  const needed = reachable(dependencies(flow), name, "upstream").add(name);
  const steps = flow.steps.filter((step) => needed.has(step.name));
  // Dealing depends on how many hops there are.
  const dealers = new Set(steps.filter((step) => step.roundRobin && step.name !== name).map((step) => step.name));
  const hops = flow.hops.filter(
    ({ from, to, output }) => needed.has(to) || dealers.has(from) || (from === name && output === REJECTED),
  );
  return { ...flow, steps, hops };
}

async function usedConnections(flows: Flow[], { data }: Environment, expand: (text: string) => string) {
  const used = await Promise.all(
    flows.map(async (flow) => {
      const known = { ...data.project?.settings.connections, ...flow.connections };
      return (await connectionsOf(flow)).flatMap(
        ({ text }) => known[findName(Object.keys(known), expand(text)) ?? ""] ?? [],
      );
    }),
  );
  return used.flat();
}

export async function basisOf(flow: Flow, name: string, environment: Environment): Promise<Basis> {
  const part = await tidyFlow(partUpTo(flow, name));
  const below = (await flowsBelow(part, environment)).map((each) => ({ ...each.flow, layout: {}, notes: [] }));
  // As its file has it, so that it is the same once it has been saved and opened again.
  const steps = formatFlow({
    ...emptyFlow(flow.kind, flow.name),
    steps: part.steps.map((step) => ({ ...step, description: undefined, disabled: Boolean(step.disabled) })),
    hops: part.hops.map((hop) => (part.steps.some((step) => step.name === hop.to) ? hop : { ...hop, to: "elsewhere" })),
  });
  const { variables, project, environmentName, file } = environment.data;
  const connections = [flow.connections, project?.settings.connections, project?.settings.environments];
  // The system's variables count where a setting names them. A password decides no row, and stays out of the digest.
  const names = new Set([...variables.keys(), ...variablesIn(JSON.stringify([part.steps, below, connections]))]);
  const passwords = passwordVariables({ file, project, flow });
  const values = [...names]
    .filter((each) => !passwords.has(each) && !isPasswordName(each))
    .sort()
    .map((each) => [each, environment.filledValue(each)]);
  return {
    format: digest(version, process.versions.v8),
    steps: digest(steps, below, inKeyOrder(flow.conventions), inKeyOrder(flow.imported)),
    values: digest(values, environmentName),
    connections: digest(inKeyOrder(connections)),
  };
}

/** The files that the settings name, in the flows inside too, and those of databases that are files. */
export async function namedFiles(flow: Flow, name: string, environment: Environment): Promise<FilePattern[]> {
  const part = partUpTo(flow, name);
  const below = await flowsBelow(part, environment);
  const files = new FileUse();
  await files.addNamed(part, environment);
  for (const child of below) {
    const { loaded, inputs } = await openChild(environment, child.file, {});
    await files.addNamed(child.flow, createEnvironment(loaded, inputs));
  }
  const expand = (text: string) => environment.expand(text);
  const connections = await usedConnections([part, ...below.map((each) => each.flow)], environment, expand);
  const databases = connections.flatMap((connection) =>
    "file" in connection && typeof connection.file === "string" ? environment.path(expand(connection.file)) : [],
  );
  return [...files.reads.values(), ...databases.flatMap((path) => [{ path }, { path: `${path}-wal` }])];
}

/** A web address tells no version without being fetched, so it is treated as a server's table is. */
export async function watch(pattern: FilePattern, environment: Environment): Promise<WatchedFiles> {
  const choice = { subfolders: false, ...pattern };
  const found = isWebAddress(pattern.path) ? [] : await findChosen(choice, environment).catch(() => []);
  // Merely opening a SQLite database may make an empty log beside it.
  const files = found.filter(({ folder, size, path }) => !folder && (size > 0 || !path.endsWith("-wal")));
  return { pattern, versions: digest(files.map((file) => [file.path, stampOf(file)])) };
}

export async function haveChanged(files: WatchedFiles[], environment: Environment): Promise<boolean> {
  for (const { pattern, versions } of files) if ((await watch(pattern, environment)).versions !== versions) return true;
  return false;
}
