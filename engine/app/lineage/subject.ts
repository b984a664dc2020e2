import { dirname, relative, sep } from "node:path";
import { locate, readFlowBytes } from "../../storage/repositories/locate.ts";
import { holdsFlows, openRepository } from "../../storage/repositories/open-repository.ts";
import { projectFolderOf } from "../../storage/repositories/project-file.ts";
import type { Repository } from "../../storage/repositories/repository.ts";

/** The repository that a path names. A flow is traced within its project, whose jobs may give it names and rows. */
export async function subjectOf(path: string): Promise<{ repository: Repository; flow?: string }> {
  if (holdsFlows(path)) return { repository: openRepository(path) };
  await readFlowBytes(path);
  const own = locate(path).repository;
  const repository = own.kind === "folder" ? openRepository(projectFolderOf(dirname(path)) ?? dirname(path)) : own;
  return { repository, flow: relative(repository.root, path).replaceAll(sep, "/") };
}
