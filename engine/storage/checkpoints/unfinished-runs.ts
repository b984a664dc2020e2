import { isDeepStrictEqual } from "node:util";
import type { UnfinishedRun } from "../../../shared/job.ts";
import type { RunValues } from "../../../shared/run.ts";
import { counted, describeWithEnvironment, formatTime } from "../../../shared/run-words.ts";
import { CheckpointStore } from "./store.ts";
import { discardJournals } from "./commit-journal.ts";

/** The newest first. A run's id ends in its flow's. */
export function unfinishedRuns(flowId: string): UnfinishedRun[] {
  return CheckpointStore.all()
    .flatMap((store) => {
      const found = store.peek();
      if (!found?.runs[0]?.endsWith(`-${flowId}`)) return [];
      const { after, savedAt, runValues: values } = found;
      return { checkpoint: store.name, run: found.runs.at(-1)!, after, savedAt, values };
    })
    .sort((one, other) => other.savedAt - one.savedAt);
}

export function discardCheckpoint(name: string): void {
  const store = CheckpointStore.named(name);
  try {
    store?.clear();
    if (store) discardJournals(store.name);
  } finally {
    store?.close();
  }
}

/** For the log of a run that starts afresh. */
export function describeUnfinished([{ after, savedAt, values }, ...older]: UnfinishedRun[]): string {
  const given = describeWithEnvironment(values);
  const run = `A run with other values${given && ` (${given})`} did not finish`;
  const checkpoint = `its checkpoint "${after.join('" > "')}" of ${formatTime(savedAt).slice(0, 19)}`;
  const more = older.length > 0 ? `. The job has ${counted(older.length, "older unfinished run")} too` : "";
  return `${run}. This run starts afresh, and leaves ${checkpoint} for a run with those values${more}`;
}

/** Objections to resuming with other values. A parameter is one only where a skipped entry names it, so none is here. */
export function otherSurroundings(earlier: RunValues | undefined, now: RunValues): string[] {
  if (!earlier) return ["the environment and arguments of the unfinished run are not known"];
  const objections: string[] = [];
  if (earlier.environment !== now.environment)
    objections.push(
      `the unfinished run had ${earlier.environment ? `the environment ${earlier.environment}` : "no environment"}`,
    );
  if (!isDeepStrictEqual(earlier.arguments, now.arguments)) objections.push("the unfinished run had other arguments");
  return objections;
}
