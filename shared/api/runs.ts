import type { NamePairs } from "../renames.ts";
import type { DebugSettings } from "../debug.ts";
import type { JobStart } from "../job.ts";
import type { Snapshot } from "../performance.ts";
import type { OpenCause, RejectAdvice, RejectedRow, SourceLine } from "../rejects.ts";
import type { LogLine, RunInputs } from "../run.ts";
import type { Retention, RunRecord } from "../run-record.ts";
import type { Backfill } from "../state.ts";
import type { DebuggingApi } from "./debugging.ts";
import type { FlowDocument } from "./document.ts";
import type { Comparison } from "./repositories.ts";

export interface LogFilter {
  /** Found anywhere in a line's step or message, in any letter case. */
  search?: string;
  /** The loudest level to show. `warning` is errors and warnings. */
  level?: LogLine["level"] | "warning";
  step?: string;
}

export interface LogPage {
  /** The number of lines that pass the filter. */
  total: number;
  lines: LogLine[];
  /** Whether Clear has put earlier lines out of view. */
  cleared: boolean;
}

export interface StartOptions extends JobStart {
  debug?: DebugSettings;
  backfill?: Backfill;
}

/** The waiting rows that a step set aside in `run`. */
export interface RetriedRows {
  run: string;
  step: string;
  /** The run that the retry follows on from: `run` itself, or an earlier retry. */
  after: string;
}

/** How a flow differs from the version that a run used, in what bears on its results. */
export interface ChangesSinceRun {
  comparison: Comparison;
  /** The steps for which the run's counts no longer stand. */
  outdated: string[];
  /** Each step that is still there, by its name in the run and its name now. */
  steps: NamePairs;
}

/** Runs, live and past. */
export interface RunsApi extends DebuggingApi {
  /** Returns once the run has started. It goes on in a process of its own, and `runChanged` tells how. */
  startRun(document: FlowDocument, inputs: RunInputs, options?: StartOptions): Promise<RunRecord>;
  /** Asks the run to stop, and ends its process if it has not within a second. */
  stopRun(run: string): Promise<void>;
  pauseRun(run: string): Promise<void>;
  /** Lets a row that the debugger holds go on as it is. */
  resumeRun(run: string): Promise<void>;

  /** The newest runs first: of one flow, or of all. */
  listRuns(file: string | undefined, most: number): Promise<RunRecord[]>;
  /** The runs that this host has started and that are still going. */
  liveRuns(): Promise<RunRecord[]>;
  childRuns(run: string): Promise<RunRecord[]>;
  readRun(run: string): Promise<RunRecord>;
  changesSinceRun(run: string, document: FlowDocument): Promise<ChangesSinceRun>;
  deleteRun(run: string): Promise<void>;
  retention(): Promise<Retention>;
  setRetention(retention: Retention): Promise<void>;
  /** Those taken later than `after` milliseconds into the run. */
  runSnapshots(run: string, after: number): Promise<Snapshot[]>;
  writeReport(run: string, file: string): Promise<void>;

  readLog(run: string, filter: LogFilter, start: number, count: number): Promise<LogPage>;
  /** Puts the lines so far out of view for good, or with `false` brings them back. */
  clearLog(run: string, cleared: boolean): Promise<void>;

  /** The run's own and, after a retry, what is still open of the runs before it. */
  rejectCauses(run: string): Promise<OpenCause[]>;
  rejectedRows(run: string, cause: number, start: number, count: number): Promise<RejectedRow[]>;
  /** `text` is as the user typed it. It is refused unless it fits the field's type. */
  editRejectedRow(run: string, row: number, field: number, text: string | null): Promise<void>;
  sourceLine(run: string, row: number): Promise<SourceLine>;
  /** A newer call from the same `window` ends one that is still under way. */
  rejectAdvice(
    run: string,
    cause: number,
    document: FlowDocument,
    inputs: RunInputs,
    window?: string,
  ): Promise<RejectAdvice>;
  retryRows(rows: RetriedRows, document: FlowDocument, inputs: RunInputs): Promise<RunRecord>;
  /** Says whether the rows of an interrupted retry were loaded (`retried`) or not. */
  settleUncertain(run: string, step: string, state: "waiting" | "retried"): Promise<void>;
  /** Says whether the later runs of the whole flow loaded a step's waiting rows (`retried`) or not. */
  settleRerun(run: string, step: string, state: "waiting" | "retried"): Promise<void>;
  /** Writes a CSV file, and returns the number of rows. */
  exportRejects(run: string, cause: number | undefined, file: string): Promise<number>;
  /** Writes a workbook for each file that a run's rejected rows came from, and gives their paths. */
  exportForSenders(run: string, folder: string): Promise<string[]>;

  /** The statements that create the flow's log tables, or add the columns that they lack. */
  logTableSql(document: FlowDocument, inputs: RunInputs): Promise<{ connection: string; text: string }[]>;
}

export interface RunsEvents {
  /** A few times a second while a run goes on, and when it ends. */
  runChanged(run: RunRecord): void;
  /** A rejected row was edited, or the user has said whether some were loaded. */
  rejectsChanged(): void;
  /** `window` is the one that changed them. */
  debugSettingsChanged(file: string, settings: DebugSettings, window?: string): void;
}
