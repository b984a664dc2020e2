import type { Flow } from "../../../shared/flow.ts";
import type { EntryVisit, JobStart } from "../../../shared/job.ts";
import type { LogLine, RunInputs, RunResult } from "../../../shared/run.ts";
import type { RunRecord } from "../../../shared/run-record.ts";
import type { Environment } from "../../sdk/environment/environment.ts";
import type { Logger, LogSink } from "../../base/logger.ts";
import { Provided } from "../../base/provided.ts";
import type { OpenedFlow } from "../planning/flow-source.ts";
import type { KeptRecord } from "../loads/load.ts";
import type { TransformationOptions } from "./execution.ts";
import type { OnRows } from "./monitor.ts";
import type { Transformation } from "./transformation.ts";
import type { FileUse, UsedFiles } from "./file-use.ts";
import type { Fate } from "../../../shared/rejects.ts";

/** How a job went on from its checkpoint. */
export interface Resumed {
  /** The runs of its earlier attempts, the oldest first. */
  attempts: string[];
  /** The entries that it does not repeat, in nested jobs too. */
  skipped: string[];
}

/** What a run drives. One that has a plan can be monitored, and one with sources can say where rows came from. */
export type Runnable = Pick<Transformation, "run" | "stop" | "pause" | "resume" | "metrics"> &
  Partial<Pick<Transformation, "plan" | "sources">> & {
    visits?: EntryVisit[];
    resumed?: Resumed;
  };

export interface RunOptions
  extends RunInputs, JobStart, Pick<TransformationOptions, "signal" | "threads" | "batchRows" | "backfill"> {
  /** A parameter that nothing uses, and whose name is near that of one left at its default, refuses the run. */
  refusesMisspelt?: boolean;
  /** Of a run that got its id when it was queued. */
  id?: string;
  /** Steps whose rows are returned. */
  monitor?: string[];
  /** Takes those rows in place of the result. The run waits for it. */
  onRows?: OnRows;
  /** Bytes. */
  memory?: number;
  /** Gets the log too, beside any file that the flow names. */
  logFile?: string;
  /** With false, the result's `log` is empty and the log takes no memory. */
  returnLog?: boolean;
  onLog?: LogSink;
  /** When the run has started, a few times a second after that, and when it has ended. */
  onProgress?(run: RunRecord): void;
  /** Makes this a child run. It has the parent's log, and its log level unless the flow has its own. */
  parent?: { run: ParentRun; entry: string; resultRow?: number; environment?: Environment };
  /** Makes what is run, where that is not a plain transformation. */
  create?(flow: Flow, options: TransformationOptions, run: FlowRun): Runnable | Promise<Runnable>;
  retryOf?: string;
  /** Is awaited before each commit under the run, however deeply nested. What it throws prevents that commit. */
  beforeCommit?(): void | Promise<void>;
}

export interface FinishedRun {
  result: RunResult;
  /** False if the flow was refused before anything ran. */
  started: boolean;
  record: RunRecord;
  resultFiles: string[];
  /** Of a load that a checkpoint follows. Its job forgets it. */
  loadRecord?: KeptRecord;
}

export interface ParentLog {
  readonly logger: Logger;
  write(line: LogLine): void;
  writesTo(file: string): boolean;
}

/** A run as its children see it. A transformation on its own thread has a proxy, which forwards their reports. */
export interface ParentRun {
  readonly id: string;
  readonly runLog: ParentLog;
  /** By file. They are shared, as there may be very many children. */
  readonly flowIds: Map<string, string>;
  environment: Environment | undefined;
  /** The number of the next child. */
  addChild(): number;
  childRejected(rows: number, fate: Fate): void;
  childEnded(record: RunRecord, files: UsedFiles): void;
}

/** A run with its log and its place in the history, as the job or step that starts it sees it. */
export interface FlowRun extends ParentRun {
  /** The run as it stands now. */
  readonly record: RunRecord;
  /** Never rejects: what goes wrong is in the log and the record. */
  readonly finished: Promise<FinishedRun>;
  /** Of a child run that has ended. */
  readonly files: FileUse;
  pause(): void;
  resume(): void;
}

export interface RunStarter {
  start(loaded: OpenedFlow, options: RunOptions): Promise<FlowRun>;
}

export const runStarter = new Provided<RunStarter>();
