import type { Failure } from "../../../../shared/run.ts";
import type { Batch } from "../../../data/batch.ts";
import { rowRange } from "../../../data/batch.ts";
import type { Reject } from "../../../data/value.ts";
import type { PlanContext, Routed, SinkPlan, StepRun } from "../../../sdk/step.ts";
import type { Database } from "../connections/database.ts";
import type { Session } from "./session.ts";
import { sessionOf } from "./step-session.ts";
import type { Change } from "../../../sdk/environment/commits.ts";
import { placeOf } from "./shared-sessions.ts";

/** Failures that are held back, so that rows are rejected in their order whoever finds the fault. */
export class Faults {
  readonly #byRow = new Map<number, Failure[]>();

  readonly add: Reject = (row, failure) => {
    if (!this.#byRow.get(row)?.push(failure)) this.#byRow.set(row, [failure]);
  };

  has(row: number): boolean {
    return this.#byRow.has(row);
  }

  get rows(): number[] {
    return [...this.#byRow.keys()];
  }

  soundRows(start: number, end: number): Int32Array {
    const rows = rowRange(start, end);
    return this.#byRow.size === 0 ? rows : rows.filter((row) => !this.#byRow.has(row));
  }

  release(start: number, end: number, reject: Reject): void {
    for (let row = start; row < end && this.#byRow.size > 0; row++) {
      for (const failure of this.#byRow.get(row) ?? []) reject(row, failure);
    }
  }
}

/** What came of some rows. It counts only if the database took them all. */
export interface Done {
  /** What to pass on, if not the rows themselves. */
  batch?: Batch;
  /** By row of the whole batch. */
  failures?: [row: number, failure: Failure][];
  input?: number;
  output?: number;
  updated?: number;
  deleted?: number;
  unchanged?: number;
  /** Rows that are left out of `batch` on purpose. */
  dropped?: number;
}

/** Work on the given rows of a batch. It may be undone, and tried again on fewer. */
export type RowWork = (rows: Int32Array, database: Database) => Promise<Done>;

/** The given rows of a batch, which are in rising order. */
export const pick = (batch: Batch, rows: Int32Array) => (rows.length === batch.length ? batch : batch.select(rows));

export interface WorkerOptions {
  connection: string;
  /** For the log, after a number of rows: `rows of table orders`. Without it, the step only reads. */
  changes?: string;
  /** What running the flow again would mean for those changes. By default, nothing. */
  again?: Omit<Change, "what">;
  commitRows?: number;
  /** Each row's statements run outside a transaction, unless another step has begun one. */
  commitEach?: boolean;
  /** The SQL itself comes from the rows, so any error in it is that row's. */
  sqlVaries?: boolean;
}

/** What the plan of a step that writes through a `RowWorker` says of resumable loads. */
export function resumableWriting(
  settings: Pick<WorkerOptions, "connection" | "commitRows" | "commitEach"> & { table?: string },
  { environment }: PlanContext,
  adds?: Change,
): Pick<SinkPlan, "commitsAtMarkers" | "whyNoResume"> {
  const { connection, table, commitRows: rows, commitEach } = settings;
  if (commitEach) return { whyNoResume: "commits each statement by itself" };
  const transaction = () => placeOf(connection, environment);
  return { commitsAtMarkers: { place: { connection, table }, transaction, rows, adds } };
}

/** Works on many rows at once, and narrows a refusal down to the rows that cause it. */
export class RowWorker {
  readonly session: Session;
  /** The most rows to try at once. */
  mostRows = Infinity;
  /** The rows so far that needed no change. */
  unchanged = 0;
  /** While this says so, the commit size is not heeded. */
  holdsCommits = () => false;
  readonly changes: Change[];
  #permanent = false;
  readonly #options: WorkerOptions;
  readonly #run: StepRun;
  #uncommitted = 0;
  #warned = false;

  private constructor(session: Session, options: WorkerOptions, run: StepRun) {
    this.session = session;
    this.#options = options;
    this.#run = run;
    const { changes, connection, again } = options;
    this.changes = changes ? [{ what: `${changes} in "${connection}"`, ...again }] : [];
  }

  static async open(options: WorkerOptions, context: PlanContext, run: StepRun): Promise<RowWorker> {
    const session = await sessionOf(options.connection, context, run, options.changes !== undefined);
    if (options.commitEach) options = { ...options, commitRows: 1 };
    if (run.isResumable) options = { ...options, commitRows: undefined };
    if (options.changes) {
      if (run.copies > 1 && !options.commitRows && !session.database.dialect.locksWholeFile) {
        throw new Error("Copies write through connections of their own, so they need a commit size");
      }
      if (!options.commitRows) session.wholeLoads.add(context.name);
      run.output(session);
    }
    return new RowWorker(session, options, run);
  }

  /** A failed statement cannot be undone in such a table, so each row has one of its own. */
  writesPermanently(table: string): void {
    if (this.#run.isResumable) throw new Error(`The table ${table} has no transactions, which a resumable load needs`);
    this.#run.log.warn(`The table ${table} has no transactions. Rows go in one by one, and stay if the run fails`);
    this.mostRows = 1;
    this.#permanent = true;
  }

  /** The runtime sees each piece's failures before the piece is committed, so a run that they stop keeps none of it. */
  async *process(batch: Batch, reject: Reject, faults: Faults, work: RowWork): AsyncGenerator<Routed> {
    const { session } = this;
    const { changes, commitEach, sqlVaries, commitRows = Infinity } = this.#options;
    const inTransaction = changes && !commitEach;
    for (let start = 0, size = batch.length; start < batch.length;) {
      const end = Math.min(batch.length, start + Math.min(size, this.mostRows, commitRows - this.#uncommitted));
      const rows = faults.soundRows(start, end);
      const attempt = (database: Database) =>
        database.changing(this.changes, () => session.attempt(() => work(rows, database), sqlVaries), this.#permanent);
      const outcome =
        rows.length === 0 ? undefined : await (inTransaction ? session.change(attempt) : session.use(attempt));
      if (outcome && "failure" in outcome && rows.length > 1) {
        size = Math.ceil((end - start) / 2);
        continue;
      }
      let passed: Batch | undefined;
      if (outcome && "failure" in outcome) faults.add(rows[0], outcome.failure);
      else if (outcome) {
        this.#count(outcome.result, rows.length);
        for (const [row, failure] of outcome.result.failures ?? []) faults.add(row, failure);
        passed = outcome.result.batch ?? pick(batch, rows);
        size *= 2;
      }
      faults.release(start, end, reject);
      yield passed ?? {};
      this.#uncommitted += end - start;
      start = end;
      // A copy that waits for its next batch must hold no locks, or it could block the others for ever.
      const idles = this.#run.copies > 1 && commitRows < Infinity && end === batch.length;
      if (this.#uncommitted < commitRows && !idles) continue;
      if (this.holdsCommits()) this.#uncommitted = 0;
      else await this.commit();
    }
  }

  async commit(): Promise<void> {
    this.#uncommitted = 0;
    const [other] = this.session.wholeLoads;
    if (other === undefined) return this.session.commit();
    if (!this.#warned) this.#run.log.basic(`Commits only at the end, as it shares a transaction with "${other}"`);
    this.#warned = true;
  }

  #count(done: Done, rows: number): void {
    for (const counter of ["input", "output", "updated"] as const) this.#run.count(counter, done[counter] ?? 0);
    for (const counter of ["deleted", "unchanged"] as const)
      if (done[counter] !== undefined) this.#run.count(counter, done[counter]);
    this.unchanged += done.unchanged ?? 0;
    this.#run.dropped(done.dropped ?? 0);
    const { changes } = this.#options;
    if (changes) this.session.note(changes, rows - (done.failures?.length ?? 0), this.#permanent);
  }
}
