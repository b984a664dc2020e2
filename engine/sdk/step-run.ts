import type { Field } from "../../shared/fields.ts";
import type { RowSource } from "../../shared/run.ts";
import type { Batch } from "../data/batch.ts";
import type { Column } from "../data/column.ts";
import type { Reject } from "../data/value.ts";
import type { Logger } from "../base/logger.ts";
import type { MemoryBudget } from "../data/memory.ts";
import type { Output } from "./outputs.ts";
import type { Position } from "./position.ts";
import type { SpillFile } from "../data/spill-file.ts";
import type { Marker, SourceStart } from "./markers.ts";
import type { Awaitable } from "./step.ts";

/** A batch for the step's first output, or batches by output. */
export type Routed = Batch | Record<string, Batch | undefined>;

/** A generator is pulled only as fast as the next steps take its batches. */
export type Emitted = Awaitable<Routed | void> | Iterable<Routed | Marker> | AsyncIterable<Routed | Marker>;

/** The runtime calls these one at a time, in this order, and `close` whatever happens. */
export interface Runner {
  /** A source's rows. */
  read?(): Emitted;
  /** In place of `read`, for a source that threads can share. */
  pieces?: Pieces;
  /** Takes a batch of a side input. */
  gather?(batch: Batch, port: string): Awaitable<void>;
  /**
   * Once the side inputs are read: what threads need of them, best in shared memory. Each thread's runner gets it through
   * `adopt`, in place of `gather`. Undefined keeps the step off the threads.
   */
  share?(): unknown;
  adopt?(shared: unknown): void;
  /** Answers a batch of the main input. It is never empty. */
  process?(batch: Batch, reject: Reject, prepared: Column[]): Emitted;
  /** At each marker of a resumable load: writes or gives whatever it has held back. */
  flush?(): Emitted;
  /** Gives what is left once the input has ended. */
  finish?(): Emitted;
  close?(): Awaitable<void>;
  /** For a step with `rejectedFields`: takes such rows again, after they or the settings were edited. */
  retry?(batch: Batch, reject: Reject): Emitted;
}

/** A source cut into parts of about a batch each, which may be read on any thread, at the same time. */
export interface Pieces {
  /** Where a resumed load starts. By default, 0. */
  first?: number;
  count: number;
  /** About how many batches a piece has, where that is more than one. */
  batches?: number;
  read(index: number, handoff: PieceHandoff): Emitted;
}

/**
 * Hands up to four numbers from each piece to the next, such as where its last row really ended and on which line.
 * A piece calls `pass` once, as early as it can; `receive` waits for that. The first piece receives zeros.
 */
export interface PieceHandoff {
  receive(): number[];
  pass(...numbers: number[]): void;
}

/** A step that changes a table's rows counts those that it `deleted`, which are among the `updated`, or left `unchanged`. */
export type Counter = "input" | "output" | "updated" | "deleted" | "unchanged";

export interface StepRun {
  log: Logger;
  /** Aborted when the run is stopped or has failed. Anything that may take long must heed it. */
  signal: AbortSignal;
  /** Which copy of the step this is, from 0, and how many there are. */
  copy: number;
  copies: number;
  memory: MemoryBudget;
  /** The step is part of a resumable load. It commits nothing by itself, and holds no row back past a `flush`. */
  isResumable?: boolean;
  /** It is usual for it to get no rows, as they are only those that failed, or the latest for a staging table. */
  mayGetNoRows?: boolean;
  /** The rows that had reached it by the last commit of the run that this one resumes. */
  rowsBefore?: number;
  /** For a source of such a load. A source in pieces gives it to its threads through `agree`. */
  start?: SourceStart;
  /**
   * Calls the function once, on the main thread, while the step opens. Threads that open the step get the same answer.
   */
  agree<Answer>(look: () => Awaitable<Answer>): Promise<Answer>;
  /** For a source whose plan has a `position`, on the main thread. */
  position?: Position;
  /** A temporary file, closed for the step when it ends. */
  spill(): SpillFile;
  /** The `reject` of any batch: of rows that a source made, or of input that was kept for later. */
  rejecter(batch: Batch): Reject;
  /** Registers where rows come from. A row's origin is the result plus its line or row number, from 1. */
  source(source?: Partial<Omit<RowSource, "step">>): number;
  /** A source's `input` and a sink's `output` are counted for it, unless it counts any of these itself. */
  count(counter: Counter, rows: number): void;
  /** Counts rows of the main input that the step leaves out on purpose. A rejected row is not one of them. */
  dropped(rows: number): void;
  /** How far a source has come, from 0 to 1. Pieces need not say. */
  progress(fraction: number): void;
  /** Registers something to commit when the run succeeds, and to roll back when it does not. */
  output(output: Output): void;
  /** Await it before a commit of the step's own, so that the rows set aside so far are on the disk first. */
  beforeCommit(): Awaitable<void>;
  /** Await it once the table is made and fitted. The steps that delete from it side by side with this one then go first. */
  afterDeletes?(): Promise<void>;
  /** Its outputs that add to a table from which a later step deletes, and those that add the children of such rows. */
  replacingOutputs?(outputsAbove?: (output: string) => string[]): string[];
  /** For a reader of parents and children. Undefined unless a later step could set aside a part of one. */
  watchParents?(keyNames: KeyNames): ParentWatch | undefined;
  /** Call it while opening, with a way to list the tables that a table refers to. Parents are added first, and deleted last. */
  refersTo?(findParents: (table: string) => Promise<string[]>): void;
  /**
   * Opens a resource, such as a connection, once for all steps that use this key. It is closed after the run has
   * committed.
   */
  shared<Thing>(key: string, open: () => Awaitable<Thing>, close?: (thing: Thing) => Awaitable<void>): Promise<Thing>;
  /** Adds a file to those that the flow hands to the next entry of its job. */
  resultFile(path: string): void;
  /** Advice for the Performance tab, such as an index that is missing. */
  advise(advice: Advice): void;
  /** No more rows are wanted. Steps before this one stop too, unless their rows are needed elsewhere. */
  enough(): void;
}

export interface Advice {
  message: string;
  sql?: Statement;
}

export interface Statement {
  connection: string;
  text: string;
}

/** The code of a parent that is set aside because a later step has failed it, or one of its children. */
export const PART_FAILED = "PART_FAILED";

/** The fields that hold a parent's key, in its own row and in those of its children. */
export type KeyNames = { ofParents: string[]; ofChildren: string[] };

/** Is shown all parents, and rejects those of which a later step is known to fail a part. */
export type ParentWatch = (parents: Batch, fields: Field[], reject: Reject) => void;
