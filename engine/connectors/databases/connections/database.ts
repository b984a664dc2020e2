import type { Field, FieldType, Table } from "../../../../shared/fields.ts";
import type { Conventions } from "../../../../shared/flow.ts";
import { describeFailure } from "../../../../shared/run.ts";
import { toJson } from "../../../data/json.ts";
import { messageOf } from "../../../base/errors.ts";
import { isLost, LostError, RefusedError, UnknownCommitError } from "./database-error.ts";
import { valuesList } from "../drivers/standard.ts";
import type { ColumnType, Dialect, Driver, Parameter, Sql } from "../drivers/driver.ts";
import type { Rows } from "./results.ts";
import { collectRows, rowReader } from "./results.ts";
import { columnList, isPlain, literalOf, splitScript } from "../drivers/sql-text.ts";
import type { Load } from "../../formats/text/load-text.ts";
import type { RunScope } from "../../../sdk/environment/run-scope.ts";
import type { NamedLocks } from "../drivers/session-dialect.ts";
import { within } from "../../../base/system/wait.ts";

/** Text that is sent at once stays under the smallest packet limit that servers are set to. */
const MOST_CHARACTERS = 300_000;
const MOST_STATEMENTS = 1000;

/** Values count by their bytes, as they may be sent in hexadecimal. */
const bytesOf = ({ value }: Parameter) =>
  typeof value === "string" || value instanceof Uint8Array ? Buffer.byteLength(value) : 20;

const sizeOf = ({ text, parameters = [] }: Sql) => parameters.reduce((sum, each) => sum + bytesOf(each), text.length);

/** Cuts a list into parts that each suit one round trip. */
export function* inParts<Item>(items: Item[], size: (item: Item) => number, most = MOST_STATEMENTS): Generator<Item[]> {
  for (let start = 0, end = 0; start < items.length; start = end) {
    let total = size(items[end++]);
    while (end < items.length && end - start < most && (total += size(items[end])) <= MOST_CHARACTERS) end++;
    yield items.slice(start, end);
  }
}

export const lengthOfAll = (texts: string[]) => texts.reduce((sum, text) => sum + text.length + 1, 0);

const asList = (sql: string | Sql | Sql[]) => (typeof sql === "string" ? [{ text: sql }] : [sql].flat());

export function fieldOfColumn(name: string, { type, length, scale, content, bitCount }: ColumnType): Field {
  const field: Field = { name, type, ...(content && { content }), ...(bitCount && { bitCount }) };
  if (!length || (type !== "decimal" && type !== "text")) return field;
  return scale !== undefined && scale < 0
    ? { ...field, length: length - scale, scale: 0 }
    : { ...field, length, scale };
}

/** Of a column that may hold booleans or small integers, this many rows are looked at. */
const ROWS_TO_TELL_BOOLEANS = 1_000_000;

export interface QueryOptions {
  batchRows?: number;
  /** Each statement is known to give exactly one set of rows, whatever it looks like. */
  oneResultEach?: boolean;
}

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

export interface DatabaseOptions {
  /** Its file, with links resolved. */
  file?: string;
  /** The run that answers for its changes. */
  scope?: RunScope;
  /** What closes the connection when it is aborted. */
  signal?: AbortSignal;
  onClose?(): void;
}

const CLOSE_MILLISECONDS = 2000;

const changesNothing = ({ text }: Sql) => /^\s*(SELECT|SHOW|SET|PRAGMA|ALTER SESSION|BEGIN$)/i.test(text);
const isCommit = ({ text }: Sql) => /^\s*(COMMIT|END)\b/i.test(text);

/** A connection to any kind of database. It takes one call at a time, and commits each unless `begin` was called. */
export class Database {
  readonly name: string;
  readonly dialect: Dialect;
  readonly conventions: Conventions;
  readonly options: DatabaseOptions;
  guard: Guard | undefined;
  readonly #driver: Driver;
  readonly #insertsOnly = new Map<string, boolean>();
  #busy = 0;
  #queries = 0;
  #inTransaction = false;
  #readOnly = false;
  #lost: LostError | undefined;
  #committing: Promise<unknown> | undefined;
  #locks: NamedLocks | undefined;
  #closing: Promise<void> | undefined;
  #loads = true;
  #owed = "";

  constructor(name: string, dialect: Dialect, driver: Driver, conventions: Conventions, options: DatabaseOptions = {}) {
    this.name = name;
    this.dialect = dialect;
    this.conventions = conventions;
    this.#driver = driver;
    this.options = options;
  }

  get isClosed(): boolean {
    return this.#closing !== undefined;
  }

  get inTransaction(): boolean {
    return this.#inTransaction;
  }

  /** It has a transaction that may hold changes. */
  get isWriting(): boolean {
    return this.#inTransaction && !this.#readOnly;
  }

  /** It waits for an answer from the server. */
  get isBusy(): boolean {
    return this.#busy > 0;
  }

  /** A query has rows that are not read yet. */
  get isReading(): boolean {
    return this.#queries > 0;
  }

  get pooled(): boolean {
    return this.#driver.pooled ?? false;
  }

  /** Undefined where the database has none. */
  get locks(): NamedLocks | undefined {
    const connection = { value: (query: string) => this.value(query), pooled: this.pooled };
    return (this.#locks ??= this.dialect.sessions?.locks?.(connection));
  }

  /** The SQL for the name of something that is to be made, in its parts. */
  quoteNew(...parts: string[]): string {
    const { quote, newName } = this.dialect;
    return parts.map((part) => quote(newName?.(part) ?? part)).join(".");
  }

  /** The fields that a query would give. */
  async describe(sql: string | Sql): Promise<Field[]> {
    const [query] = asList(sql);
    const columns = await this.#call(() => this.#driver.describe(query));
    const fields: Field[] = [];
    for (const [index, { name, declared, origin }] of columns.entries()) {
      const own = this.dialect.typeOf(declared, this.conventions.zone);
      const inQuery = {
        table: `(${query.text}\n) described`,
        column: this.dialect.quote(name),
        parameters: query.parameters,
      };
      const type = await this.typeAsUsed(own, origin ? [origin, inQuery] : [inQuery]);
      fields.push(fieldOfColumn(name || `column_${index + 1}`, { ...own, type }));
    }
    return fields;
  }

  /**
   * MySQL's boolean is a small integer, and is read as one where it holds more than 0 and 1. The first of `places` that
   * can be read tells.
   */
  async typeAsUsed(
    { type, range }: ColumnType,
    places: { table: string; column: string; parameters?: Parameter[] }[],
  ): Promise<FieldType> {
    if (type !== "boolean" || !range || range[1] === 1n || this.conventions.databaseCasts === "loose") return type;
    for (const { table, column, parameters } of places) {
      const sample = this.dialect.firstRows(`SELECT ${column} AS flag FROM ${table}`, ROWS_TO_TELL_BOOLEANS);
      const text = this.dialect.firstRows(`SELECT flag FROM (${sample}) sampled WHERE flag NOT IN (0, 1)`, 1);
      const others = await this.queryAll({ text, parameters }, [{ name: "flag", type: "integer" }]).catch(
        () => undefined,
      );
      if (others) return others.length > 0 ? "integer" : type;
    }
    return type;
  }

  /** Streams the rows of one query, or of several in turn. To stop before their end closes the connection. */
  async *query(sql: string | Sql | Sql[], fields: Field[], options: QueryOptions = {}): AsyncGenerator<Rows> {
    const read = rowReader(fields, this.conventions, this.dialect.looseTimes);
    const types = fields.map(({ type }) => type);
    let first = 0;
    for (const part of this.#trips(asList(sql), options.oneResultEach)) {
      const results = this.#driver.query(part, types, options.batchRows ?? 8192)[Symbol.asyncIterator]();
      const next = () => this.#call(() => results.next());
      for (let result = await next(); !result.done; result = await next()) {
        const { columns, statements } = result.value;
        if (statements.length === 0) continue;
        if (part.length === 1) statements.fill(0);
        let abandoned = true;
        this.#queries++;
        try {
          yield read({ columns, statements: first > 0 ? statements.map((index) => index + first) : statements });
          abandoned = false;
        } finally {
          this.#queries--;
          if (abandoned) await this.#abandon(results);
        }
      }
      first += part.length;
    }
  }

  /** All the rows of queries that are known to give few. */
  queryAll(sql: string | Sql | Sql[], fields: Field[], options?: QueryOptions): Promise<Rows> {
    return collectRows(this.query(sql, fields, options), fields);
  }

  /** The first rows of a query, as JSON values. If it has more than `mostRows`, the connection is then closed. */
  async table(sql: string | Sql, mostRows = Infinity, given?: Field[]): Promise<Table> {
    const fields = given ?? (await this.describe(sql));
    const rows: Table["rows"] = [];
    for await (const { columns, length, failures } of this.query(sql, fields, { batchRows: 1000 })) {
      if (failures.length > 0) throw new Error(describeFailure(failures[0][1]));
      for (let row = 0; row < length; row++) {
        if (rows.length === mostRows) return { fields, rows };
        rows.push(columns.map((column, index) => toJson(column.get(row), fields[index])));
      }
    }
    return { fields, rows };
  }

  /** The rows of a query of `width` columns, as text. Null is empty text. */
  async texts(text: string, width: number, values: string[] = []): Promise<string[][]> {
    const fields = Array.from({ length: width }, (): Field => ({ name: "catalog", type: "text" }));
    const parameters = values.map((value) => ({ type: "text" as const, value }));
    const { rows } = await this.table({ text, parameters }, Infinity, fields);
    return rows.map((row) => row.map((value) => String(value ?? "")));
  }

  /** The one value of a query, as text. */
  async value(text: string, values?: string[]): Promise<string> {
    return (await this.texts(text, 1, values))[0]?.[0] ?? "";
  }

  /** Runs statements, many in a round trip, and gives the number of rows that each matched. */
  async execute(sql: string | Sql | Sql[]): Promise<number[]> {
    const counts: number[] = [];
    for (const part of this.#trips(asList(sql))) {
      const wasOpen = !this.#lost && !this.#closing;
      const given = await this.#call(() => this.#driver.execute(part)).catch((error: unknown) => {
        const commits = this.#inTransaction ? part.some(isCommit) : !part.every(changesNothing);
        throw wasOpen && commits && this.#isUnanswered(error) ? this.#unknown(error, "it was carried out") : error;
      });
      counts.push(...(part.length > 1 ? given : [given.reduce((sum, count) => sum + count, 0)]));
    }
    return counts;
  }

  /** Runs the statements of a script one after another. */
  async runScript(script: string): Promise<void> {
    for (const statement of splitScript(script, this.dialect.syntax)) await this.execute(statement);
  }

  /** Inserts rows whose values fit their columns. If it fails, some may be in the table. */
  async insert(load: Load): Promise<void> {
    const isLone = load.rows.length === 1 && this.dialect.loadStyle?.lenient;
    if (this.#loads && !isLone && !(await this.#needsInserts(load.table))) {
      const before = this.#takeOwed();
      this.#loads = await this.#call(() => this.#driver.load(load, before));
      if (this.#loads) return;
    }
    await this.#insertAsText("INSERT", load);
  }

  /** Whether rows that repeat a key of `catalog.uniqueKeys` are all refused indeed. If not, some are now in the table. */
  async confirmRefused(load: Load): Promise<boolean> {
    if (!this.dialect.loadStyle?.lenient) return true;
    if (!this.#loads) return (await this.#insertAsText("INSERT IGNORE", load)) === 0;
    const storedNone = (error: Error & { stored?: number }) =>
      error.stored === undefined ? Promise.reject(error) : error.stored === 0;
    return this.#call(() => this.#driver.load(load, "").then(() => false, storedNone));
  }

  /** Runs a statement that cannot be refused. Where it can, it waits to share the next load's or commit's round trip. */
  async executeSoon(text: string): Promise<void> {
    if (this.dialect.loadStyle) this.#owed += `${text};`;
    else await this.execute(text);
  }

  /** Begins a transaction, unless one is open. */
  async begin(): Promise<void> {
    if (!this.#inTransaction) await this.executeSoon(this.dialect.transactions.begin);
    this.#inTransaction = true;
  }

  /** Nothing can be changed from here on. */
  async beginReadOnly(): Promise<void> {
    await this.runScript(this.dialect.transactions.readOnly ?? "");
    this.#readOnly = this.#inTransaction = true;
  }

  /** Throws `UnknownCommitError` if the answer is lost and the server cannot say what happened. */
  async commit(): Promise<void> {
    if (!this.#inTransaction || this.#readOnly) return;
    const committing = this.#commit();
    this.#committing = committing.catch(() => {});
    await committing.finally(() => (this.#committing = undefined));
    this.#inTransaction = false;
  }

  /** Undoes a transaction behind a pooler, which then has its session back. */
  async rollback(): Promise<void> {
    if (this.#inTransaction) await this.execute(`${this.#takeOwed()}ROLLBACK`);
    this.#inTransaction = false;
  }

  /** The server's name and version. */
  async version(): Promise<string> {
    return String((await this.table(this.dialect.version)).rows[0][0]);
  }

  /** Ends a statement that is under way, and undoes whatever is not committed. A commit is waited for. */
  close(): Promise<void> {
    if (this.#committing) return this.#committing.then(() => this.#close(false));
    return this.#close(this.#busy > 0);
  }

  #close(busy: boolean): Promise<void> {
    const close = async () => {
      this.guard?.close();
      this.options.onClose?.();
      const abruptly = busy || this.#lost !== undefined;
      const closed = this.#driver.close(abruptly).then(() => true);
      // A silent server does not answer a goodbye either.
      const inTime = await within(CLOSE_MILLISECONDS, closed);
      if (!inTime && !abruptly) this.#driver.close(true).catch(() => {});
    };
    return (this.#closing ??= close());
  }

  async #commit(): Promise<void> {
    const { transactions, sessions, locksWholeFile, version } = this.dialect;
    const text = this.#takeOwed() + (transactions.commit ?? "COMMIT");
    // A connection that is lost already fails here, while it is certain that nothing is committed.
    const id = sessions?.commits ? await this.value(sessions.commits.id) : undefined;
    if (id === undefined && !locksWholeFile) await this.execute(version);
    try {
      await this.#call(() => this.#driver.execute([{ text }]));
    } catch (error) {
      if (!(error instanceof LostError) || id === "") throw error;
      const committed = id === undefined ? undefined : await this.guard?.wasCommitted(id);
      if (committed === undefined) throw this.#unknown(error, "the changes were committed");
      if (!committed) throw new LostError(`${error.message}. The server has undone the changes`, { cause: error });
      this.options.scope?.log.warn(`${error.message}. The server confirms that it had committed`);
    }
  }

  /** A time limit that closes the connection leaves a statement as unanswered as a broken network does. */
  #isUnanswered(error: unknown): boolean {
    return error instanceof LostError || (this.options.signal?.reason as Error | undefined)?.name === "TimeoutError";
  }

  #unknown(cause: unknown, what: string): UnknownCommitError {
    const { scope } = this.options;
    if (scope) scope.unknownCommit ??= `the changes to "${this.name}"`;
    const advice = "Look in the database before running this again";
    return new UnknownCommitError(`${messageOf(cause)}. It is unknown whether ${what}. ${advice}`, { cause });
  }

  async #needsInserts(table: string): Promise<boolean> {
    const text = this.dialect.catalog.needsInserts;
    if (text && !this.#insertsOnly.has(table)) {
      const query: Sql = { text, parameters: [{ type: "text", value: table }] };
      this.#insertsOnly.set(table, (await this.queryAll(query, [{ name: "found", type: "integer" }])).length > 0);
    }
    return this.#insertsOnly.get(table) ?? false;
  }

  /** Gives the number of rows that went in. */
  async #insertAsText(verb: string, { table, targets, columns, rows }: Load): Promise<number> {
    const literals = Array.from(rows, (row) =>
      columns.map((column) => literalOf(this.dialect, { type: column.type, value: column.get(row) })),
    );
    let count = 0;
    for (const part of inParts(literals, lengthOfAll)) {
      count += (await this.execute(`${verb} INTO ${table} (${columnList(targets)}) VALUES ${valuesList(part)}`))[0];
    }
    return count;
  }

  #takeOwed(): string {
    const owed = this.#owed;
    this.#owed = "";
    return owed;
  }

  async #abandon(results: AsyncIterator<unknown>): Promise<void> {
    if (this.#closing) return;
    await this.#call(async () => results.return?.());
    if (!this.#driver.stopsQueries) await this.#close(true);
  }

  #trips(statements: Sql[], oneResultEach = false): Iterable<Sql[]> {
    const together = () =>
      [...new Set(statements.map(({ text }) => text))].every((text) => isPlain(text, this.dialect.syntax));
    return inParts(statements, sizeOf, statements.length > 1 && (oneResultEach || together()) ? MOST_STATEMENTS : 1);
  }

  async #call<Result>(work: () => Promise<Result>): Promise<Result> {
    if (this.#closing) throw new Error(`The connection "${this.name}" is closed`);
    if (this.#lost) throw this.#lost;
    const guarded = <Answer>(call: Promise<Answer>) => this.guard?.during(call) ?? call;
    this.#busy++;
    try {
      if (this.#owed) await guarded(this.#driver.execute([{ text: this.#takeOwed() }]));
      return await guarded(work());
    } catch (error) {
      const refusal = error instanceof Error ? this.dialect.refusal(error) : undefined;
      if (refusal) throw new RefusedError(refusal, messageOf(error));
      if (error instanceof LostError) throw (this.#lost = error);
      if (!isLost(error)) throw error;
      this.#lost = new LostError(`The connection "${this.name}" was lost: ${messageOf(error)}`, { cause: error });
      throw this.#lost;
    } finally {
      this.#busy--;
    }
  }
}
