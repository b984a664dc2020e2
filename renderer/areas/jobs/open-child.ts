import type { RunRecord } from "../../../shared/run-record.ts";
import { isActive } from "../../../shared/run-record.ts";
import { counted, describeState, formatDuration } from "../../../shared/run-words.ts";
import { openFlow } from "../../state/flows/opening.ts";
import { host } from "../../host.ts";
import { showRun } from "../../state/runs/store.ts";
import { showMenu } from "../../controls/basics/ask.tsx";
import { toastError } from "../../controls/basics/index.ts";

const MOST_OFFERED = 20;

/** Opens a run's flow, with that run's counts on it. */
export async function openRun(run: RunRecord): Promise<void> {
  showRun(run);
  await openFlow(run.file);
}

/** Opens one of the runs that an entry started. Given a place, it asks there which, if there are several. */
export async function openChild(ids: string[], at?: { clientX: number; clientY: number }): Promise<void> {
  const runs = await Promise.all(ids.slice(-MOST_OFFERED).map((id) => host.readRun(id)));
  const wanted = runs.find(({ state }) => state === "failure") ?? runs.find(isActive) ?? runs.at(-1)!;
  if (!at || runs.length === 1) return openRun(wanted);
  const items = runs.map((run) => {
    const given = Object.values(run.inputs?.parameters ?? {}).join(", ");
    const rows = Math.max(0, ...run.metrics.map(({ written }) => written));
    return {
      label: `${given || `Run ${run.id.split(".").at(-1)}`}: ${describeState(run)}`,
      hint: `${counted(rows, "row")}, ${formatDuration(run.elapsed)}`,
      run: () => void openRun(run).catch(toastError),
    };
  });
  showMenu(at, items);
}
