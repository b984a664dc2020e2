import type { Field, FieldType } from "../../shared/fields.ts";
import type { Failure } from "../../shared/run.ts";
import type { Batch } from "../data/batch.ts";
import type { Column } from "../data/column.ts";
import type { Reject, Value } from "../data/value.ts";
import type { RetryFacts } from "./written-keys.ts";
import type { Destination, PositionPlan } from "./position.ts";
import type { PlannedWrite } from "./environment/run-scope.ts";
import type { MarkedWriting } from "./markers.ts";
import type { Awaitable } from "./step.ts";
import type { Runner, StepRun } from "./step-run.ts";

export interface Totals {
  by: string[];
  fields: string[];
  /** For a step that runs a flow: the table in which that flow replaces rows with them. */
  replaceIn?: string;
}

interface CommonPlan {
  /** The fields of every output. The runtime makes their names unique. */
  fields: Field[];
  /** The fields of those outputs that have others. */
  portFields?: Record<string, Field[]>;
  /** The fields that tell apart the rows which it makes of one origin. Errors of later steps show them. */
  linkFields?: string[];
  /** The fields of rejected rows, where they are not the main input's: a reader's unconverted text, say. */
  rejectedFields?: Field[];
  /** With `rejectedFields`: the runner has no `retry`, so such rows cannot be edited and sent on. */
  lacksRetry?: boolean;
  /**
   * With `rejectedFields`: what becomes of a retried row that had this failure, where its values cannot show that.
   * `edited` names the fields that were edited since. It may answer with another failure. With no answer, the runner's
   * `retry` decides.
   */
  judgeAgain?(
    this: void,
    failure: Failure,
    edited: string[],
    valueOf: (field: string) => Value,
  ): Failure | "fails" | "left-out" | undefined;
  /** The code of the failures that never stop the run. With no error hop, such rows are set aside. */
  setsAside?: string;
  /**
   * The step changes something outside the run, as every sink does. A preview does not open it: rows pass, with
   * any new fields null.
   */
  effects?: boolean;
  /** Its effects do not wait for a commit, so its run is not repeated on another worker. By default, all but a sink's. */
  actsAtOnce?: boolean;
  /** Where the position of a source before it is kept, if it has no `writes`. */
  destination?: Destination;
  /** It replaces files whose names have no time stamp. */
  replacesFiles?: boolean;
  /** It goes on to the end of its input even if the steps after it want no more rows. */
  wantsAllRows?: boolean;
  /** The tables that it writes. The run waits for its turn at all of them before it uses a database. */
  writes?: PlannedWrite[];
  /** What it does to its one table in `writes`. A step that inserts awaits `afterDeletes` before it does. */
  tableRows?: "deletes" | "inserts";
  /** Its fields that would have other values if it were given only some rows of a group. */
  totals?: Totals;
  /** Why sending rejected rows through this step later would be wrong, as in `replaces the table`. */
  whyNoRetry?: string;
  /**
   * For a step in which the last row of a key wins: its plan for a retry, whose rows come after those that followed them.
   * It fails with `MAY_BE_OLDER` a row that would undo what such a row may have done, unless it is confirmed.
   * In a preview, that plan must do only this, and write nothing.
   */
  inRetry?(facts: RetryFacts): StepPlan;
  /** As `whyNoRetry`, where only the order of the rows is the reason. */
  whyNoLateRows?: string;
  /** Why it must get all the rows of its sources in each run, and not only the new ones. Worded as `whyNoRetry` is. */
  whyAllRows?: string;
  /** Why a resumable load cannot have it, where the rest of the plan does not show that, as in `sorts its rows`. */
  whyNoResume?: string;
  /** All that it changes can commit at the markers of a resumable load. */
  commitsAtMarkers?: MarkedWriting;
  /** All that it needs of the rows before is their number, which it takes from `run.rowsBefore`. */
  resumesByCount?: boolean;
  /**
   * For the Problems tab and `samovar check --connect`, never for a run: looks at files or servers, changes nothing, and
   * throws what the run would meet. A `SettingError` is shown beside its setting.
   */
  check?(): Awaitable<void>;
  /** Starts the work. A stateless step, and a source in pieces, is opened again on each thread. */
  open(run: StepRun): Awaitable<Runner>;
}

/**
 * What a step does to the number of its rows. The runtime fails a step whose counts do not bear this out.
 * - `keeps`: each row comes out once, or is rejected.
 * - `filters`: it may also leave rows out, and counts them with `run.dropped`.
 * - `merges`: likewise, but they have become part of other rows. If no row arrives, it may still give one.
 * - `expands`: as `filters`, and a row may come out several times, or new ones with it.
 * - `replaces`: its rows only say what to fetch or calculate, as a query's parameters do. Nothing is checked.
 * - `delegates`: other steps, which are checked themselves, decide what comes out.
 */
export const rowAccountings = ["keeps", "filters", "merges", "expands", "replaces", "delegates"] as const;

export type RowAccounting = (typeof rowAccountings)[number];

interface TakesRows extends CommonPlan {
  /** By default, `keeps`. */
  rows?: RowAccounting;
  /** A row may take any time, as with the user's own code. A slow step is then given fewer at once, so that its counts move. */
  paced?: boolean;
}

interface Preparing {
  /**
   * Pure work on each main batch that threads can take off the step, such as encoding rows or making keys. `process`
   * gets the columns that it returns.
   */
  prepare?(batch: Batch, reject: Reject): Column[];
  /** With `prepare`: `process` reads no other columns and rejects no row, so a thread need not send the batch's own. */
  preparedOnly?: boolean;
}

interface OpensEarly {
  /**
   * Unless it waits for other steps, it is opened `first`, before any other is. One that may make or alter tables is opened
   * `before-planning` the steps that ask a database for their fields.
   */
  opens?: "first" | "before-planning";
}

interface RowByRow {
  /** What it does with a row does not depend on earlier rows, so rows that are retried later may be sent through. */
  independentRows?: boolean;
  /** The step may be opened several times, to work on several batches at once. Their order is kept. */
  copies?: boolean;
  /** The most rows that `process` takes at once, for a step that is slow for each row. */
  mostRows?: number;
}

export interface SourcePlan extends CommonPlan, OpensEarly {
  kind: "source";
  /** It reads only what is new, from `run.position`. */
  position?: PositionPlan;
  /** Its rows come from a server, which may well be using a core of this machine. */
  readsServer?: boolean;
  /** It heeds `run.start`, so a resumable load can read from it. */
  givesMarkers?: boolean;
}

export interface StatelessPlan extends TakesRows {
  kind: "stateless";
  /** An error hop gets a row once for each of its failures, in place of once with all of them. */
  rowPerFailure?: boolean;
}

export interface OrderedPlan extends TakesRows, Preparing, RowByRow {
  kind: "ordered";
  /** It may prove to be stateless once it has seen its side inputs, which its runner says by `share`. */
  mayShare?: boolean;
}

export interface GatheringPlan extends TakesRows, Preparing {
  kind: "gathering";
  /** For a step that only reorders its rows: the plan that gives each row's cargo in place of the row. */
  carrying?(cargo: Cargo): GatheringPlan;
}

export interface Cargo {
  types: FieldType[];
  /** The same rows, with columns of those types. */
  of(batch: Batch): Batch;
}

export interface SinkPlan extends TakesRows, Preparing, RowByRow, OpensEarly {
  kind: "sink";
}

export type StepPlan = SourcePlan | StatelessPlan | OrderedPlan | GatheringPlan | SinkPlan;
