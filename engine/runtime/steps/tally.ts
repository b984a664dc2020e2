import type { StepCounts } from "../../../shared/run.ts";
import type { StepPlan } from "../../sdk/step.ts";
import type { StepCopy } from "./step-copy.ts";

/** The rows that the runtime saw go in and out of one copy of a step. */
export interface Tally {
  read: number;
  written: number;
  rejected: number;
  /** Sent to an output with no hop. */
  unwanted: number;
  /** The part of `read` that the step has answered. */
  answered: number;
}

export const emptyTally = (): Tally => ({ read: 0, written: 0, rejected: 0, unwanted: 0, answered: 0 });

/** Accounts for the difference between the rows in and out. Until a step has finished, it may only be holding them. */
export function countsOf(tally: Tally, plan: StepPlan, counted: StepCopy["counted"], finished: boolean): StepCounts {
  const { read, written, rejected, unwanted, answered } = tally;
  const added = Math.max(0, written + rejected + unwanted - read);
  const settled = finished ? read : plan.kind === "stateless" ? answered : 0;
  const gone = Math.max(0, settled - written - rejected - unwanted);
  const countsItself = Object.keys(counted).length > 0;
  return {
    read,
    written,
    added,
    rejected,
    filtered: unwanted + (plan.merges ? 0 : gone),
    merged: plan.merges ? gone : 0,
    input: counted.input ?? (plan.kind === "source" && !countsItself ? written + rejected : 0),
    output: counted.output ?? (plan.kind === "sink" && !countsItself ? written : 0),
    updated: counted.updated ?? 0,
    errors: 0,
  };
}
