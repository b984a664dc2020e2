// Paths on other machines, and the folders nearby that may stand for them.
import { basename, sep } from "node:path";
import type { MissingFolder } from "../../../shared/api/migration.ts";
import { sameName } from "../../../shared/names.ts";

export interface ForeignPath {
  path: string;
  isFolder: boolean;
  /** The flow that names it. */
  file: string;
}

const partsOf = (path: string) => path.replace(/[\\/]+$/, "").split(/[\\/]/);

const spelt = (parts: string[], like: string) => parts.join(like.includes("\\") ? "\\" : "/") || "/";

function sharedLength(one: string[], other: string[]): number {
  const differs = one.findIndex((part, at) => !sameName(part, other[at]));
  return differs < 0 ? one.length : differs;
}

/** The files and folders under a root, by name. */
export class Nearby {
  readonly root: string;
  readonly #rootDepth: number;
  readonly #byName = new Map<string, Set<string>>();

  constructor(root: string, files: string[]) {
    this.root = root;
    this.#rootDepth = partsOf(root).length;
    for (const file of files) {
      for (
        let path = file;
        path.length >= root.length && path.includes(sep);
        path = path.slice(0, path.lastIndexOf(sep))
      ) {
        const name = basename(path).toLowerCase();
        if (this.#byName.get(name)?.has(path)) break;
        this.#byName.set(name, (this.#byName.get(name) ?? new Set<string>()).add(path));
      }
    }
  }

  /** The one thing here whose path ends most like this one, and the two beginnings that then stand for each other. */
  match(path: string): { found: string; prefix: string; folder: string } | undefined {
    const parts = partsOf(path);
    const scored = [...(this.#byName.get(parts.at(-1)!.toLowerCase()) ?? [])].map((found) => {
      return { found, shared: sharedLength(parts.toReversed(), partsOf(found).reverse()) };
    });
    const [best, next] = scored.sort((one, other) => other.shared - one.shared);
    if (!best || best.shared === next?.shared) return undefined;
    const here = partsOf(best.found);
    const cut = Math.min(best.shared, here.length - this.#rootDepth, parts.length - 1);
    const prefix = spelt(parts.slice(0, parts.length - cut), path);
    return prefix === "/"
      ? undefined
      : { found: best.found, prefix, folder: here.slice(0, here.length - cut).join(sep) };
  }
}

/** The fewest prefixes to map, so that each path is under one. */
export function missingFolders(paths: ForeignPath[], nearby: Nearby): MissingFolder[] {
  const folderOf = ({ path, isFolder }: ForeignPath) => partsOf(path).slice(0, isFolder ? undefined : -1);
  const votes = new Map<string, { prefix: string; folder: string; count: number }>();
  for (const foreign of paths) {
    const match = nearby.match(foreign.path) ?? nearby.match(spelt(folderOf(foreign), foreign.path));
    const key = match && `${partsOf(match.prefix).join("/").toLowerCase()}\n${match.folder}`;
    if (key) votes.set(key, { ...match, ...votes.get(key), count: (votes.get(key)?.count ?? 0) + 1 });
  }
  const suggested = [...votes.values()].sort(
    (one, other) => other.prefix.length - one.prefix.length || other.count - one.count,
  );
  const groups = new Map<unknown, { parts: string[]; like: string; suggestion?: string; files: Set<string> }>();
  for (const foreign of paths) {
    const folder = folderOf(foreign);
    const vote = suggested.find(({ prefix }) => sharedLength(partsOf(prefix), folder) === partsOf(prefix).length);
    const key = vote ?? folder.filter(Boolean).slice(0, 2).join("/").toLowerCase();
    const parts = vote ? partsOf(vote.prefix) : folder;
    const group = groups.get(key) ?? { parts, like: foreign.path, suggestion: vote?.folder, files: new Set() };
    group.parts = group.parts.slice(0, sharedLength(group.parts, parts));
    groups.set(key, group).get(key)!.files.add(foreign.file);
  }
  return [...groups.values()].map(({ parts, like, suggestion, files }) => {
    return { name: spelt(parts, like), suggestion, files: [...files] };
  });
}
