import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import type { ProjectSettings } from "../../../shared/project.ts";
import { PROJECT_FILE } from "../../../shared/project.ts";
import { isFile, openRepository } from "./open-repository.ts";
import { isPinnedRoot, pinnedBytes } from "./pinned-version.ts";

export interface Project {
  /** Where relative paths to data start. */
  folder: string;
  /** The SQLite file that holds its flows, if they are not in the folder. */
  repository?: string;
  settings: ProjectSettings;
}

export async function readProject(root: string): Promise<Project> {
  const repository = openRepository(root);
  const { parseProject } = await import("./project-format.ts");
  const bytes = pinnedBytes(join(root, PROJECT_FILE)) ?? (await repository.read(PROJECT_FILE))?.bytes;
  const settings = bytes ? parseProject(new TextDecoder().decode(bytes)) : {};
  return { folder: repository.folder, settings, ...(repository.kind === "sqlite" && { repository: root }) };
}

/** The folder or SQLite file of the project that a directory is in, if any. */
export function projectFolderOf(folder: string): string | undefined {
  if (isPinnedRoot(folder) || existsSync(join(folder, PROJECT_FILE)) || isFile(folder)) return folder;
  return dirname(folder) === folder ? undefined : projectFolderOf(dirname(folder));
}

export async function findProject(folder: string): Promise<Project | undefined> {
  const found = projectFolderOf(folder);
  return found === undefined ? undefined : readProject(found);
}
