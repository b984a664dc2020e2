import type { LogFilter, LogPage } from "../../../shared/api/runs.ts";
import type { Field } from "../../../shared/fields.ts";
import type { Flow } from "../../../shared/flow.ts";
import type { Snapshot } from "../../../shared/performance.ts";
import type { Fate, RowState } from "../../../shared/rejects.ts";
import type { LogLine, RowSource } from "../../../shared/run.ts";
import type { Retention, RunRecord } from "../../../shared/run-record.ts";
import type { Rejection } from "../../runtime/planning/rejections.ts";
import type { WrittenKeys } from "../../sdk/written-keys.ts";
import type { RejectedRows } from "./rejected-rows.ts";

/** The failing rows of one run, not of its children, as they stood when they were asked for. */
export type StoredRows = Pick<RejectedRows, keyof RejectedRows>;

/** The lines of a log that pass a filter, to be read by the page. */
export interface StoredLog {
  readonly total: number;
  lines(start: number, count: number): LogLine[];
}

/** A run of a transformation that read its whole input, as a retry does not. */
export type FullRun = Pick<RunRecord, "id" | "startedAt">;

/**
 * Writes one run, and holds its lease until it is closed. Writes never wait, so a store may queue them. Where they
 * fail the run goes on, unless rows that it set aside would be lost.
 */
export interface RunWriter {
  readonly snapshots: Snapshot[];
  update(record: RunRecord): void;
  log(line: LogLine): void;
  snapshot(record: RunRecord, snapshot: Snapshot): void;
  reject(step: string, fate: Fate, rejection: Rejection, fields: Field[], sources: readonly RowSource[]): void;
  /** Ends once the rows that were set aside would outlast a power cut. After a commit they are nowhere else. */
  secureRows(record: RunRecord): void | Promise<void>;
  /** Keeps, for a retry, what the steps detected in their files. */
  keepDetected(detected: Map<string, unknown[]>): void;
  keepWrittenKeys(written: WrittenKeys[]): void;
  /** Notes that the run has written these tables, or is about to. */
  noteTables(tables: string[]): void;
  childEnded(child: RunRecord): void;
  close(record: RunRecord): Promise<void>;
}

/**
 * Where runs are kept, with their logs, snapshots and failing rows. A run that is active but whose lease nobody holds
 * is read as killed. Flows are named by their files, and their runs follow them when they move.
 */
export interface RunStore {
  /** `warn` is told if the run cannot be kept. */
  begin(record: RunRecord, flow: Flow, warn: (message: string) => void): RunWriter;
  /** Completes a run whose writer has been ended by force. */
  complete(record: RunRecord, lastLine: LogLine): Promise<void>;

  /** The newest first: of all flows, without child runs, or of one, with its last run under each run of another flow. */
  list(file?: string, most?: number): Promise<RunRecord[]>;
  /** Undefined if there is no such run, or it cannot be read. */
  readIfKept(run: string): Promise<RunRecord | undefined>;
  read(run: string): Promise<RunRecord>;
  /** The run whose id starts with this text. Without any, the latest. */
  find(start?: string, file?: string): Promise<RunRecord>;
  /** Those of a resumed job start with its `skippedRuns`. */
  children(run: string): Promise<RunRecord[]>;
  /** The flow as it was when the run started. */
  flowOf(run: string): Promise<Flow>;
  snapshots(run: string): Promise<Snapshot[]>;
  /** Of the same flow, the oldest first. Their records may be gone. */
  fullRunsAfter(run: RunRecord): Promise<FullRun[]>;
  /** The runs that wrote a table of this name since then. Undefined stands for runs that are no longer listed. */
  writersSince(table: string, time: number): Promise<(string | undefined)[]>;
  delete(run: string): Promise<void>;

  /** All lines of a run and of the runs below it. */
  openLog(run: string, filter?: LogFilter): Promise<StoredLog>;
  /** A page as the window shows it, without the lines that were cleared. */
  readLog(run: string, filter: LogFilter, start: number, count: number): Promise<LogPage>;
  clearLog(run: string, cleared: boolean): Promise<void>;

  rejectedRows(run: string): Promise<StoredRows>;
  /** Those of a run and of the runs below it. */
  rejectedRowsUnder(run: string): Promise<StoredRows[]>;
  /** Gives a step's set-aside rows in one state another, and returns them. No two callers get the same row. */
  changeRowStates(
    run: string,
    step: string,
    from: RowState,
    to: RowState,
  ): Promise<{ rows: StoredRows; ids: number[] }>;

  retention(): Promise<Retention>;
  setRetention(retention: Retention): Promise<void>;
}
