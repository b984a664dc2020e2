import { dirname, isAbsolute, posix, resolve } from "node:path";
import { fileNameOf } from "../../../shared/flow-files.ts";
import type { Environment, LoadedFlow } from "../../sdk/environment/environment.ts";
import { createEnvironment } from "../../sdk/environment/environment.ts";
import { findChild } from "../../storage/repositories/called-flow.ts";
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

async function childOf(environment: Environment, text: string): Promise<string | undefined> {
  try {
    const expanded = environment.expand(text);
    return expanded.includes("${") ? undefined : await findChild(environment, expanded);
  } catch {
    // It has a variable that only a run defines, or is a path on another machine.
    return undefined;
  }
}

/** Whether a name with variables in it could turn out to be this file's. */
function couldName(text: string, file: string): boolean {
  const [start, ...others] = fileNameOf(text).split(/\$\{[^{}]+\}/);
  const name = fileNameOf(file);
  return others.length === 0 ? name === start : name.startsWith(start) && name.endsWith(others.at(-1)!);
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
 * `doubts` are references that may mean a moved flow, but depend on variables.
 */
export async function relink(loaded: LoadedFlow, placed: LoadedFlow, moves: Map<string, string>) {
  const edits: Edit[] = [];
  const doubts: string[] = [];
  const { imported } = loaded.flow;
  const [was, is] = [loaded, placed].map((each) => dirname(placeOnDisk(each)));
  const kept = movedOrigin(loaded, placed);
  for (const key of ["from", "folder"] as const) {
    if (kept?.[key] !== undefined && kept[key] !== imported?.[key])
      edits.push({ at: ["imported", key], text: kept[key] });
  }
  const before = createEnvironment(loaded);
  const after = createEnvironment({
    ...placed,
    flow: { ...placed.flow, imported: kept },
  });
  for (const { control, at, text } of await referencesOf(loaded.flow)) {
    if (!["flow", "file", "output-file", "folder"].includes(control)) continue;
    let changed = rebased(text, before, after);
    if (control === "flow") {
      const child = await childOf(before, text);
      const isAffected = child !== undefined && (moves.has(child) || was !== is);
      const target = isAffected ? placeOnDisk({ ...loaded, file: moves.get(child) ?? child }) : undefined;
      const pointed = target && pointedAt(text, target, after);
      if (pointed) changed = pointed;
      else if (text.includes("${") && [...moves.keys()].some((file) => file === child || couldName(text, file)))
        doubts.push(text);
    }
    if (changed !== text) edits.push({ at, text: changed });
  }
  return { edits, doubts };
}
