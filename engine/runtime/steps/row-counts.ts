import type { StepCounts } from "../../../shared/run.ts";
import type { StepPlan } from "../../sdk/step.ts";
import type { StepCopy } from "./step-copy.ts";
import { accountingOf, mergesRows } from "../../sdk/plan-traits.ts";
import { counted, formatCount } from "../../../shared/run-words.ts";

/** The rows that the runtime saw go in and out of one copy of a step. */
export interface RowCounts {
  read: number;
  written: number;
  rejected: number;
  /** Sent to an output with no hop. */
  unwanted: number;
}

export const emptyRowCounts = (): RowCounts => ({ read: 0, written: 0, rejected: 0, unwanted: 0 });

/** The rows that went in and are accounted for nowhere. It is negative if more came out than went in. */
const missingRows = ({ read, written, rejected, unwanted }: RowCounts, dropped: number) =>
  read - written - rejected - unwanted - dropped;

const isChecked = (plan: StepPlan) => !["replaces", "delegates"].includes(accountingOf(plan));

/** Throws unless a finished step's rows add up as its plan declares. */
export function checkRows(rowCounts: RowCounts, plan: StepPlan, dropped: number): void {
  if (!isChecked(plan)) return;
  const accounting = accountingOf(plan);
  const missing = missingRows(rowCounts, accounting === "keeps" ? 0 : dropped);
  const totalOfNothing = accounting === "merges" && rowCounts.read === rowCounts.rejected ? 1 : 0;
  const mostAdded = accounting === "expands" ? Infinity : totalOfNothing;
  if (missing <= 0 && -missing <= mostAdded) return;
  const { read } = rowCounts;
  const difference = formatCount(Math.abs(missing));
  const fault =
    missing > 0
      ? `lost ${difference} of its ${counted(read, "row")}`
      : `gave ${difference} more than its ${counted(read, "row")}`;
  const advice = missing > 0 ? `: rows that it leaves out on purpose need "rows" in its plan, and run.dropped` : "";
  throw new Error(
    `The step ${fault}, although it declares that it ${accounting} rows. This is a fault in the step's code${advice}`,
  );
}

/** Rows are filtered or merged only where the step says so, or where nothing can be checked and it has finished. */
export function countsOf(
  rowCounts: RowCounts,
  plan: StepPlan,
  counted: StepCopy["counted"],
  finished: boolean,
): StepCounts {
  const { read, written, rejected, unwanted } = rowCounts;
  const { dropped: reported = 0, ...outside } = counted;
  const missing = missingRows(rowCounts, reported);
  const dropped = reported + (finished && !isChecked(plan) ? Math.max(0, missing) : 0);
  const countsItself = Object.keys(outside).length > 0;
  return {
    read,
    written,
    added: Math.max(0, -missing),
    rejected,
    filtered: unwanted + (mergesRows(plan) ? 0 : dropped),
    merged: mergesRows(plan) ? dropped : 0,
    input: counted.input ?? (plan.kind === "source" && !countsItself ? written + rejected : 0),
    output: counted.output ?? (plan.kind === "sink" && !countsItself ? written : 0),
    updated: counted.updated ?? 0,
    errors: 0,
  };
}
