import type { Port } from "../../../shared/analysis.ts";
import type { Field } from "../../../shared/fields.ts";
import type { Fix } from "../../../shared/fixes.ts";
import type { Step } from "../../../shared/flow.ts";
import type { LogLevel, LogLine, RowSource } from "../../../shared/run.ts";
import type { Batch } from "../../data/batch.ts";
import { packBatch, unpackBatch } from "../../data/pack.ts";
import type { EnvironmentData } from "../../sdk/environment/environment.ts";
import type { PackedFailures } from "../planning/pack-failures.ts";
import { packedFailuresOf, packedRejection } from "../planning/pack-failures.ts";
import type { Rejection } from "../planning/rejections.ts";
import type { StepCopy } from "../steps/step-copy.ts";
import type { RowCounts } from "../steps/row-counts.ts";
import type { Marker } from "../../sdk/markers.ts";

/** Where a thread takes the rows of one output. */
export interface Route {
  /** Steps that the thread runs next, or whose `prepare` it runs. */
  next: string[];
  /** Whether the main thread needs the rows as they are. */
  send: boolean;
  written: boolean;
}

/** What a thread needs to plan a step. */
export interface StepToPlan {
  step: Step;
  inputFields: Record<string, Field[]>;
  answers: unknown[];
}

export interface ThreadStep extends StepToPlan {
  outputs: Port[];
  /** The next step, if this one runs its `prepare`. */
  earlySink?: StepToPlan;
  agreed: unknown[];
  sideBatches: [port: string, packed: Uint8Array][];
  /** What its runner gave to `share`. */
  shared?: unknown;
  /** By output, and for an error hop that the thread follows. For a step with none, the thread runs only `prepare`. */
  routes?: Record<string, Route>;
  /** Where the thread runs only `prepare`: whether the step also needs the batch's own columns. */
  keepsRows?: boolean;
}

export interface ThreadTask {
  /** The source comes first. */
  steps: ThreadStep[];
  environment: EnvironmentData;
  sources: RowSource[];
  secrets: string[];
  batchRows?: number;
  preview?: boolean;
  logLevel: LogLevel;
}

export interface StepThread {
  /** Claims pieces of the source until none is left, and reports each. */
  readPieces(claims: SharedArrayBuffer): Promise<void>;
  /** For a task of one step, and no source. */
  prepare(batch: Uint8Array): Promise<PieceResult<Uint8Array>>;
}

export interface StepThreadParent {
  pieceRead(result: PieceResult<Uint8Array>): void;
}

/** What happened while a piece was worked on, in order. The main thread plays it back. */
export type PieceEvent<Rows> =
  | { kind: "rows"; step: string; port: string; rows: Rows }
  | { kind: "prepared"; step: string; from: string; rows: Rows }
  | {
      kind: "rejected";
      step: string;
      rejection: Rows extends Batch ? Rejection : { batch: Rows; failures: PackedFailures };
      /** The thread has taken the rows down the error hop. */
      isSent?: boolean;
    }
  | { kind: "marker"; step: string; marker: Marker }
  | { kind: "log"; line: LogLine }
  | { kind: "error"; step: string; message: string; fixes?: Fix[] };

/** Its rows are batches, or packed batches on the way between threads. */
export interface PieceResult<Rows> {
  index: number;
  events: PieceEvent<Rows>[];
  /** For each step of the task, what this piece added. */
  work: { rowCounts: RowCounts; busy: number; counted: StepCopy["counted"] }[];
}

export function packResult(result: PieceResult<Batch>): PieceResult<Uint8Array> {
  const pack = (event: PieceEvent<Batch>): PieceEvent<Uint8Array> => {
    if (event.kind === "rejected")
      return {
        ...event,
        rejection: { batch: packBatch(event.rejection.batch), failures: packedFailuresOf(event.rejection) },
      };
    return "rows" in event ? { ...event, rows: packBatch(event.rows) } : event;
  };
  return { ...result, events: result.events.map(pack) };
}

export function unpackResult(result: PieceResult<Uint8Array>): PieceResult<Batch> {
  const unpack = (event: PieceEvent<Uint8Array>): PieceEvent<Batch> => {
    if (event.kind === "rejected")
      return { ...event, rejection: packedRejection(unpackBatch(event.rejection.batch), event.rejection.failures) };
    return "rows" in event ? { ...event, rows: unpackBatch(event.rows) } : event;
  };
  return { ...result, events: result.events.map(unpack) };
}
