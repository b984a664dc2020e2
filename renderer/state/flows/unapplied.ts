import { useEffect } from "react";
import type { Flow } from "../../../shared/flow.ts";

const held = new Set<{ message: string }>();

/** For a control that shows something which it cannot store yet. While it has a message, `demandApplied` throws that. */
export function useUnapplied(message: string | undefined): void {
  useEffect(() => {
    if (message === undefined) return undefined;
    const entry = { message };
    held.add(entry);
    return () => void held.delete(entry);
  }, [message]);
}

/** Throws if a form shows something other than what would be run or saved. */
export function demandApplied(flow?: Flow): void {
  const step = flow?.steps.find(({ mistyped }) => mistyped?.length);
  if (step) throw new Error(`${step.name}: ${step.mistyped![0].message}`);
  const [first] = held;
  if (first) throw new Error(first.message);
}
