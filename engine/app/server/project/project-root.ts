import { existingRepository, holdsFlows } from "../../../storage/repositories/open-repository.ts";
import { projectFolderOf } from "../../../storage/repositories/project-file.ts";

/** The folder or SQLite file of the project that a command names. */
export function projectRoot(given: string): string {
  const { root } = existingRepository(given);
  if (!holdsFlows(root)) throw new Error(`${root} is not a project. Give its folder or SQLite file`);
  const above = projectFolderOf(root) ?? root;
  if (above !== root) throw new Error(`${root} is inside the project ${above}. Give that instead`);
  return root;
}
