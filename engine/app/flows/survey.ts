import { existsSync } from "node:fs";
import { dirname } from "node:path";
import type { TreeReport } from "../../../shared/api/migration.ts";
import { flowKindOf } from "../../../shared/flow-files.ts";
import { loadFlow } from "./load-flow.ts";
import { findProject } from "../../storage/repositories/project-file.ts";
import type { LoadedFlow } from "../../sdk/environment/environment.ts";
import { originalOf } from "../../sdk/environment/imported.ts";
import { isWithin } from "../../base/system/paths.ts";
import { Nearby } from "../../kettle/migration/folders.ts";
import { needsOf } from "../../kettle/migration/needs.ts";
import type { Progress } from "../../kettle/migration/open-tree.ts";
import { openTree } from "../../kettle/migration/open-tree.ts";
import { commonFolder, filesUnder, isOriginal } from "../../kettle/migration/tree.ts";

const passOver = () => {};

/** What becomes of a folder's Kettle and Hop files when they are opened as they are, and what its imported flows need. */
export async function surveyFolder(root: string, progress?: Progress): Promise<TreeReport> {
  const files = filesUnder(root, passOver);
  const project = await findProject(root);
  const { opened, reports } = await openTree({ root, files, originals: files.filter(isOriginal) }, { progress });
  const flows: LoadedFlow[] = opened.map(({ flow, original, variables }) => ({
    flow,
    file: original,
    project,
    variables,
  }));
  for (const file of files.filter((each) => flowKindOf(each) && !isOriginal(each))) {
    // A Samovar file that does not open says so itself.
    flows.push(
      ...(await loadFlow(file).then(
        (loaded) => (loaded.flow.imported ? [loaded] : []),
        () => [],
      )),
    );
  }
  const sources = flows
    .map((each) => dirname(originalOf(each)))
    .filter((folder) => !isWithin(root, folder) && existsSync(folder));
  const source = sources.length > 0 ? commonFolder(sources) : undefined;
  const nearby = source ? new Nearby(source, filesUnder(source, passOver)) : new Nearby(root, files);
  return { files: reports, needs: await needsOf(flows, source ?? root, nearby), keptPasswords: 0 };
}
