import { rowsHandled } from "../../../../shared/job.ts";
import type { RunRecord } from "../../../../shared/run-record.ts";
import { describeCutOff } from "../../../../shared/run-words.ts";
import type { StoredRun } from "../../../storage/server/store.ts";
import { findingsOf } from "../../alerts/run-events.ts";

export function countsOf({ metrics, visits, rejectedRows }: RunRecord): Pick<StoredRun, "rows" | "rejected"> {
  const output = metrics.reduce((sum, step) => sum + step.output, 0);
  const written = Math.max(0, ...metrics.map((step) => step.written));
  const rows = visits ? visits.reduce((sum, visit) => sum + (visit.rows ?? 0), 0) : rowsHandled({ output, written });
  return { rows, rejected: rejectedRows };
}

/** What the store keeps of a run that has ended. */
export function outcomeOf(record: RunRecord): Partial<StoredRun> {
  const status = record.state as StoredRun["status"];
  const { step, message } = record.error ?? {};
  const cause = status === "killed" ? `${message}. ${describeCutOff(record)}` : message;
  const error = cause === undefined ? undefined : { step, message: cause };
  return { ...countsOf(record), status, error, findings: findingsOf(record) };
}
