import { basename, dirname } from "node:path";
import { flatMapInTurn } from "../../base/in-turn.ts";
import type { Location } from "../../sdk/file-system.ts";
import { isFolder, listFolder, realPath, statFile } from "../file-systems/file-systems.ts";

export const hasWildcard = (path: string) => /[*?]/.test(path);

/**
 * The pattern for one name with `*` and `?`. As in a shell, they do not match a leading dot.
 * picomatch, with all its extras off, still missed `report (1) a.csv` for `report (1)*.csv`, and took seconds over
 * `*a*a*a*a*a*b` on a name of 80 letters.
 */
export function wildcardPattern(name: string): RegExp {
  const [first, ...others] = name
    .replace(/[.+^${}()|[\]\\]/g, "\\$&")
    .replaceAll("?", ".")
    .split(/\*+/);
  const last = others.pop();
  // A part between two stars is taken where it first fits. A lookahead is never tried again, so the time stays linear.
  const middle = others.map((part, index) => `(?=(.*?${part}))(?:\\${index + 1})`).join("");
  const end = last === undefined ? "" : `.*${last}`;
  return new RegExp(`^${name.startsWith(".") ? "" : "(?!\\.)"}${first}${middle}${end}$`, "is");
}

const inside = async (folder: Location) => ((await isFolder(folder)) ? listFolder(folder) : []);

/** A folder and all those under it. Links are followed, each folder once. */
async function foldersUnder(top: Location): Promise<Location[]> {
  const found = new Map<Location, Location>();
  async function visit(folder: Location): Promise<void> {
    const real = (await isFolder(folder)) ? await realPath(folder) : undefined;
    if (real === undefined || found.has(real)) return;
    found.set(real, folder);
    for (const path of await listFolder(folder)) await visit(path);
  }
  await visit(top);
  return [...found.values()];
}

/** What a folder holds, and with `subfolders` what those hold too. */
export async function contentsOf(folder: Location, subfolders: boolean): Promise<Location[]> {
  return subfolders ? flatMapInTurn(await foldersUnder(folder), inside) : inside(folder);
}

/** The files and folders that a path with wildcards stands for, in the order of their names. */
export async function expandWildcards(path: Location): Promise<Location[]> {
  if (!hasWildcard(path)) return (await statFile(path)) ? [path] : [];
  const name = basename(path);
  const parents = await expandWildcards(dirname(path));
  if (name === "**") return flatMapInTurn(parents, foldersUnder);
  const pattern = wildcardPattern(name);
  return (await flatMapInTurn(parents, inside)).filter((each) => pattern.test(basename(each)));
}
