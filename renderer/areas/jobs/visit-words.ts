import type { EntryVisit } from "../../../shared/job.ts";
import { rowsHandled } from "../../../shared/job.ts";
import type { StepTotals } from "../../../shared/performance.ts";
import type { RunRecord } from "../../../shared/run-record.ts";
import type { ShownRun } from "../../state/runs/store.ts";

/** `colour` is a token of the theme. */
export const visitStates: Record<EntryVisit["state"], { label: string; icon: string; colour: string }> = {
  running: { label: "Running", icon: "play", colour: "--blue" },
  success: { label: "Done", icon: "check", colour: "--accent" },
  no: { label: "No", icon: "corner-down-right", colour: "--violet" },
  failure: { label: "Failed", icon: "x", colour: "--danger" },
  stopped: { label: "Stopped", icon: "square", colour: "--text-muted" },
  skipped: { label: "Skipped", icon: "skip-forward", colour: "--text-muted" },
};

export const elapsedOf = (visit: EntryVisit) =>
  visit.state === "running" ? Math.max(0, Date.now() - visit.startedAt) : visit.elapsed;

export function rowsSoFar({ steps }: ShownRun, entry: string): number {
  const totals = steps[entry] as StepTotals | undefined;
  return totals ? rowsHandled(totals) : 0;
}

export const visitsOf = (run: RunRecord | undefined, entry: string) =>
  run?.visits?.filter((visit) => visit.entry === entry) ?? [];
