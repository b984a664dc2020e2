import type { Flow } from "../../../shared/flow.ts";
import type { JobStart } from "../../../shared/job.ts";
import type { RunRecord } from "../../../shared/run-record.ts";
import { isActive } from "../../../shared/run-record.ts";

/**
 * Whether a run that has committed something may be started again on another machine, with no one asked. A resumable
 * load has its record in its targets. A job has its checkpoint, and refuses to go on where it would add rows twice.
 */
export function mayGoOnElsewhere(flow: Flow, run: RunRecord, { fromStart, resume, fromEntry }: JobStart = {}): boolean {
  // These would have the next attempt disregard what this one has done.
  if (fromStart || resume || fromEntry !== undefined || run.retryOf !== undefined) return false;
  if (flow.kind !== "job") return flow.resumable === true;
  const mayRepeat = Object.values(flow.checkpoints ?? {}).some((each) => each === "repeat" || each === "start-afresh");
  // The rows that a job's finished entries have set aside stay with the attempt that ran them, which must stay in view.
  return flow.steps.some((entry) => entry.checkpoint) && !mayRepeat && isActive(run) && run.setAside === 0;
}
