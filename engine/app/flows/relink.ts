import { dirname, isAbsolute, posix, resolve } from "node:path";
import type { Environment, LoadedFlow } from "../../sdk/environment/environment.ts";
import { createEnvironment } from "../../sdk/environment/environment.ts";
import { childOf, couldName, dependsOnRun, environmentNames } from "./callers.ts";
import { placeOnDisk } from "../../sdk/environment/flow-paths.ts";
import { pathWithin } from "../../base/system/paths.ts";
import type { Edit } from "../../storage/repositories/edits.ts";
import { referencesOf } from "../../sdk/references.ts";

const OWN_FOLDER = /^\$\{(FLOW_FOLDER|PROJECT_FOLDER)\}(?=[\\/]|$)/;
const FIXED_START = /^(\$\{|[\\/]|\w+:)/;

const slashed = (text: string) => text.replaceAll("\\", "/");

/** A path that reaches, from a flow's new place, what it reached from the old. */
function rebased(text: string, before: Environment, after: Environment): string {
  const [head = "", variable] = OWN_FOLDER.exec(text) ?? [];
  if (!variable && FIXED_START.test(text)) return text;
  const [was, is] = [before, after].map((each) => (variable ? each.variable(variable) : each.folder));
  if (was === is) return text;
  const rest = posix.join(pathWithin(is, was), slashed(text.slice(head.length)));
  return head ? `${head}/${rest}` : rest;
}

/** Names `target` as `text` named another flow: from the same variable, the same start or in full. */
function pointedAt(text: string, target: string, environment: Environment): string | undefined {
  // Kettle's variables tell where the original was, which the flow no longer follows.
  const head = /^.*\}/s.exec(text)?.[0].replace(/^\$\{Internal\.[^}]*\}$/, () => "${FLOW_FOLDER}");
  if (head === undefined) return isAbsolute(text) ? target : pathWithin(environment.folder, target);
  if (!/\}[\\/][^}]*$/.test(text)) return undefined;
  return `${head}/${pathWithin(environment.path(environment.expand(head)), target)}`;
}

/** One of the project's environments, as a flow has it before and after a move. */
interface Move {
  name: string | undefined;
  before: Environment;
  after: Environment;
}

const stepsUp = (text: string) =>
  slashed(text)
    .split("/")
    .filter((part) => part === "..").length;

/**
 * The text that names, in every environment, the flow that `text` named there. If there is none, `conflict` says why.
 * `moves` maps old files to new.
 */
async function relinkCall(text: string, environments: Move[], moves: Map<string, string>, callerMoves: boolean) {
  const calls = [];
  for (const { name, before, after } of environments) {
    const child = await childOf(before, text);
    if (child === undefined) continue;
    const wanted = moves.get(child) ?? child;
    const pointed = pointedAt(text, placeOnDisk({ ...before.data, file: wanted }), after);
    calls.push({ name, after, wanted, pointed, hasMoved: moves.has(child) });
  }
  const plain = rebased(text, environments[0].before, environments[0].after);
  const childMoves = calls.some(({ hasMoved }) => hasMoved);
  const isOpen = dependsOnRun(
    text,
    environments.map(({ before }) => before),
  );
  const doubtful = isOpen && [...moves.keys()].some((file) => couldName(text, file));
  if (!childMoves && !callerMoves) return { changed: plain, doubtful };

  for (const changed of new Set([...calls.flatMap(({ pointed }) => pointed ?? []), plain])) {
    const reached = await Promise.all(
      calls.map(
        async ({ after, wanted, pointed }) => changed === pointed || (await childOf(after, changed)) === wanted,
      ),
    );
    if (reached.includes(false)) continue;
    // A path that leaves its variable's folder leads to the same flow whatever folder a run gives.
    if (!(isOpen && childMoves && stepsUp(changed) > stepsUp(plain))) return { changed, doubtful };
    return { changed: plain, conflict: "a run may give its variable another folder" };
  }
  if (!childMoves) return { changed: plain, doubtful: true };
  const staying = calls.find(({ hasMoved }) => !hasMoved) ?? calls[1];
  const conflict = staying?.pointed
    ? `it means another flow ${staying.name ? `in the environment ${staying.name}` : "with no environment"}`
    : "a variable holds the flow's name";
  return { changed: plain, conflict };
}

/** Where an imported flow came from, as seen from its new place. */
export function movedOrigin(loaded: LoadedFlow, placed: LoadedFlow) {
  const { imported } = loaded.flow;
  const [was, is] = [loaded, placed].map((each) => dirname(placeOnDisk(each)));
  if (!imported || was === is) return imported;
  const moved = (path: string) => pathWithin(is, resolve(was, path)) || ".";
  return { ...imported, from: moved(imported.from), folder: imported.folder && moved(imported.folder) };
}

/**
 * The edits that keep a flow's paths right when it gets a new file or project, and other flows move (by absolute path).
 * `doubts` are references that may mean a moved flow, but depend on variables. `conflicts` do, and cannot be rewritten.
 */
export async function relink(loaded: LoadedFlow, placed: LoadedFlow, moves: Map<string, string>) {
  const edits: Edit[] = [];
  const doubts: string[] = [];
  const conflicts: { text: string; reason: string }[] = [];
  const { imported } = loaded.flow;
  const [was, is] = [loaded, placed].map((each) => dirname(placeOnDisk(each)));
  const kept = movedOrigin(loaded, placed);
  for (const key of ["from", "folder"] as const) {
    if (kept?.[key] !== undefined && kept[key] !== imported?.[key])
      edits.push({ at: ["imported", key], text: kept[key] });
  }
  const moved = { ...placed, flow: { ...placed.flow, imported: kept } };
  const environments = environmentNames(loaded).map((name) => ({
    name,
    before: createEnvironment(loaded, { environment: name }),
    after: createEnvironment(moved, { environment: environmentNames(moved).includes(name) ? name : undefined }),
  }));
  for (const { control, at, text } of await referencesOf(loaded.flow)) {
    if (!["flow", "file", "output-file", "folder"].includes(control)) continue;
    const call = control === "flow" ? await relinkCall(text, environments, moves, was !== is) : undefined;
    const changed = call?.changed ?? rebased(text, environments[0].before, environments[0].after);
    if (call?.doubtful) doubts.push(text);
    if (call?.conflict) conflicts.push({ text, reason: call.conflict });
    if (changed !== text) edits.push({ at, text: changed });
  }
  return { edits, doubts, conflicts };
}
