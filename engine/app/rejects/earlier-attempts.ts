import type { Field } from "../../../shared/fields.ts";
import { Batch } from "../../data/batch.ts";
import type { SetAsideByRun } from "../../runtime/loads/load.ts";
import type { Rejection } from "../../runtime/planning/rejections.ts";
import type { Sources } from "../../runtime/transformations/sources.ts";
import { runStore } from "../../storage/history/store.ts";

interface EarlierRows {
  run: string;
  step: string;
  rejection: Rejection;
  fields: Field[];
}

/**
 * The rows that a load's earlier runs set aside before their last commits. Only a run that has finished can retry rows,
 * so the one that finishes the load takes them over. Those after a run's last commit were read again by the next.
 */
export async function* rowsOfEarlierRuns(setAside: SetAsideByRun, sources: Sources): AsyncGenerator<EarlierRows> {
  for (const [run, steps] of Object.entries(setAside)) {
    if (!(await runStore.readIfKept(run))) continue;
    const stored = await runStore.rejectedRows(run);
    for (const [step, count] of Object.entries(steps)) {
      const ids = new Set(stored.idsOf(step, "waiting").slice(0, count));
      for (const { batch, fields, failures } of stored.batches({ step, ids })) {
        const origins = batch.origins.map((origin) => sources.sameAs(origin, stored.sources));
        const rejection = {
          batch: Batch.of(batch.columns, origins),
          failures: Array.from({ length: batch.length }, (_, row) => failures(row)),
        };
        yield { run, step, rejection, fields };
      }
    }
  }
}
