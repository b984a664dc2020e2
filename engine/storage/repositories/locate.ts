import { readFileSync } from "node:fs";
import { dirname } from "node:path";
import { pathWithin } from "../../base/system/paths.ts";
import { openRepository } from "./open-repository.ts";
import { pinnedBytes } from "./pinned-version.ts";
import { projectFolderOf } from "./project-file.ts";
import type { Repository } from "./repository.ts";

/** The repository that holds a file, and the file's path in it. */
export function locate(file: string): { root: string; repository: Repository; path: string } {
  const root = projectFolderOf(dirname(file)) ?? dirname(file);
  return { root, repository: openRepository(root), path: pathWithin(root, file) };
}

export async function readStored(file: string) {
  const { repository, path } = locate(file);
  return repository.read(path);
}

/** A flow's bytes, from a folder or a SQLite repository. */
export async function readFlowBytes(file: string): Promise<Buffer> {
  const pinned = pinnedBytes(file);
  if (pinned) return pinned;
  const { repository, path } = locate(file);
  if (repository.kind === "folder") return readFileSync(file);
  const stored = await repository.read(path);
  if (!stored) throw new Error(`${repository.root} has no flow ${path}`);
  return stored.bytes;
}
