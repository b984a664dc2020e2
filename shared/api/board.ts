import type { Analysis, StepType } from "../analysis.ts";
import type { Flow } from "../flow.ts";
import type { Overview } from "../overview.ts";
import type { RunRecord } from "../run-record.ts";
import type { MissedTimes, ScheduleView, ServerRun } from "../server-api.ts";
import type { RetriedRows, RunsApi } from "./runs.ts";

export interface ServerOverview extends Overview {
  project: string;
  problems: string[];
  running: ServerRun[];
  /** The first in the queue, and how many there are in all. */
  queued: ServerRun[];
  queueLength: number;
  schedules: ScheduleView[];
  /** Those of the period, the latest first. */
  missed: MissedTimes[];
}

/** All that the canvas needs to draw a flow. It holds none of the flow's settings. */
export interface Drawing {
  flow: Flow;
  steps: Analysis["steps"];
  types: StepType[];
}

/** `run` is what the server queued. `record` is how it, or a run below it, is going, once that has begun. */
export interface FoundRun {
  run: ServerRun;
  record?: RunRecord;
  /** For an operator, of a run that did not succeed: the run that has resumed it, or why none can. */
  resumedBy?: string;
  whyNoResume?: string;
}

/** The calls of the designer's Errors, Performance and Log views, which a server answers as a host does. */
type ViewCalls = Pick<
  RunsApi,
  | "readRun"
  | "listRuns"
  | "childRuns"
  | "runSnapshots"
  | "readLog"
  | "rejectCauses"
  | "rejectedRows"
  | "editRejectedRow"
  | "sourceLine"
  | "rejectAdvice"
  | "settleUncertain"
  | "settleRerun"
>;

/** What the board asks of a server beside its JSON API. A flow's `file` is its path in the project. */
export interface BoardApi extends ViewCalls {
  overview(hours: number): Promise<ServerOverview>;
  findRun(run: string): Promise<FoundRun>;
  /** The flow as the run had it. */
  drawing(run: string): Promise<Drawing>;
  /** Queues a retry with the project's present flow, and gives its id. */
  queueRetry(rows: RetriedRows): Promise<string>;
}
