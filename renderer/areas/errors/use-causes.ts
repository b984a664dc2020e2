import { useCallback } from "react";
import { create } from "zustand";
import { useLatest } from "../../controls/basics/use-latest.ts";
import { host } from "../../host.ts";
import type { ShownRun } from "../../state/runs/store.ts";

const useChanges = create(() => 0);

/** Tells that the user has changed the state of some rows. */
export const causesChanged = () => useChanges.setState((count) => count + 1);

/** A run's causes and, after a retry, what is still open of the runs before it. */
export function useCauses({ id, rejectedRows, state, checks }: ShownRun) {
  const changes = useChanges();
  const checked = checks?.length;
  return useLatest(
    useCallback(
      async () => ({ asOf: [rejectedRows, state, changes, checked], causes: await host.rejectCauses(id) }),
      [id, rejectedRows, state, changes, checked],
    ),
  );
}
