import { sharedState } from "../../base/shared-state.ts";
import { identifyFlow } from "../identity/flow-identity.ts";
import { folderStore } from "./folder-store.ts";
import type { RunStore } from "./run-store.ts";

/** In a cluster, the run's folder is fetched from the store first. */
const fetching =
  <Rest extends unknown[], Result>(read: (run: string, ...rest: Rest) => Promise<Result>, isBrief = false) =>
  async (run: string, ...rest: Rest) =>
    read((await sharedState()?.fetch(run, isBrief)) ?? run, ...rest);

/** The store of this process. Everything outside this folder reaches the history through it. */
export const runStore: RunStore = {
  ...folderStore,
  readIfKept: fetching(folderStore.readIfKept, true),
  read: fetching(folderStore.read, true),
  children: fetching(folderStore.children, true),
  flowOf: fetching(folderStore.flowOf, true),
  snapshots: fetching(folderStore.snapshots, true),
  openLog: fetching(folderStore.openLog),
  readLog: fetching(folderStore.readLog),
  clearLog: fetching(folderStore.clearLog),
  rejectedRows: fetching(folderStore.rejectedRows),
  rejectedRowsUnder: fetching(folderStore.rejectedRowsUnder),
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
