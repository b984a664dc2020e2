import { resolve } from "node:path";
import type { FlowKind } from "../../../../../shared/flow.ts";
import { fileNameOf } from "../../../../../shared/flow-files.ts";
import { sameName } from "../../../../../shared/names.ts";
import { isWithin, pathWithin } from "../../../../base/system/paths.ts";
import { mappedPath, withoutFileScheme } from "../../../../sdk/environment/flow-paths.ts";
import { findFlow, flowEnding } from "../../../../storage/repositories/find-flow.ts";
import type { StoredRun } from "../../../../storage/server/store.ts";
import type { Core } from "../../core.ts";
import { Refusal } from "../../refusal.ts";

/**
 * The project's flow that a caller of Carte means: by its place in the repository, by its file, or by a file on the old
 * server that the project's `paths` map. A Kettle file that was converted stands for what it became.
 */
export async function flowMeant({ project }: Core, given: string, kind: FlowKind): Promise<string> {
  await project.refresh();
  const { root, folder } = project.repository;
  const path = withoutFileScheme(given);
  const mapped = mappedPath(path, project.settings.paths);
  const file = mapped ? resolve(folder, mapped.folder, mapped.rest) : resolve(folder, path);
  const name = isWithin(folder, file) ? pathWithin(folder, file) : path;
  const found = await findFlow(root, "/", name, kind)
    .catch(() => findFlow(root, "/", name.replace(/\.(ktr|kjb|hpl|hwf)$/i, ""), kind))
    .catch(() => undefined);
  if (found === undefined) throw new Refusal(404, `Unable to find ${kind} ${given.slice(0, 300)} in the project`);
  return pathWithin(root, found);
}

/** By its id, or else the latest of a name. Clients take that from the flow, or from its file. */
export async function runMeant(
  { project, store }: Core,
  kind: FlowKind,
  { id, name = "" }: { id?: string; name?: string },
  onlyActive = false,
): Promise<StoredRun | undefined> {
  if (id) return store.runs.first("WHERE id = ? AND kind = ?", id, kind);
  const rest = `AND kind = ? ${onlyActive ? "AND status IN ('queued', 'running')" : ""} ORDER BY id DESC`;
  const files = project.state.flows.filter((path) =>
    sameName(fileNameOf(path).slice(0, -flowEnding(path).length), name),
  );
  const found = await Promise.all([
    store.runs.first(`WHERE lower(name) = lower(?) ${rest}`, name, kind),
    ...files.map((path) => store.runs.first(`WHERE flow = ? ${rest}`, path, kind)),
  ]);
  return found.reduce((latest, run) => (run && (!latest || run.id > latest.id) ? run : latest));
}
