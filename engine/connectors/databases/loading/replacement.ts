/* A load of no rows is more often an export that failed than a list of nothing, so it does not empty a full table unasked. */
import { SettingError, withFixes } from "../../../base/errors.ts";
import type { Failure } from "../../../../shared/run.ts";
import { setting } from "../../../sdk/settings.ts";
import type { StepRun } from "../../../sdk/step.ts";
import type { TableDescription } from "../connections/catalog.ts";
import { RefusedError } from "../connections/database-error.ts";
import type { Loader, Loading } from "./table-loader.ts";
import type { Faults, RowWorker } from "../sessions/row-worker.ts";
import { emptyTable } from "../tables/emptying.ts";

const IF_NO_ROWS = "If no row is loaded";

export const ifNoRowsSetting = setting
  .choice(
    IF_NO_ROWS,
    { fail: "Fail, and keep the old rows", keep: "Go on, and keep the old rows", empty: "Leave the table empty" },
    {
      advanced: true,
      when: { existingRows: ["replace", "truncate"] },
      description: "For when none arrive, or all are rejected. A table that was empty already never fails the run.",
    },
  )
  .default("fail");

interface Replacing {
  existingRows: "keep" | "replace" | "truncate";
  ifNoRows: "fail" | "keep" | "empty";
  cascade: boolean;
  commitRows?: number;
}

interface TableState {
  table: TableDescription;
  /** Whether it had rows before the load. Undefined until that matters. */
  wasFull?: boolean;
  isEmptied?: boolean;
  hasLoaded?: boolean;
}

/** What the copies of a step share. */
interface Progress {
  tables: Map<string, TableState>;
  /** One copy at a time may try rows or empty a table. */
  turn: Promise<void>;
  hasSeenRows?: boolean;
  finishedCopies: number;
}

function noTransactionsError({ reference }: TableDescription): Error {
  const fault = `The table ${reference} has no transactions, so a run that failed to replace its rows would lose them`;
  const advice = `Make it an InnoDB table, or choose "Truncate first" (truncate) if they may be lost`;
  return withFixes(new SettingError("existingRows", `${fault}. ${advice}`), [
    { label: "Truncate it first", settings: { existingRows: "truncate" } },
  ]);
}

/** Empties the tables of one copy of a step, each when the first row comes that it may take. */
export class Replacement {
  readonly #settings: Replacing;
  readonly #worker: RowWorker;
  readonly #run: StepRun;
  readonly #progress: Progress;

  private constructor(settings: Replacing, worker: RowWorker, run: StepRun, progress: Progress) {
    const ifNoRows = settings.ifNoRows === "fail" && run.mayGetNoRows ? "empty" : settings.ifNoRows;
    this.#settings = { ...settings, ifNoRows };
    this.#worker = worker;
    this.#run = run;
    this.#progress = progress;
    if (ifNoRows === "empty") return;
    if (run.copies === 1) worker.holdsCommits = () => this.#leftEmpty() !== undefined;
    // A run that resumes takes it that the table was emptied for the rows before it.
    if (run.isResumable) worker.session.commitHooks.push(() => this.#refuseFirstCommit());
  }

  /** Undefined if there is nothing to empty. */
  static async open(settings: Replacing, worker: RowWorker, name: string, run: StepRun) {
    if (settings.existingRows === "keep" || run.rowsBefore) return undefined;
    const start = (): Progress => ({ tables: new Map(), turn: Promise.resolve(), finishedCopies: 0 });
    return new Replacement(settings, worker, run, await run.shared(`replacement by ${name}`, start));
  }

  /** Notes a table that is to be replaced, and gives a loader that tells whether it has taken a row. */
  watch(table: TableDescription, loader: Loader): Loader {
    if (this.#settings.existingRows === "replace" && !table.transactional) throw noTransactionsError(table);
    const state = this.#stateOf(table);
    return {
      loading(batch, reject) {
        const loading = loader.loading(batch, reject);
        return async (rows, database) => {
          const loaded = await loading(rows, database);
          state.hasLoaded ||= loaded.output > 0;
          return loaded;
        };
      },
    };
  }

  /** To be called before some rows are loaded, and no sooner: by then a step that reads this table has begun. */
  async makeRoom(table: TableDescription, rows: Iterable<number>, loading: Loading, faults: Faults): Promise<void> {
    const state = this.#stateOf(table);
    this.#progress.hasSeenRows = true;
    if (state.isEmptied) return;
    await this.#inTurn(state, async () => {
      if (this.#settings.ifNoRows === "empty") return this.#empty(state);
      const sound = [...rows].filter((row) => !faults.has(row));
      if (sound.length === 0) return;
      state.wasFull ??= await this.#hasRows(table);
      const isTried = state.wasFull && table.transactional && this.#commitsEmptying;
      const refusals = isTried ? await this.#refusalsOfAll(sound, loading) : undefined;
      if (!refusals) return this.#empty(state);
      for (const [at, failure] of refusals.entries()) faults.add(sound[at], failure);
      await this.#releaseLocks();
    });
  }

  /** To be called at the end of each copy. */
  async finish(): Promise<void> {
    if (++this.#progress.finishedCopies < this.#run.copies) return;
    const { ifNoRows } = this.#settings;
    const emptied = this.#leftEmpty()?.table;
    if (emptied) {
      const isLost = this.#commitsEmptying || !emptied.transactional;
      throw new Error(`The table ${emptied.reference} refused every row, and ${isLost ? "is" : "would be"} left empty`);
    }
    for (const state of this.#progress.tables.values()) {
      if (state.isEmptied || ifNoRows === "keep") continue;
      if (ifNoRows === "empty") await this.#empty(state);
      else if (await this.#hasRows(state.table)) throw this.#noRowsError(state.table);
    }
  }

  /** Whether the old rows are gone for good before it is known that the table takes a new one. */
  get #commitsEmptying(): boolean {
    const { existingRows, commitRows } = this.#settings;
    const { definitionsCommit = false } = this.#worker.session.database.dialect;
    if (this.#run.isResumable) return true;
    return commitRows !== undefined && (this.#run.copies > 1 || (existingRows === "truncate" && definitionsCommit));
  }

  #stateOf(table: TableDescription): TableState {
    const { tables } = this.#progress;
    const state = tables.get(table.quoted) ?? { table };
    tables.set(table.quoted, state);
    return state;
  }

  #leftEmpty(): TableState | undefined {
    return [...this.#progress.tables.values()].find((each) => each.wasFull && each.isEmptied && !each.hasLoaded);
  }

  #refuseFirstCommit(): void {
    const kept = [...this.#progress.tables.values()].find(({ isEmptied }) => !isEmptied);
    if (!kept || !this.#progress.hasSeenRows) return;
    const fault = `Every row before the first commit was rejected, so the table ${kept.table.reference} keeps its rows`;
    throw new SettingError("ifNoRows", `${fault}. Correct the cause, or set "${IF_NO_ROWS}" to leave it empty`);
  }

  #noRowsError({ reference }: TableDescription): Error {
    const cause = this.#progress.hasSeenRows ? "Every row was rejected" : "No rows arrived";
    const advice = `It keeps its rows. If that is to be expected, set "${IF_NO_ROWS}" (ifNoRows)`;
    return withFixes(new SettingError("ifNoRows", `${cause} to replace those of the table ${reference}. ${advice}`), [
      { label: "Let it empty the table", settings: { ifNoRows: "empty" } },
      { label: "Keep the rows and go on", settings: { ifNoRows: "keep" } },
    ]);
  }

  #inTurn(state: TableState, work: () => Promise<void>): Promise<void> {
    return (this.#progress.turn = this.#progress.turn.then(() => (state.isEmptied ? undefined : work())));
  }

  async #empty(state: TableState): Promise<void> {
    const { existingRows, cascade } = this.#settings;
    await emptyTable(this.#worker.session, state.table, { mayTruncate: existingRows === "truncate", cascade });
    await this.#releaseLocks();
    // Rows that were only tried do not count.
    state.hasLoaded = false;
    state.isEmptied = true;
  }

  /** Copies commit at once, or they would wait for each other. */
  async #releaseLocks(): Promise<void> {
    if (this.#run.copies > 1 && this.#settings.commitRows) await this.#worker.commit();
  }

  /** A user who may not read the table is taken to have rows in it. */
  #hasRows({ quoted }: TableDescription): Promise<boolean> {
    const { session } = this.#worker;
    return session.use(async (database) => {
      const query = database.dialect.firstRows(`SELECT 1 AS found FROM ${quoted}`, 1);
      const outcome = await session.attempt(() => database.texts(query, 1), true);
      return !("result" in outcome) || outcome.result.length > 0;
    });
  }

  /** Tries rows beside the old ones, and undoes each. Undefined as soon as one is taken, or only repeats an old key. */
  async #refusalsOfAll(rows: number[], loading: Loading): Promise<Failure[] | undefined> {
    const { session } = this.#worker;
    const taken = new RefusedError("REFUSED", "The row was only tried");
    const refusals: Failure[] = [];
    for (const row of rows) {
      const outcome = await session.change((database) =>
        session.attempt(() => loading(Int32Array.of(row), database).then(() => Promise.reject(taken))),
      );
      if (!("failure" in outcome) || outcome.failure === taken.failure) return undefined;
      if (outcome.failure.code === "DUPLICATE_KEY") return undefined;
      refusals.push(outcome.failure);
    }
    return refusals;
  }
}
