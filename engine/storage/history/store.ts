import type { RunRecord } from "../../../shared/run-record.ts";
import { sharedState } from "../../base/shared-state.ts";
import { identifyFlow } from "../identity/flow-identity.ts";
import { folderStore } from "./folder-store.ts";
import type { RunStore } from "./run-store.ts";

/** In a cluster, the run's folder is fetched from the store first. */
const fetching =
  <Rest extends unknown[], Result>(read: (run: string, ...rest: Rest) => Promise<Result>, isBrief = false) =>
  async (run: string, ...rest: Rest) =>
    read((await sharedState()?.fetch(run, isBrief)) ?? run, ...rest);

async function skippedBy(run: string): Promise<RunRecord[]> {
  const { skippedRuns = [] } = (await runStore.readIfKept(run)) ?? {};
  return (await Promise.all(skippedRuns.map((id) => runStore.readIfKept(id)))).flatMap((each) => each ?? []);
}

/** The store of this process. Everything outside this folder reaches the history through it. */
export const runStore: RunStore = {
  ...folderStore,
  readIfKept: fetching(folderStore.readIfKept, true),
  read: fetching(folderStore.read, true),
  children: async (run) => [...(await skippedBy(run)), ...(await fetching(folderStore.children, true)(run))],
  flowOf: fetching(folderStore.flowOf, true),
  snapshots: fetching(folderStore.snapshots, true),
  openLog: fetching(folderStore.openLog),
  readLog: fetching(folderStore.readLog),
  clearLog: fetching(folderStore.clearLog),
  rejectedRows: fetching(folderStore.rejectedRows),
  async rejectedRowsUnder(run) {
    const under = fetching(folderStore.rejectedRowsUnder);
    const skipped = (await skippedBy(run)).map(async ({ id, kind }) =>
      kind === "job" ? [await runStore.rejectedRows(id)] : under(id),
    );
    return [...(await under(run)), ...(await Promise.all(skipped)).flat()];
  },
  changeRowStates: fetching(async (run, ...change) => {
    const changed = await folderStore.changeRowStates(run, ...change);
    // It fails if another machine has changed them meanwhile, so only one gets the rows.
    await sharedState()?.save();
    return changed;
  }),
  async list(file, most) {
    if (file !== undefined) await sharedState()?.fetchRunning(identifyFlow(file).id);
    return folderStore.list(file, most);
  },
  async fullRunsAfter(run) {
    const all = await sharedState()?.fullRuns(run.flowId);
    if (!all) return folderStore.fullRunsAfter(run);
    return all.filter(({ id, startedAt }) => id !== run.id && startedAt >= run.startedAt);
  },
  delete: (run) => sharedState()?.remove?.(run) ?? folderStore.delete(run),
};
