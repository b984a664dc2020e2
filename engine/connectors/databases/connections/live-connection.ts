import { messageOf, withoutStop } from "../../../base/errors.ts";
import { isLost, LostError, RefusedError, UnknownCommitError } from "./database-error.ts";
import type { Dialect } from "../drivers/dialect.ts";
import type { Driver, Sql } from "../drivers/driver.ts";
import { splitScript } from "../drivers/sql-text.ts";
import type { RunScope } from "../../../sdk/environment/run-scope.ts";
import type { NamedLocks } from "../drivers/session-dialect.ts";
import { isCovered } from "../../../sdk/environment/commits.ts";
import { within } from "../../../base/system/wait.ts";
import type { Change, Commits } from "../../../sdk/environment/commits.ts";

/** Looks after a connection from outside it. */
export interface Guard {
  /** Called once, before any other statement. */
  identify(): Promise<void>;
  /** Settles as the call does, or fails once it is certain that no answer will come. */
  during<Result>(call: Promise<Result>): Promise<Result>;
  /** Asks the server whether a transaction was committed. Undefined if that cannot be found out. */
  wasCommitted(id: string): Promise<boolean | undefined>;
  close(): void;
}

export interface ConnectionOptions {
  /** Its file, with links resolved. */
  file?: string;
  /** What closes the connection when it is aborted. */
  signal?: AbortSignal;
  onClose?(): void;
}

/**
 * How a user's statement bears on commits. `commits-first` is for one that commits the transaction even if it then
 * fails, and `ends-transactions` for one after which every statement commits. A `permanent` one commits only itself.
 */
export type OwnCommit =
  | "begins"
  | "commits"
  | "rolls-back"
  | "commits-first"
  | "ends-transactions"
  | "may-commit"
  | "permanent";

const CLOSE_MILLISECONDS = 2000;

const isCommit = ({ text }: Sql) => /^\s*(COMMIT|END)\b/i.test(text);

/** A driver's connection, with its transaction, its loss and its end. `Database` adds queries and loads. */
export abstract class LiveConnection {
  readonly name: string;
  readonly dialect: Dialect;
  readonly options: ConnectionOptions;
  guard: Guard | undefined;
  /** The run that answers for its changes. */
  scope: RunScope | undefined;
  /** Where its commits are noted. */
  commits: Commits | undefined;
  /** What users' statements have committed by themselves, in words. */
  readonly keptByStatements = new Set<string>();
  protected readonly driver: Driver;
  /** What the open transaction holds. */
  readonly #changes = new Set<Change>();
  /** What has gone in outside a transaction. A step may do so for each row, and it is noted once. */
  readonly #made = new WeakSet<Change>();
  /** What a statement may have committed. It is noted once, too. */
  readonly #perhapsMade = new WeakSet<Change>();
  /** Whether a transaction is open, once a user's statement has begun or ended one. */
  #openedByUser: boolean | undefined;
  #busy = 0;
  #inTransaction = false;
  #readOnly = false;
  #lost: LostError | undefined;
  #committing: Promise<unknown> | undefined;
  #locks: NamedLocks | undefined;
  #closing: Promise<void> | undefined;
  #owed = "";

  constructor(name: string, dialect: Dialect, driver: Driver, options: ConnectionOptions = {}) {
    this.name = name;
    this.dialect = dialect;
    this.driver = driver;
    this.options = options;
  }

  get isClosed(): boolean {
    return this.#closing !== undefined;
  }

  get inTransaction(): boolean {
    return this.#inTransaction;
  }

  /** A change that is made now waits for a commit. */
  get holdsChanges(): boolean {
    return this.#openedByUser ?? this.#inTransaction;
  }

  /** Its transaction has changes that are known not to be committed. */
  get hasUncommitted(): boolean {
    return [...this.#changes].some((change) => !this.#perhapsMade.has(change));
  }

  /** It has a transaction that may hold changes. */
  get isWriting(): boolean {
    return this.#inTransaction && !this.#readOnly;
  }

  /** It waits for an answer from the server. */
  get isBusy(): boolean {
    return this.#busy > 0;
  }

  get pooled(): boolean {
    return this.driver.pooled ?? false;
  }

  /** Undefined where the database has none. */
  get locks(): NamedLocks | undefined {
    const connection = { value: (query: string) => this.value(query), pooled: this.pooled };
    return (this.#locks ??= this.dialect.sessions?.locks?.(connection));
  }

  /** The one value of a query, as text. */
  abstract value(text: string): Promise<string>;

  /** Runs a statement that cannot be refused. Where it can, it waits to share the next load's or commit's round trip. */
  async executeSoon(text: string): Promise<void> {
    if (this.dialect.loadStyle) this.#owed += `${text};`;
    else await this.send([{ text }]);
  }

  /** Runs a statement that only sets up the session, so that a lost answer leaves nothing in doubt. */
  async configure(text: string): Promise<void> {
    await this.call(() => this.driver.execute([{ text }]));
  }

  /** Begins a transaction, unless one is open. */
  async begin(): Promise<void> {
    if (this.#inTransaction) return;
    const text = this.dialect.transactions.begin;
    if (this.dialect.loadStyle) await this.executeSoon(text);
    else await this.configure(text);
    this.#inTransaction = true;
    this.#openedByUser = undefined;
  }

  /** Nothing can be changed from here on. */
  async beginReadOnly(): Promise<void> {
    const { transactions, syntax } = this.dialect;
    for (const text of splitScript(transactions.readOnly ?? "", syntax)) await this.configure(text);
    this.#readOnly = this.#inTransaction = true;
  }

  /** Runs work that makes these changes. Outside a transaction, or if they are `permanent`, that commits them. */
  async changing<Result>(changes: Change[], work: () => Promise<Result>, permanent = false): Promise<Result> {
    if (this.holdsChanges && !permanent) {
      for (const change of changes) this.#changes.add(change);
      return work();
    }
    const unnoted = changes.filter((change) => !this.#made.has(change));
    if (!this.commits || unnoted.length === 0 || this.#lost || this.#closing) return work();
    const result = await this.commits.attempt(
      unnoted,
      work,
      (error) => permanent || this.isClosed || error instanceof LostError,
    );
    for (const change of unnoted) this.#made.add(change);
    return result;
  }

  /** Like `changing`, for a user's statement. */
  async changingBy<Result>(
    how: OwnCommit | undefined,
    changes: Change[],
    work: () => Promise<Result>,
  ): Promise<Result> {
    if (this.#readOnly || this.#lost || this.#closing) return work();
    const { implicitCommit } = this.dialect.transactions;
    const pending = [...this.#changes];
    const change = async () => {
      const result = await this.changing(changes, work);
      if (!this.holdsChanges) for (const { what } of changes) this.keptByStatements.add(what);
      return result;
    };
    if (how === undefined || (how === "begins" && !implicitCommit)) {
      const result = await change();
      if (how) this.#openedByUser = true;
      return result;
    }
    if (how === "permanent") return this.#keeping(changes, work);
    if (how === "may-commit") {
      if (this.holdsChanges) for (const each of changes) this.#changes.add(each);
      return this.#keeping([...new Set([...pending, ...changes])], work, { isCertain: false });
    }
    // Where statements commit implicitly, the next transaction begins by itself.
    const staysOpen = implicitCommit !== undefined && this.#inTransaction && this.holdsChanges;
    this.#changes.clear();
    this.#openedByUser = false;
    try {
      if (how === "rolls-back") return await work();
      return await this.#keeping(pending, change, { despiteFailure: how !== "commits" });
    } finally {
      this.#openedByUser = how === "begins" || (staysOpen && how !== "ends-transactions");
    }
  }

  /** Runs a statement that commits these changes, by default even if it fails. */
  async #keeping<Result>(
    changes: Change[],
    work: () => Promise<Result>,
    { isCertain = true, despiteFailure = true } = {},
  ): Promise<Result> {
    const noted = isCertain ? this.#made : this.#perhapsMade;
    const unnoted = changes.filter((change) => !noted.has(change));
    const named = unnoted.map((change) => (isCertain ? change : { ...change, what: `perhaps ${change.what}` }));
    const isUnanswered = (error: unknown) =>
      this.isClosed || error instanceof LostError || error instanceof UnknownCommitError;
    const settle = () =>
      work().then(
        (result) => ({ result }),
        (error: unknown) => {
          if (error instanceof LostError && this.scope && changes.length > 0)
            throw this.#unknown(error, "a statement that commits by itself", "it was carried out");
          if (isUnanswered(error) || !despiteFailure) throw error;
          return { error };
        },
      );
    const outcome = await (this.commits?.attempt(named, settle, isUnanswered) ?? settle());
    for (const change of unnoted) noted.add(change);
    for (const { what } of named) this.keptByStatements.add(what);
    if ("error" in outcome) throw outcome.error;
    return outcome.result;
  }

  /** Throws `UnknownCommitError` if the answer is lost and the server cannot say what happened. */
  async commit(): Promise<void> {
    if (!this.#inTransaction || this.#readOnly) return;
    const changes = [...this.#changes];
    const committing =
      this.commits?.attempt(
        changes,
        () => this.#commit(),
        (error) => error instanceof UnknownCommitError,
      ) ?? this.#commit();
    this.#committing = committing.catch(() => {});
    await committing.finally(() => (this.#committing = undefined));
    this.#inTransaction = false;
    this.#openedByUser = undefined;
    this.#changes.clear();
  }

  /** Undoes a transaction behind a pooler, which then has its session back. */
  async rollback(): Promise<void> {
    if (this.#inTransaction) await this.send([{ text: `${this.takeOwed()}ROLLBACK` }]);
    this.#changes.clear();
    this.#openedByUser = undefined;
    this.#inTransaction = false;
  }

  /** Ends a statement that is under way, and undoes whatever is not committed. A commit is waited for. */
  close(): Promise<void> {
    if (this.#committing) return this.#committing.then(() => this.#close(false));
    return this.#close(this.#busy > 0);
  }

  /** Runs the statements of one round trip. Outside a transaction, any of them may commit: a SELECT can call a function. */
  protected async send(statements: Sql[]): Promise<number[]> {
    const wasOpen = !this.#lost && !this.#closing;
    try {
      return await this.call(() => this.driver.execute(statements));
    } catch (error) {
      const commits = !this.#inTransaction || !this.holdsChanges || statements.some(isCommit);
      if (!this.scope || !wasOpen || !commits || !this.#isUnanswered(error)) throw error;
      throw this.#unknown(error, "a statement that commits by itself", "it was carried out");
    }
  }

  /** Leaves a query before its end. */
  protected async abandon(results: AsyncIterator<unknown>): Promise<void> {
    if (this.#closing) return;
    await this.call(async () => results.return?.());
    if (!this.driver.stopsQueries) await this.#close(true);
  }

  protected takeOwed(): string {
    const owed = this.#owed;
    this.#owed = "";
    return owed;
  }

  protected async call<Result>(work: () => Promise<Result>): Promise<Result> {
    if (this.#closing) throw new Error(`The connection "${this.name}" is closed`);
    if (this.#lost) throw this.#lost;
    const guarded = <Answer>(call: Promise<Answer>) => this.guard?.during(call) ?? call;
    this.#busy++;
    try {
      if (this.#owed) await guarded(this.driver.execute([{ text: this.takeOwed() }]));
      return await guarded(work());
    } catch (error) {
      const refusal = error instanceof Error ? this.dialect.refusal(error) : undefined;
      if (refusal) throw new RefusedError(refusal, this.dialect.explainRefusal?.(messageOf(error)) ?? messageOf(error));
      if (error instanceof LostError) throw (this.#lost = error);
      if (!isLost(error)) throw error;
      this.#lost = new LostError(`The connection "${this.name}" was lost: ${messageOf(error)}`, { cause: error });
      throw this.#lost;
    } finally {
      this.#busy--;
    }
  }

  #close(busy: boolean): Promise<void> {
    const close = async () => {
      this.guard?.close();
      this.options.onClose?.();
      const abruptly = busy || this.#lost !== undefined;
      const closed = this.driver.close(abruptly).then(() => true);
      // A silent server does not answer a goodbye either.
      const inTime = await within(CLOSE_MILLISECONDS, closed);
      if (!inTime && !abruptly) this.driver.close(true).catch(() => {});
    };
    return (this.#closing ??= close());
  }

  async #commit(): Promise<void> {
    const { transactions, sessions, locksWholeFile, version } = this.dialect;
    const text = this.takeOwed() + (transactions.commit ?? "COMMIT");
    // A connection that is lost already fails here, while it is certain that nothing is committed.
    const id = sessions?.commits ? await this.value(sessions.commits.id) : undefined;
    if (id === undefined && !locksWholeFile) await this.send([{ text: version }]);
    try {
      await this.call(() => this.driver.execute([{ text }]));
    } catch (error) {
      if (!(error instanceof LostError) || id === "") throw error;
      const committed = id === undefined ? undefined : await this.guard?.wasCommitted(id);
      if (committed === undefined) throw this.#unknown(error, "a transaction", "the changes were committed");
      if (!committed) throw new LostError(`${withoutStop(error)}. The server has undone the changes`, { cause: error });
      this.scope?.log.warn(`${withoutStop(error)}. The server confirms that it had committed`);
    }
  }

  /** A time limit that closes the connection leaves a statement as unanswered as a broken network does. */
  #isUnanswered(error: unknown): boolean {
    return error instanceof LostError || (this.options.signal?.reason as Error | undefined)?.name === "TimeoutError";
  }

  #unknown(cause: unknown, changes: string, what: string): UnknownCommitError {
    if (this.scope) this.scope.unknownCommit ??= `${changes} in "${this.name}"`;
    const isRecorded = isCovered(this.commits?.cover ?? {});
    const advice = isRecorded
      ? "The next run finds that out by itself"
      : "Look in the database before running this again";
    return new UnknownCommitError(`${withoutStop(cause)}. It is unknown whether ${what}. ${advice}`, { cause });
  }
}
