import type { CheckResult } from "./checks.ts";
import type { Intervention, Pause } from "./debug.ts";
import type { FlowKind } from "./flow.ts";
import type { EntryVisit } from "./job.ts";
import type { Usage } from "./performance.ts";
import type { RunInputs, RunStatus, RunValues, StepMetrics } from "./run.ts";
import type { Fix } from "./fixes.ts";

/** `killed` is a run whose process ended without saying how the run went. */
type RunState = "running" | "paused" | RunStatus | "killed";

interface StepAdvice {
  step: string;
  message: string;
  sql?: { connection: string; text: string };
}

/** One sentence about what limits a run. With a `step`, it reads as that step's name followed by `text`. */
export interface Verdict {
  step?: string;
  text: string;
  /** Whether it is worth acting on: the step holds a long run back, or a step keeps slowing down. */
  trouble: boolean;
}

/** A run, live or past, as the history keeps it and the window shows it. */
export interface RunRecord {
  /** A child run's is its parent's, a dot and a number. */
  id: string;
  kind: FlowKind;
  name: string;
  /** Stays the same when the flow is renamed or moved. */
  flowId: string;
  /** Where the flow is now or, if it has been removed, where it was. */
  file: string;
  state: RunState;
  /** Milliseconds since 1970. */
  startedAt: number;
  /** Milliseconds so far, pauses aside. */
  elapsed: number;
  /** The entry or step of the parent run that started this one. */
  entry?: string;
  /** Of a run for each result row: that row's number, from 1. */
  resultRow?: number;
  /** Its environment, its arguments and the values that its parameters started with, less any passwords. */
  values?: RunValues;
  /** Of a child run of version 0.1, whose lines cannot be told from its parent's. */
  sharesLog?: boolean;
  /** The run whose set-aside rows this one retries. */
  retryOf?: string;
  /** Of a job that resumed from a checkpoint: the run of its first attempt. */
  resumedFrom?: string;
  /** Of such a job: the runs of earlier attempts that it did not repeat, and whose rejected rows it counts. */
  skippedRuns?: string[];
  /** Of a job that did not begin at Start. */
  fromEntry?: string;
  /** Stored once the run has ended, less the values that feed passwords. */
  inputs?: RunInputs;
  /** Equal for runs whose rows all came from the same, unchanged files. */
  sourceMark?: string;
  error?: { step?: string; message: string; fixes?: Fix[] };
  /** Whether any output was committed, wholly or in part. */
  committed: boolean;
  /** Changes that may or may not be committed, as the server's answer was lost. */
  unknownCommit?: string;
  /** What a run that has not finished has committed, its children included. */
  kept?: string;
  /** While it runs: the commit whose answer it waits for. */
  committing?: string;
  /** Rows that failed, whatever became of them, and those of them that were set aside. A job counts its children's. */
  rejectedRows: number;
  setAside: number;
  logLines: number;
  metrics: StepMetrics[];
  /** Runs of version 0.1 have none. */
  usage?: Usage;
  /** How far the slowest source that knows its size has come, from 0 to 1. */
  progress?: { fraction: number; source: string; millisecondsLeft?: number };
  /** While it lists files: how many it has looked at. */
  listedFiles?: number;
  verdict?: Verdict;
  advice: StepAdvice[];
  /** What its Checks steps and entries have found, and those of its children. */
  checks?: CheckResult[];
  /** Of a job. */
  visits?: EntryVisit[];
  interventions?: Intervention[];
  /** Only on a live run under the debugger. It is never stored. */
  debug?: { pause?: Pause };
}

export const isActive = ({ state }: Pick<RunRecord, "state">) => state === "running" || state === "paused";

/** Tells a job's child runs apart, but for those that are attempts at the same work. */
export const workOf = ({ entry, resultRow }: RunRecord) => `${resultRow} ${entry}`;

/** It failed and kept nothing, so a later attempt meets its rejected rows again. */
export const isUndone = ({ state, committed }: RunRecord) => state !== "success" && !committed;

/** The record of a run that was cut off, with the steps that were at work marked as stopped. */
export function cutOff(run: RunRecord, state: "killed" | "stopped", message: string): RunRecord {
  const metrics = run.metrics.map((copy) => (copy.state === "running" ? { ...copy, state: "stopped" as const } : copy));
  const visits = run.visits?.map((visit) =>
    visit.state === "running" ? { ...visit, state: "stopped" as const } : visit,
  );
  return {
    ...run,
    state,
    metrics,
    visits,
    progress: undefined,
    listedFiles: undefined,
    debug: undefined,
    committing: undefined,
    unknownCommit: run.unknownCommit ?? run.committing,
    committed: run.committed || (run.kept ?? run.committing) !== undefined,
    error: state === "killed" ? { message } : undefined,
  };
}

export interface Retention {
  /** Runs are removed after this many days, or once their flow has this many newer ones. */
  days: number;
  runs: number;
}
