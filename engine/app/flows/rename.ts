import { join } from "node:path";
import type { Renamed } from "../../../shared/api/repositories.ts";
import { fileNameOf, flowKindOf, flowLabel, isNativeFlow } from "../../../shared/flow-files.ts";
import { PROJECT_FILE } from "../../../shared/project.ts";
import type { Edit } from "../../storage/repositories/edits.ts";
import { withEdits } from "../../storage/repositories/edits.ts";
import { isInDirectory, listFlows, plainDirectory } from "../../storage/repositories/find-flow.ts";
import { renameConnectionIn } from "../../storage/repositories/project-format.ts";
import type { ReadFlow } from "./read-all.ts";
import { readAll } from "./read-all.ts";
import { connectionEdits, connectionsOf, unknownStepsWith } from "../../sdk/references.ts";
import { scheduleEdits } from "./schedule-edits.ts";
import { relink } from "./relink.ts";
import type { Change, Repository } from "../../storage/repositories/repository.ts";
import { applyRenaming } from "./follow-move.ts";
import { existsSync } from "node:fs";
import { storedFlow } from "../../runtime/jobs/checkpoints/fingerprint.ts";
import { identifyFlow, placeFlow } from "../../storage/identity/flow-identity.ts";

/** Gathers the changes of one renaming, which are applied together. */
function createRenaming(note: string, oldNames: string[]) {
  const changes: Change[] = [];
  const result: Renamed = { moved: [], updated: [], warnings: [] };
  function add({ path, bytes, version, loaded, error }: ReadFlow, edits: Edit[], to = path): void {
    if (error) result.warnings.push(`${path} cannot be opened, so its references were not checked: ${error}`);
    for (const { name } of new Set(loaded && oldNames.flatMap((old) => unknownStepsWith(loaded.flow, old))))
      result.warnings.push(`${to}: "${name}" is of a type that is not installed, and may still use the old name`);
    const made = isNativeFlow(path) ? edits : [];
    const toCheck = to === path ? "It still uses the old name" : "Check the paths that start at its own folder";
    if (made.length < edits.length)
      result.warnings.push(`${to} is a Kettle or Hop file, and is not rewritten. ${toCheck}`);
    if (to !== path) result.moved.push({ from: path, to });
    else if (made.length > 0) result.updated.push(path);
    else return;
    const from = to === path ? undefined : path;
    changes.push({ path: to, from, content: withEdits(bytes, made), expected: version, note });
  }
  return { changes, result, add };
}

/** `folders` are those that move whole. */
async function moveFlows(
  repository: Repository,
  moves: Map<string, string>,
  note: string,
  folders: [string, string][] = [],
): Promise<Renamed> {
  const fileOf = (path: string) => join(repository.root, path);
  const files = new Map([...moves].map(([from, to]) => [fileOf(from), fileOf(to)]));
  const { changes, result, add } = createRenaming(note, [...moves.keys()].map(fileNameOf));
  for await (const read of readAll(repository)) {
    const { path, loaded } = read;
    const to = moves.get(path) ?? path;
    const { edits, doubts, conflicts } = loaded
      ? await relink(loaded, { ...loaded, file: fileOf(to) }, files)
      : { edits: [], doubts: [], conflicts: [] };
    for (const { text, reason } of conflicts) {
      const fault = `${path} runs ${text}, which cannot follow the move, as ${reason}`;
      if (isNativeFlow(path)) throw new Error(`Nothing was moved. ${fault}. Change that setting first`);
      result.warnings.push(fault);
    }
    if (loaded?.flow.name === flowLabel(path) && flowLabel(to) !== flowLabel(path))
      edits.push({ at: ["name"], text: flowLabel(to) });
    for (const text of doubts) result.warnings.push(`${path} runs ${text}, which depends on a variable. Check it`);
    add(read, edits, to);
  }
  if (result.moved.length === 0) throw new Error(`${repository.root} has no flow ${[...moves.keys()][0]}`);
  const stored = await repository.read(PROJECT_FILE);
  const edits = stored ? scheduleEdits(stored.bytes, new Map([...moves, ...folders])) : [];
  if (stored && edits.length > 0) {
    changes.push({ path: PROJECT_FILE, content: withEdits(stored.bytes, edits), expected: stored.version, note });
    result.updated.push(PROJECT_FILE);
  }
  await applyRenaming(repository, changes);
  return result;
}

/** Renames or moves a flow, and rewrites the paths in it and to it. Paths start at the repository. */
export async function moveFlow(repository: Repository, from: string, to: string): Promise<Renamed> {
  if (flowKindOf(from) !== flowKindOf(to) || isNativeFlow(from) !== isNativeFlow(to))
    throw new Error(`${to} must have the same ending as ${from}`);
  return moveFlows(repository, new Map([[from, to]]), `Moved ${from} to ${to}`);
}

/** Moves the flows of a directory and of those inside it. Data files stay where they are, and are still found. */
export async function moveDirectory(repository: Repository, from: string, to: string): Promise<Renamed> {
  const [source, target] = [from, to].map(plainDirectory);
  const paths = (await listFlows(repository)).map(({ path }) => path).filter((path) => isInDirectory(path, source));
  if (paths.length === 0) throw new Error(`${repository.root} has no flows in ${source}`);
  const moved = (path: string) => plainDirectory(`${target}/${`/${path}`.slice(source.length)}`).slice(1);
  const move = (path: string): [string, string] => [path, moved(path)];
  const above = paths.flatMap((path) => [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index)));
  const folders = above.filter((folder) => isInDirectory(`${folder}/`, source));
  return moveFlows(repository, new Map(paths.map(move)), `Moved ${source} to ${target}`, folders.map(move));
}

/** Renames one of the project's connections, and its uses in every flow that has none of its own by that name. */
export async function renameConnection(repository: Repository, from: string, to: string): Promise<Renamed> {
  const stored = await repository.read(PROJECT_FILE);
  if (!stored) throw new Error(`The project has no connection "${from}"`);
  const note = `Renamed the connection ${from} to ${to}`;
  const { changes, result, add } = createRenaming(note, [from]);
  const content = renameConnectionIn(stored.bytes.toString(), from, to);
  changes.push({ path: PROJECT_FILE, content, expected: stored.version, note });
  for await (const read of readAll(repository)) {
    const flow = read.loaded?.flow;
    const own = Object.keys(flow?.connections ?? {});
    if (read.projectRoot !== repository.root || own.includes(from)) continue;
    const names = Object.keys({ ...read.loaded?.project?.settings.connections, ...flow?.connections });
    const uses = flow ? await connectionsOf(flow) : [];
    const edits = flow ? await connectionEdits(flow, names, from, to) : [];
    if (edits.length > 0 && own.includes(to))
      throw new Error(`${read.path} uses "${from}" and has a connection "${to}" of its own. Choose another name`);
    for (const { text } of uses.filter((use) => use.text.includes("${")))
      result.warnings.push(`${read.path} uses the connection ${text}, which depends on a variable. Check it`);
    add(read, edits);
  }
  await applyRenaming(repository, changes);
  return result;
}

/** Tells Samovar that a repository has been moved to another disk, which it cannot see for itself. Gives the flows' number. */
export async function adoptMoved(from: string, repository: Repository): Promise<number> {
  if (existsSync(from)) throw new Error(`${from} is still there, so ${repository.root} is a copy of it`);
  const flows = await listFlows(repository);
  for (const { path } of flows) placeFlow(identifyFlow(join(from, path)), join(repository.root, path));
  return flows.length;
}

/** The same for one flow. */
export async function adoptMovedFlow(from: string, to: string): Promise<number> {
  if (await storedFlow(from)) throw new Error(`${from} is still there, so ${to} is a copy of it`);
  if (!(await storedFlow(to))) throw new Error(`There is no flow that opens at ${to}`);
  placeFlow(identifyFlow(from), to);
  return 1;
}
