import type { BriefRun } from "../../../shared/overview.ts";
import { isOpen } from "../../../shared/rejects.ts";
import { runStore } from "../../storage/history/store.ts";
import { openCauses } from "./retry.ts";

/** If a flow's latest run to end was a retry: how many rows still wait. A retry takes only one step's. */
export async function rowsLeftAfterRetry(runs: BriefRun[]): Promise<number | undefined> {
  const latest = runs.find(({ status }) => status !== "running");
  const record = latest?.retry ? await runStore.readIfKept(latest.id) : undefined;
  if (!record) return undefined;
  const causes = (await openCauses(record)).filter(isOpen);
  return causes.reduce((rows, { waiting, uncertain }) => rows + waiting + uncertain, 0);
}
