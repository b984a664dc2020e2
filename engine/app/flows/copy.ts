import { basename } from "node:path";
import type { Copied } from "../../../shared/api/repositories.ts";
import { isNativeFlow } from "../../../shared/flow-files.ts";
import { PROJECT_FILE } from "../../../shared/project.ts";
import { findProject } from "../../storage/repositories/project-file.ts";
import { formatProject } from "../../storage/repositories/project-format.ts";
import { filesUnder } from "../../kettle/migration/tree.ts";
import { TEST_SUFFIX } from "../../storage/step-tests/test-file.ts";
import { readAll } from "./read-all.ts";
import { withEdits } from "../../storage/repositories/edits.ts";
import { relink } from "./relink.ts";
import type { Change, Repository } from "../../storage/repositories/repository.ts";

/**
 * Copies the settings and the latest state of every flow, byte for byte, and replaces nothing. The copy is one project,
 * so a flow whose relative paths started elsewhere has them rewritten.
 */
export async function copyRepository(source: Repository, target: Repository): Promise<Copied> {
  const found = await findProject(source.root);
  const settings = found?.settings ?? { name: basename(source.root) };
  const project = { ...(source.kind === "sqlite" && found), folder: source.folder, settings };
  const note = `Copied from ${basename(source.root)}`;
  const stored = await source.read(PROJECT_FILE);
  const changes: Change[] = [{ path: PROJECT_FILE, content: stored?.bytes ?? formatProject(settings), expected: null }];
  const warnings = new Set<string>();
  for await (const { path, bytes, loaded, projectRoot } of readAll(source)) {
    const isRebased = loaded && projectRoot !== source.root;
    const { edits } = isRebased ? await relink(loaded, { ...loaded, project }, new Map()) : { edits: [] };
    if (edits.length > 0 && !isNativeFlow(path))
      warnings.add(`The relative paths in ${path} now start at the top of the repository. Check them`);
    if (projectRoot && projectRoot.length > source.root.length)
      warnings.add(
        `${projectRoot} is a project of its own. Its flows were copied, but not its connections or variables`,
      );
    changes.push({ path, content: withEdits(bytes, isNativeFlow(path) ? edits : []), expected: null, note });
  }
  if (source.folder !== target.folder)
    warnings.add(`Data files were not copied. Relative paths to them now start at ${target.folder}`);
  if (source.kind === "folder" && filesUnder(source.root, () => {}).some((file) => file.endsWith(TEST_SUFFIX)))
    warnings.add(`Step tests were not copied${target.kind === "sqlite" ? ", as they need a project in a folder" : ""}`);
  await target.apply(changes);
  return { flows: changes.length - 1, warnings: [...warnings] };
}
