import { existsSync, readFileSync, rmSync, statSync } from "node:fs";
import { readdir } from "node:fs/promises";
import { dirname, join } from "node:path";
import { flowKindOf } from "../../../shared/flow-files.ts";
import { sameName } from "../../../shared/names.ts";
import { makeFolder } from "../../base/system/paths.ts";
import { saveFile } from "../../connectors/files/write-whole.ts";
import { renamePatiently } from "../../base/system/rename.ts";
import { withFolderLock } from "./folder-lock.ts";
import type { Change, Repository } from "./repository.ts";
import { checkChange, checkPath, versionOf } from "./repository.ts";

const MOST_FOLDERS = 2000;

/** The files with wanted names in and below a folder, by their paths from it. */
export async function listFiles(root: string, isWanted: (name: string) => boolean) {
  const paths: string[] = [];
  const folders = [""];
  for (const [index, folder] of folders.entries()) {
    if (index === MOST_FOLDERS) break;
    for (const entry of await readdir(join(root, folder), { withFileTypes: true }).catch(() => [])) {
      if (entry.name.startsWith(".") || entry.name === "node_modules") continue;
      if (entry.isDirectory()) folders.push(`${folder}${entry.name}/`);
      else if (isWanted(entry.name)) paths.push(folder + entry.name);
    }
  }
  return { paths, partial: folders.length > MOST_FOLDERS };
}

/** On a disk that ignores letter case, two spellings name one file. */
function isSameFile(...paths: [string, string]): boolean {
  if (!sameName(paths[0], paths[1])) return false;
  const [one, other] = paths.map((path) => statSync(path, { bigint: true, throwIfNoEntry: false }));
  return one !== undefined && one.ino === other?.ino;
}

/** Its revisions are git's, if it is under git. */
export function folderRepository(root: string): Repository {
  const read = (path: string) => {
    if (!existsSync(join(root, checkPath(path)))) return undefined;
    const bytes = readFileSync(join(root, path));
    return { bytes, version: versionOf(bytes) };
  };
  const versionAt = (path: string) => read(path)?.version ?? null;
  function check(change: Change) {
    const { path, from } = change;
    const isRespelt = from !== undefined && from !== path && isSameFile(join(root, from), join(root, path));
    checkChange(change, (at) => (isRespelt && at === path ? null : versionAt(at)));
  }
  async function applyOne(change: Change) {
    // Where letter case does not count, two new paths may turn out to be one file.
    check(change);
    const { path, from, content } = change;
    const file = join(root, path);
    if (from !== undefined) {
      makeFolder(dirname(file));
      renamePatiently(join(root, from), file);
    }
    if (content === null) rmSync(file, { force: true });
    else if (versionAt(path) !== versionOf(content)) await saveFile(file, content);
  }
  return {
    kind: "folder",
    root,
    folder: root,
    list: () => listFiles(root, (name) => flowKindOf(name) !== undefined),
    read: async (path) => read(path),
    apply: (changes) =>
      withFolderLock(root, async () => {
        for (const change of changes) check(change);
        for (const change of changes) await applyOne(change);
      }),
    revisions: async (path) => (await import("./git-history.ts")).commitsOf(root, checkPath(path)),
    readRevision: async (path, id) => (await import("./git-history.ts")).committedFile(root, checkPath(path), id),
  };
}
