import type { Failure } from "../../../../shared/run.ts";
import type { Batch } from "../../../data/batch.ts";
import { messageOf } from "../../../base/errors.ts";
import type { BatchStore } from "../../../data/batch-store.ts";
import type { Output } from "../../../sdk/outputs.ts";
import type { PlanContext, StepRun } from "../../../sdk/step.ts";
import { resolveConnection } from "../connections/connection-settings.ts";
import { RefusedError } from "../connections/database-error.ts";
import type { Database } from "../connections/database.ts";
import { dialectOf, openDatabase } from "../connections/connect.ts";

const listed = (account: Map<string, number>) =>
  [...account].map(([what, rows]) => `${rows.toLocaleString("en")} ${what}`).join("; ") || undefined;

/** A connection that the steps of a run take turns on, in one transaction, so that none waits on another's locks. */
export class Session implements Output {
  readonly kind = "database";
  readonly database: Database;
  /** The steps whose changes may be committed only at the end. */
  readonly wholeLoads = new Set<string>();
  readonly #pending = new Map<string, number>();
  readonly #kept = new Map<string, number>();
  readonly #beforeCommit: () => void | Promise<void>;
  #inTransaction: boolean;
  #depth = 0;
  #turns: Promise<unknown> = Promise.resolve();
  #committing: Promise<unknown> = Promise.resolve();
  #setReaderAside: (() => Promise<void>) | undefined;

  constructor(database: Database, readOnly: boolean, beforeCommit: () => void | Promise<void> = () => {}) {
    this.#beforeCommit = beforeCommit;
    this.database = database;
    this.#inTransaction = readOnly;
  }

  get name(): string {
    return `the changes to "${this.database.name}"`;
  }

  /** Runs `work` while no other step uses the connection. */
  use<Result>(work: (database: Database) => Promise<Result>): Promise<Result> {
    return this.#turn(async () => {
      await this.#setReaderAside?.();
      return work(this.database);
    });
  }

  /** Like `use`, inside the transaction. */
  change<Result>(work: (database: Database) => Promise<Result>): Promise<Result> {
    return this.use(async (database) => {
      if (!this.#inTransaction) await database.begin();
      this.#inTransaction = true;
      return work(database);
    });
  }

  /** Inside `use` or `change`: runs `work`, and undoes it if the database refuses its values, or with `anyError` fails it. */
  async attempt<Result>(
    work: () => Promise<Result>,
    anyError = false,
  ): Promise<{ result: Result } | { failure: Failure }> {
    const { mark, undo, release } = this.database.dialect.transactions;
    const name = `samovar${this.#depth}`;
    const run = async (text: string | undefined, how: "execute" | "executeSoon" = "executeSoon") => {
      if (text && this.#inTransaction) await this.database[how](`${text} ${name}`);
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
      for (let batch; (batch = await this.#turn(next));) yield batch;
    } finally {
      if (this.#setReaderAside === setAside) this.#setReaderAside = undefined;
      await this.#turn(() => batches.return(undefined));
      store.clear();
    }
  }

  /** Notes changes, for the account of what a failed run leaves behind. `what` follows a number of rows. */
  note(what: string, rows: number, permanent = false): void {
    const account = permanent ? this.#kept : this.#pending;
    account.set(what, (account.get(what) ?? 0) + rows);
  }

  commit(): Promise<void> {
    return this.use(async (database) => {
      await this.#beforeCommit();
      if (this.#inTransaction) await (this.#committing = database.commit());
      this.#inTransaction = false;
      for (const [what, rows] of this.#pending) this.note(what, rows, true);
      this.#pending.clear();
    });
  }

  /** Closing undoes the transaction, without waiting for a server to finish that. */
  async rollback(): Promise<void> {
    await this.#committing.catch(() => {});
    await this.database.close();
  }

  committed(): string | undefined {
    return listed(this.#kept);
  }

  pending(): string | undefined {
    return listed(this.#pending);
  }

  #turn<Result>(work: () => Promise<Result>): Promise<Result> {
    const result = this.#turns.then(work);
    this.#turns = result.catch(() => {});
    return result;
  }
}

/** The run's session on a connection. Each of several copies of a step has its own, except on SQLite. */
export function sessionOf(connection: string, { environment, name, preview }: PlanContext, run: StepRun) {
  const settings = resolveConnection(connection, environment);
  const own = run.copies > 1 ? [name, run.copy] : [];
  const place = dialectOf(connection, environment).locksWholeFile
    ? [settings.file]
    : [{ ...settings, password: undefined }, own];
  const open = async () => {
    const database = await openDatabase(connection, environment, { readOnly: preview });
    const session = new Session(database, preview, run.beforeCommit);
    run.signal.addEventListener("abort", () => void session.rollback().catch(() => {}), { once: true });
    return session;
  };
  return run.shared(`database ${JSON.stringify(place)}`, open, (session) => session.database.close());
}
