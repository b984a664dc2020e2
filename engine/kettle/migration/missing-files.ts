import { existsSync } from "node:fs";
import { dirname } from "node:path";
import { isAddress } from "../../../shared/addresses.ts";
import { isWithin } from "../../base/system/paths.ts";
import type { Environment } from "../../sdk/environment/environment.ts";
import { findFlow } from "../../storage/repositories/called-flow.ts";

/** A setting that names a file or folder on this machine. */
export interface NamedPath {
  /** As it is written, and with the variables that have a value filled in. */
  text: string;
  filled: string;
  control: string;
  /** The type of its step or entry. */
  type: string;
  environment: Environment;
}

export interface MissingFile {
  /** The absolute path. */
  path: string;
  /** The flow that names it. */
  file: string;
}

/** Of the entries of a job, only these need their files: the others wait for files, test for them or move them. */
const READING_ENTRIES = ["sql", "http"];

/** Nothing where a run would fail, or where looking would connect to a server. */
function placeOf(text: string, { control, environment }: NamedPath): string | undefined {
  try {
    if (/^[\\/]{2}/.test(text) || isAddress(text)) return undefined;
    return control === "flow" ? findFlow(environment, text) : environment.path(text);
  } catch {
    return undefined;
  }
}

/** Whether a flow may make the file. Outputs add dates and endings to their names, so a name's start is enough. */
function madeBy(paths: NamedPath[]): (file: string) => boolean {
  function placeOfStart(named: NamedPath): string | undefined {
    const place = placeOf(named.filled.replace(/\$\{.*/s, ""), named);
    // A name that is all variables says nothing of which file it makes.
    return place && !isWithin(place, named.environment.folder) ? place : undefined;
  }
  const placesOf = (control: string) => paths.flatMap((each) => (each.control === control && placeOfStart(each)) || []);
  const stems = placesOf("output-file").map((path) => path.replace(/\.\w+$/, ""));
  const folders = placesOf("folder");
  return (file) => stems.some((stem) => file.startsWith(stem)) || folders.some((folder) => isWithin(folder, file));
}

/** The flows and data files that are named and not there. Paths with a variable of `setByFlows` are known only in a run. */
export function missingFiles(paths: NamedPath[], setByFlows: Set<string>) {
  const isMade = madeBy(paths);
  const flows: MissingFile[] = [];
  const dataFiles: MissingFile[] = [];
  for (const named of paths) {
    const { text, filled, control, type, environment } = named;
    const { file, flow } = environment.data;
    const isRead = control === "file" && (flow.kind === "transformation" || READING_ENTRIES.includes(type));
    const isOpen = (name: string) => setByFlows.has(name) || !environment.lookUp(name)?.value;
    if (!(isRead || control === "flow") || filled.includes("${") || environment.variablesBehind(text).some(isOpen))
      continue;
    const path = placeOf(filled, named);
    // A pattern may match nothing today, so only its folder is needed.
    const needed = path && /[*?]/.test(path) ? dirname(path.replace(/[*?].*/s, "_")) : path;
    if (!needed || existsSync(needed)) continue;
    if (control === "flow") flows.push({ path: needed, file });
    else if (!isMade(needed)) dataFiles.push({ path: needed, file });
  }
  return { flows, dataFiles };
}
