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

/** No event tells of what another program does, so an action first checks that the rows are still as they are shown. */
export async function demandAsShown(shown: OpenCause): Promise<void> {
  const stored = (await host.rejectCauses(shown.run)).find(({ run, id }) => run === shown.run && id === shown.id);
  if (JSON.stringify(stored) === JSON.stringify(shown)) return;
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
