import { useCallback } from "react";
import { create } from "zustand";
import type { OpenCause } from "../../../shared/rejects.ts";
import { useLatest } from "../../controls/basics/use-latest.ts";
import { host, onHostEvent, useConnection } from "../../host.ts";
import type { ShownRun } from "../../state/runs/store.ts";
import { useRuns } from "../../state/runs/store.ts";

const useChanges = create(() => 0);

/** Tells that some rows have been edited, or have another state. */
export const causesChanged = () => useChanges.setState((count) => count + 1);

onHostEvent("rejectsChanged", causesChanged);

const unsavedEdits = new Set<Promise<void>>();

/** Saves an edit of a row after the earlier ones, so that the last value of a cell stays. */
export async function saveEdit(save: () => Promise<void>): Promise<void> {
  const saving = Promise.allSettled(unsavedEdits).then(save);
  unsavedEdits.add(saving);
  await saving.finally(() => unsavedEdits.delete(saving));
  causesChanged();
}

/** No event tells of what another program does, so an action first checks that the rows are still as they are shown. */
export async function demandAsShown(shown: OpenCause): Promise<void> {
  const hasOwnEdits = unsavedEdits.size > 0;
  while (unsavedEdits.size > 0) await Promise.all(unsavedEdits);
  const stored = (await host.rejectCauses(shown.run)).find(({ run, id }) => run === shown.run && id === shown.id);
  const expected = hasOwnEdits ? { ...shown, edits: stored?.edits } : shown;
  if (JSON.stringify(stored) === JSON.stringify(expected)) return;
  causesChanged();
  throw new Error("Another window or program has changed these rows, so nothing was done. Look at them, and try again");
}

/** A run's causes and, after a retry, what is still open of the runs before it. */
export function useCauses({ id, rejectedRows, state, checks }: ShownRun) {
  const changes = useChanges();
  const history = useRuns(({ historyVersion }) => historyVersion);
  const returns = useConnection((connection) => connection.returns);
  const checked = checks?.length;
  return useLatest(
    useCallback(
      async () => ({
        asOf: [rejectedRows, state, changes, history, returns, checked],
        causes: await host.rejectCauses(id),
      }),
      [id, rejectedRows, state, changes, history, returns, checked],
    ),
  );
}
