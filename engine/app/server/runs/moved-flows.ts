import { join } from "node:path";
import { flowIdOf } from "../../../storage/history/folder.ts";
import { firstFlowId, flowFiles } from "../../../storage/identity/flow-identity.ts";
import type { Manifest, ManifestEntry } from "../../../storage/repositories/pinned-version.ts";
import type { ServerStore, StoredRun } from "../../../storage/server/store.ts";
import type { ServedProject } from "../project/served-project.ts";

/** A run's id ends with its flow's. */
const FLOW_ID = "substr(id, length(id) - 7)";

/** A run that lost its worker goes on in the version that it began with, where its flow may have had another path. */
export function pathInVersion({ id, flow }: StoredRun, manifest: Manifest): string {
  const isOwn = ({ seed }: ManifestEntry) => seed !== undefined && firstFlowId(seed) === flowIdOf(id);
  return Object.keys(manifest).find((path) => isOwn(manifest[path])) ?? flow;
}

/** Gives the runs of each flow that has been moved or renamed the path that it has now. */
export async function followMovedFlows({ sql, runs }: ServerStore, project: ServedProject): Promise<void> {
  const { flows, version } = project.state;
  const paths = new Map(flows.map((path) => [join(project.repository.root, path), path]));
  const fileOf = flowFiles();
  const known = await sql.all(`SELECT DISTINCT flow, ${FLOW_ID} AS flow_id FROM runs`);
  for (const { flow: from, flow_id: id } of known as Record<string, string>[]) {
    const flow = paths.get(fileOf(id) ?? "");
    if (flow === undefined || flow === from) continue;
    const { name } = await project.flow(flow);
    const moved = `WHERE flow = ? AND ${FLOW_ID} = ?`;
    await sql.transaction(async () => {
      // The version that a run was queued with has nothing at the new path.
      await runs.update({ version }, `${moved} AND status = 'queued' AND held = 0`, from, id);
      await runs.update({ flow, name }, moved, from, id);
    });
  }
}
