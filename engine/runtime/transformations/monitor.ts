import { REJECTED } from "../../../shared/flow.ts";
import type { Monitored, MonitoredRows } from "../../../shared/run.ts";
import type { Batch } from "../../data/batch.ts";
import { batchToRecords } from "../../data/json.ts";
import type { Tap } from "./execution.ts";
import type { PlannedStep } from "../planning/plan.ts";
import type { Sources } from "./sources.ts";
import { errorHopRows } from "../planning/error-hop.ts";

export type OnRows = (rows: MonitoredRows) => void | Promise<void>;

/** Counts the rows that a step writes and rejects, and keeps them unless `onRows` takes them. `planned` is asked once the run has started. */
export function monitor(
  planned: () => PlannedStep,
  sources: () => Sources,
  onRows?: OnRows,
): { tap: Tap; monitored: Monitored } {
  const monitored: Monitored = { successRows: [], successCount: 0, errorRows: [], errorCount: 0 };
  async function take(kind: MonitoredRows["kind"], batch: Batch, port: string): Promise<void> {
    const { step, outputFields } = planned();
    const rows = batchToRecords(batch, outputFields[port]);
    monitored[`${kind}Count`] += rows.length;
    if (onRows) await onRows({ step: step.name, kind, rows });
    else for (const row of rows) monitored[`${kind}Rows`].push(row);
  }
  const tap: Tap = {
    rows: (batch, port, written) => (written ? take("success", batch, port) : undefined),
    rejected: (rejection) => take("error", errorHopRows(rejection, planned().step, sources()), REJECTED),
  };
  return { tap, monitored };
}
