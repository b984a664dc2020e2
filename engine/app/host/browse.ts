import { readdir, stat } from "node:fs/promises";
import { homedir } from "node:os";
import { basename, dirname, join, resolve, sep } from "node:path";
import type { FolderListing } from "../../../shared/api/workspace.ts";
import { isNativeFlow } from "../../../shared/flow-files.ts";
import { locate } from "../../storage/repositories/locate.ts";
import { openRepository } from "../../storage/repositories/open-repository.ts";
import { isWithin, pathWithin } from "../../base/system/paths.ts";
import { readFlow } from "./stored-flows.ts";

const isFolder = async (path: string) => (await stat(path).catch(() => undefined))?.isDirectory() ?? false;

export async function listFolder(base: string | undefined, path: string): Promise<FolderListing> {
  let folder = resolve(base === undefined ? homedir() : openRepository(base).folder, path);
  const missing: string[] = [];
  for (; !(await isFolder(folder)) && dirname(folder) !== folder; folder = dirname(folder))
    missing.unshift(basename(folder));
  const shown = (await readdir(folder, { withFileTypes: true })).filter(({ name }) => !name.startsWith("."));
  const entries = await Promise.all(
    shown.map(async (entry) => {
      const full = join(folder, entry.name);
      return {
        name: entry.name,
        path: full,
        isFolder: entry.isSymbolicLink() ? await isFolder(full) : entry.isDirectory(),
      };
    }),
  );
  entries.sort((a, b) => Number(b.isFolder) - Number(a.isFolder) || a.name.localeCompare(b.name));
  return { folder, parent: dirname(folder) === folder ? undefined : dirname(folder), missing, separator: sep, entries };
}

export async function pathForFlow(flowFile: string, path: string): Promise<string> {
  const stored = isNativeFlow(flowFile) ? await readFlow(flowFile) : undefined;
  const converted = stored && "flow" in stored && stored.flow.imported?.folder;
  const { repository, path: own } = locate(flowFile);
  const starts = converted
    ? [resolve(repository.folder, dirname(own), converted)]
    : [repository.root, repository.folder];
  const start = starts.find((each) => isWithin(each, path));
  return start === undefined ? path : pathWithin(start, path) || ".";
}
