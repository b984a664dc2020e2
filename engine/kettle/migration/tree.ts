import { closeSync, openSync, readdirSync, readSync, readFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { flowKindOf, isNativeFlow } from "../../../shared/flow-files.ts";
import { directoryOf } from "../importer/import-flow.ts";
import type { XmlNode } from "../mapping/xml.ts";
import { readXml } from "../mapping/xml.ts";
import { foldersUpFrom } from "../../storage/repositories/called-flow.ts";
import { isFolder, isWithin, statOf } from "../../base/system/paths.ts";

const MOST_FILES = 200_000;

export const commonFolder = (folders: string[]) =>
  foldersUpFrom(folders[0]).find((above) => folders.every((folder) => isWithin(above, folder)));

function entriesOf(folder: string, onClosed?: (folder: string) => void) {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch (error) {
    if (!onClosed) throw error;
    onClosed(folder);
    return [];
  }
}

/** The files in and below a folder, in the order of their names. Of hidden folders, only `.kettle` is entered. */
export function filesUnder(root: string, onClosed?: (folder: string) => void): string[] {
  const [files, folders]: string[][] = [[], [root]];
  for (const folder of folders) {
    if (files.length + folders.length > MOST_FILES)
      throw new Error(`${root} holds more than ${MOST_FILES} files. Choose a folder inside it`);
    for (const entry of entriesOf(folder, onClosed)) {
      if (/^(\.(?!kettle$)|node_modules$)/.test(entry.name)) continue;
      (entry.isDirectory() ? folders : files).push(join(folder, entry.name));
    }
  }
  return files.sort();
}

export const isOriginal = (file: string) => flowKindOf(file) !== undefined && !isNativeFlow(file);

function startOf(file: string): string {
  if (!statOf(file)?.isFile()) return "";
  const [start, descriptor] = [Buffer.alloc(2000), openSync(file, "r")];
  try {
    return start.toString("latin1", 0, readSync(descriptor, start));
  } finally {
    closeSync(descriptor);
  }
}

const KETTLE_XML = /<(repository>\s*<(transformations|jobs)|transformation>\s*<info|job>\s*<name)\b/;

/** Exports of a repository, and flows of old versions, end in `.xml`. One that cannot be read may be either. */
function holdsFlows(file: string): boolean {
  try {
    return isOriginal(file) || (/\.xml$/i.test(file) && KETTLE_XML.test(startOf(file)));
  } catch {
    return true;
  }
}

export interface Tree {
  /** The folder that holds all the paths, whose layout the output repeats. */
  root: string;
  originals: string[];
  /** Every file in the folders that were given. */
  files: string[];
}

export function readTree(paths: string[]): Tree {
  const folders = paths.map((path) => (isFolder(path) ? path : dirname(path)));
  const root = commonFolder(folders);
  if (root === undefined) throw new Error("The paths are on different drives. Import them one at a time");
  // A folder that cannot be read is reported as a file that cannot be is, and stops nothing else.
  const closed: string[] = [];
  const files = paths.filter(isFolder).flatMap((folder) => filesUnder(folder, (each) => closed.push(each)));
  const originals = new Set([...paths.filter((path) => !isFolder(path)), ...closed, ...files.filter(holdsFlows)]);
  return { root, originals: [...originals].sort(), files };
}

/** A name from a repository, as a file or folder may have it. */
const safeName = (name: string) => name.replace(/[<>:"/\\|?*\0-\x1f]|^\.+$/g, "_").slice(0, 200);

/** The flows in a file, each with the path that it has, or would have in a file repository beside the export. */
export function flowsIn(file: string): { root: XmlNode; original: string }[] {
  const top = readXml(readFileSync(file), basename(file));
  if (top.name !== "repository") return [{ root: top, original: file }];
  return top.all("transformations/transformation", "jobs/job").map((root) => {
    const name = safeName(root.text("info/name", "name") ?? "unnamed") + (root.name === "job" ? ".kjb" : ".ktr");
    return { root, original: join(dirname(file), ...(directoryOf(root) ?? "").split("/").map(safeName), name) };
  });
}
