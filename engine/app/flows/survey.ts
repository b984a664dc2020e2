import { existsSync } from "node:fs";
import { dirname } from "node:path";
import type { TreeReport } from "../../../shared/api/migration.ts";
import { flowKindOf } from "../../../shared/flow-files.ts";
import { loadFlow } from "./load-flow.ts";
import { findProject } from "../../storage/repositories/project-file.ts";
import { importFindings } from "../../storage/user/import-reports.ts";
import { keptPasswords } from "./kept-passwords.ts";
import type { LoadedFlow } from "../../sdk/environment/environment.ts";
import { originalOf } from "../../sdk/environment/imported.ts";
import { isWithin } from "../../base/system/paths.ts";
import { Nearby } from "../../kettle/migration/folders.ts";
import { needsOf } from "../../kettle/migration/needs.ts";
import type { Progress } from "../../kettle/migration/open-tree.ts";
import { openTree } from "../../kettle/migration/open-tree.ts";
import { commonFolder, filesUnder, isOriginal } from "../../kettle/migration/tree.ts";

const passOver = () => {};

/** What became of a folder's Kettle and Hop files, converted or opened as they are, and what its imported flows need. */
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
  for (const loaded of flows) loaded.variables = { ...loaded.variables, ...(await keptPasswords(loaded)) };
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
  const converted = importFindings(root);
  const known = new Set(converted.map(({ file }) => file));
  const unconverted = reports.filter(({ file }) => !known.has(file));
  return {
    files: [...converted, ...unconverted],
    needs: await needsOf(flows, source ?? root, nearby),
    keptPasswords: 0,
  };
}
