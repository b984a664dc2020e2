import type { Flow } from "../../../shared/flow.ts";
import type { EntryVisit, JobStart } from "../../../shared/job.ts";
import type { RunInputs, RunResult } from "../../../shared/run.ts";
import type { RunRecord } from "../../../shared/run-record.ts";
import type { Environment } from "../../sdk/environment/environment.ts";
import type { LogSink } from "../../base/logger.ts";
import { Provided } from "../../base/provided.ts";
import type { OpenedFlow } from "../planning/flow-source.ts";
import type { TransformationOptions } from "./execution.ts";
import type { OnRows } from "./monitor.ts";
import type { Transformation } from "./transformation.ts";
import type { FileUse } from "./file-use.ts";

/** What a run drives. One that has a plan can be monitored, and one with sources can say where rows came from. */
export type Runnable = Pick<Transformation, "run" | "stop" | "pause" | "resume" | "metrics"> &
  Partial<Pick<Transformation, "plan" | "sources">> & {
    visits?: EntryVisit[];
    /** The entries that a resumed job does not repeat. */
    skipped?: string[];
  };

export interface RunOptions
  extends RunInputs, JobStart, Pick<TransformationOptions, "signal" | "threads" | "batchRows"> {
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
  parent?: { run: FlowRun; entry: string; environment?: Environment };
  /** Makes what is run, where that is not a plain transformation. */
  create?(flow: Flow, options: TransformationOptions, run: FlowRun): Runnable | Promise<Runnable>;
  retryOf?: string;
}

export interface FinishedRun {
  result: RunResult;
  /** False if the flow was refused before anything ran. */
  started: boolean;
  record: RunRecord;
  resultFiles: string[];
}

/** A run with its log and its place in the history, as the job or step that starts it sees it. */
export interface FlowRun {
  readonly id: string;
  /** The run as it stands now. */
  readonly record: RunRecord;
  /** Never rejects: what goes wrong is in the log and the record. */
  readonly finished: Promise<FinishedRun>;
  environment: Environment | undefined;
  /** Of a child run that has ended. */
  readonly files: FileUse;
  pause(): void;
  resume(): void;
}

export interface RunStarter {
  start(loaded: OpenedFlow, options: RunOptions): Promise<FlowRun>;
}

export const runStarter = new Provided<RunStarter>();
