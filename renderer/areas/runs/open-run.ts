import type { RunRecord } from "../../../shared/run-record.ts";
import { openFlow } from "../../state/flows/opening.ts";
import { goTo } from "../../state/window/place.ts";
import { showRun } from "../../state/runs/store.ts";
import { onBoard } from "../../server.ts";

/** Opens a run's flow, with that run's counts on it. */
export async function openRun(run: RunRecord): Promise<void> {
  if (onBoard) return goTo({ run: run.id });
  showRun(run);
  await openFlow(run.file);
}
