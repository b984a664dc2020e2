import type { Failure } from "../../../../shared/run.ts";
import type { Batch } from "../../../data/batch.ts";
import { messageOf } from "../../../base/errors.ts";
import type { BatchStore } from "../../../data/batch-store.ts";
import type { Output } from "../../../sdk/outputs.ts";
import { RefusedError, UnknownCommitError } from "../connections/database-error.ts";
import type { Database } from "../connections/database.ts";

const listed = (account: Map<string, number>) =>
  [...account].map(([what, rows]) => `${rows.toLocaleString("en")} ${what}`).join("; ") || undefined;

/** A connection that the steps of a run share, in one transaction, so that none waits on another's locks. */
export class Session implements Output {
  readonly kind = "database";
  readonly database: Database;
  /** The steps whose changes may be committed only at the end. */
  readonly wholeLoads = new Set<string>();
  /** The tables that it has emptied, by their names as SQL. */
  readonly emptied = new Set<string>();
  beforeBegin: (() => Promise<void>) | undefined;
  beforeCommit: (() => void | Promise<void>) | undefined;
  /** Each runs just before a commit, with the connection to itself. What one throws prevents the commit. */
  readonly commitHooks: (() => void | Promise<void>)[] = [];
  /** Each removes a table that was made for it outside its transaction, and says whether that is gone. */
  readonly removals: (() => Promise<boolean>)[] = [];
  readonly #pending = new Map<string, number>();
  readonly #kept = new Map<string, number>();
  #hasChanged = false;
  #depth = 0;
  #queue: Promise<unknown> = Promise.resolve();
  #committing: Promise<unknown> = Promise.resolve();
  #setReaderAside: (() => Promise<void>) | undefined;

  constructor(database: Database) {
    this.database = database;
  }

  get name(): string {
    return `the changes to "${this.database.name}"`;
  }

  /** Whether any step has changed something through it. */
  get hasChanged(): boolean {
    return this.#hasChanged;
  }

  /** Runs `work` while no other step uses the connection. */
  use<Result>(work: (database: Database) => Promise<Result>): Promise<Result> {
    return this.#enqueue(async () => {
      await this.#setReaderAside?.();
      return work(this.database);
    });
  }

  /** Like `use`, inside the transaction. */
  change<Result>(work: (database: Database) => Promise<Result>): Promise<Result> {
    return this.use(async (database) => {
      if (!database.inTransaction) await this.beforeBegin?.();
      await database.begin();
      this.#hasChanged = true;
      return work(database);
    });
  }

  /** Ends a transaction that has only taken locks. */
  releaseIfUnchanged(): Promise<void> {
    return this.use(async (database) => (this.#hasChanged ? undefined : database.rollback()));
  }

  /** Inside `use` or `change`: runs `work`, and undoes it if the database refuses its values, or with `anyError` fails it. */
  async attempt<Result>(
    work: () => Promise<Result>,
    anyError = false,
  ): Promise<{ result: Result } | { failure: Failure }> {
    const { mark, undo, release } = this.database.dialect.transactions;
    const name = `samovar${this.#depth}`;
    const run = async (text: string | undefined, how: "execute" | "executeSoon" = "executeSoon") => {
      if (text && this.database.inTransaction) await this.database[how](`${text} ${name}`);
    };
    await run(mark);
    let result: Result;
    try {
      this.#depth++;
      result = await work().finally(() => this.#depth--);
    } catch (error) {
      const refused = error instanceof RefusedError;
      if (!refused && !anyError) throw error;
      // If there is nothing to go back to, the database has undone the whole transaction, and the run cannot go on.
      await run(undo, "execute").catch(() => Promise.reject(error));
      await run(release);
      if (refused) return { failure: error.failure };
      // A lost connection is no row's fault.
      await this.database.version().catch(() => Promise.reject(error));
      return { failure: new RefusedError("REFUSED", messageOf(error)).failure };
    }
    await run(release);
    return { result };
  }

  /** Reads at the reader's pace until another step wants the connection. The rest then goes into `store`. */
  async *read(batches: AsyncGenerator<Batch>, store: BatchStore): AsyncGenerator<Batch> {
    const setAside = async () => {
      this.#setReaderAside = undefined;
      for await (const batch of batches) store.push(batch);
    };
    const next = async () => store.shift() ?? ((await batches.next()).value as Batch | undefined);
    await this.use(async () => void (this.#setReaderAside = setAside));
    try {
      for (let batch; (batch = await this.#enqueue(next));) yield batch;
    } finally {
      if (this.#setReaderAside === setAside) this.#setReaderAside = undefined;
      await this.#enqueue(() => batches.return(undefined));
      store.clear();
    }
  }

  /** Notes changes, for the account of what a failed run leaves behind. `what` follows a number of rows. */
  note(what: string, rows: number, permanent = false): void {
    const account = permanent ? this.#kept : this.#pending;
    account.set(what, (account.get(what) ?? 0) + rows);
  }

  commit(): Promise<void> {
    return this.use(async () => {
      await this.beforeCommit?.();
      for (const hook of this.commitHooks) await hook();
      await (this.#committing = this.#commit());
    });
  }

  /** Closing undoes the transaction, without waiting for a server to finish that. */
  async rollback(): Promise<void> {
    await this.#committing.catch(() => {});
    await this.database.close();
  }

  async removeMade(): Promise<boolean> {
    let areGone = true;
    for (const remove of this.removals.splice(0)) areGone = (await remove()) && areGone;
    return areGone;
  }

  committed(): string | undefined {
    return [listed(this.#kept), ...this.database.keptByStatements].filter(Boolean).join("; ") || undefined;
  }

  pending(): string | undefined {
    return listed(this.#pending);
  }

  async #commit(): Promise<void> {
    const { name, scope } = this.database;
    try {
      await this.database.commit();
    } catch (error) {
      const pending = this.pending();
      if (error instanceof UnknownCommitError && scope && pending) scope.unknownCommit = `${pending} in "${name}"`;
      throw error;
    }
    for (const [what, rows] of this.#pending) this.note(what, rows, true);
    this.#pending.clear();
    if (this.#kept.size > 0) this.database.keptByStatements.clear();
  }

  #enqueue<Result>(work: () => Promise<Result>): Promise<Result> {
    const result = this.#queue.then(work);
    this.#queue = result.catch(() => {});
    return result;
  }
}
