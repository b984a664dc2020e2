import type { RunRecord } from "../../../shared/run-record.ts";
import { openFlow } from "../../state/flows/opening.ts";
import { showRun } from "../../state/runs/store.ts";

/** Opens a run's flow, with that run's counts on it. */
export async function openRun(run: RunRecord): Promise<void> {
  showRun(run);
  await openFlow(run.file);
}
