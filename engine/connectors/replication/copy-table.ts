import { hash } from "node:crypto";
import type { Field } from "../../../shared/fields.ts";
import type { Failure } from "../../../shared/run.ts";
import { Batch, rowRange } from "../../data/batch.ts";
import type { Column } from "../../data/column.ts";
import { asNumbers, constantColumn } from "../../data/column.ts";
import { NumberColumn } from "../../data/number-column.ts";
import type { Reject } from "../../data/value.ts";
import type { TableColumn, TableDescription } from "../databases/connections/catalog.ts";
import { columnNamed, demandTable } from "../databases/connections/catalog.ts";
import type { Database } from "../databases/connections/database.ts";
import { databaseRules } from "../databases/connections/results.ts";
import { sameKeys } from "../databases/drivers/replication-dialect.ts";
import { columnList } from "../databases/drivers/sql-text.ts";
import type { Session } from "../databases/sessions/session.ts";
import type { Binding } from "../databases/values/mapping.ts";
import { bind } from "../databases/values/mapping.ts";
import { comparable, digestsOf, MARKED } from "./known-rows.ts";
import type { Range, TablePlan } from "./piece.ts";
import { BATCH_ROWS, rangeCondition } from "./piece.ts";

export const batchOf = (columns: Column[]) => Batch.of(columns, new Float64Array(columns[0].length));

const speltFor = (targets: TableColumn[], columns: Column[]) =>
  columns.map((column, at) => comparable(column, targets[at].content));

/** The remainders of keys are added up, so that a row that came does not hide one that went. */
const MODULUS = 1_000_003;

export interface Tally {
  rows: number;
  keys: string;
}

/** Counts rows. `key` is given if it is a whole number. */
export async function tally(database: Database, table: string, where: string, key?: string): Promise<Tally> {
  const sum = key ? `COALESCE(SUM(${key} % ${MODULUS}), 0)` : "0";
  const [[rows, keys]] = await database.texts(`SELECT COUNT(*), ${sum} FROM ${table} WHERE ${where}`, 2);
  return { rows: Number(rows), keys };
}

/** Reads and writes one copy, in the transaction of a session. */
export class CopyTable {
  readonly #session: Session;
  readonly #plan: TablePlan;
  readonly #table: TableDescription;
  readonly #binding: Binding;
  readonly #keyBinding: Binding;
  readonly #referenceBinding: Binding;
  readonly #mark: TableColumn | undefined;

  private constructor(session: Session, plan: TablePlan, table: TableDescription) {
    const { dialect, conventions } = session.database;
    // Empty text stays empty text, even in a job that was imported.
    const rules = { dialect, conventions: databaseRules(conventions) };
    const bound = (columns: TablePlan["columns"]) =>
      bind(
        columns.map(({ field }, index) => ({ index, field, column: field.name })),
        table,
        rules,
        false,
      );
    this.#session = session;
    this.#plan = plan;
    this.#table = table;
    this.#binding = bound(plan.columns);
    this.#keyBinding = bound(plan.key.map((at) => plan.columns[at]));
    this.#referenceBinding = bound(plan.references?.columns.map((at) => plan.columns[at]) ?? []);
    this.#mark = plan.mark && columnNamed(table, plan.mark.column);
  }

  static async open(session: Session, plan: TablePlan): Promise<CopyTable> {
    return new CopyTable(session, plan, await session.use((database) => demandTable(database, plan.target)));
  }

  /** The source's rows, or with `keysOnly` their keys, as the copy holds them. */
  fit(batch: Batch, reject: Reject = () => {}, keysOnly = false): Column[] {
    return this.#bindingOf(keysOnly).fit(batch, reject);
  }

  /** What rows are matched by: the columns of their keys, and then their digests. A row with no key has its digest for one. */
  identify(columns: Column[], keysOnly = false): Column[] {
    const { targets } = this.#bindingOf(keysOnly);
    const spelt = speltFor(targets, columns);
    if (keysOnly) return [...spelt, constantColumn("integer", 0, columns[0].length)];
    const digests = digestsOf(spelt);
    const { key } = this.#plan;
    return [...(key.length > 0 ? key.map((at) => spelt[at]) : [digests]), digests];
  }

  /** Counts the rows of a range that are not marked as deleted. */
  count(range: Range, addsKeys = false): Promise<Tally> {
    const key = addsKeys ? this.#keyBinding.targets[0].quoted : undefined;
    return this.#session.use((database) => tally(database, this.#table.quoted, this.#within(range, true), key));
  }

  /** An aggregate of the plan's `references`, over the rows of a range that are not marked as deleted. */
  aggregateReferences(range: Range, aggregate: (columns: string[]) => string): Promise<string> {
    const value = aggregate(this.#referenceBinding.targets.map(({ quoted }) => quoted));
    const query = `SELECT ${value} FROM ${this.#table.quoted} WHERE ${this.#within(range, true)}`;
    return this.#session.use((database) => database.value(query));
  }

  /** Gives those columns themselves, spelt as `fitReferences` spells the source's. */
  readReferences(range: Range, take: (columns: Column[]) => void): Promise<void> {
    const { targets, fields } = this.#referenceBinding;
    const query = `SELECT ${columnList(targets)} FROM ${this.#table.quoted} WHERE ${this.#within(range, true)}`;
    return this.#session.use(async (database) => {
      for await (const { columns } of database.query(query, fields, { batchRows: BATCH_ROWS }))
        take(speltFor(targets, columns));
    });
  }

  fitReferences(batch: Batch): Column[] {
    const { targets, fit } = this.#referenceBinding;
    return speltFor(
      targets,
      fit(batch, () => {}),
    );
  }

  /** Gives what `identify` makes of the rows of a range. */
  read(range: Range, keysOnly: boolean, take: (batch: Batch) => void): Promise<void> {
    const from = `${this.#table.quoted} t WHERE ${this.#within(range, keysOnly)}`;
    return this.#session.use((database) => this.#read(database, from, keysOnly, take));
  }

  /** The same for the rows that have the keys of these fitted rows. */
  readMatching(columns: Column[], take: (batch: Batch) => void): Promise<void> {
    const { targets } = this.#keyBinding;
    return this.#session.change(async (database) => {
      const stage = await this.#stage(database, targets, this.keysOf(columns));
      const from = `${stage} s CROSS JOIN ${this.#table.quoted} t WHERE ${sameKeys(this.#keyNames)}`;
      await this.#read(database, from, false, take);
    });
  }

  keysOf(columns: Column[]): Column[] {
    return this.#plan.key.map((at) => columns[at]);
  }

  /** Gives the rows that the database refused, each with its reason. */
  insert(columns: Column[], rows = rowRange(0, columns[0].length)) {
    const { targets } = this.#binding;
    const load = { table: this.#table.quoted, targets, columns };
    const numbered = columns[targets.findIndex(({ generated }) => generated)];
    const hasZero = numbered instanceof NumberColumn && numbered.values.includes(0);
    // MariaDB's loader may give the next number to a row whose own is 0, in any mode. A lone row goes by INSERT.
    const isZero = (row: number) => hasZero && numbered.values[row] === 0;
    return this.#sifting(rows, async (database, some) => {
      const parts = hasZero ? [some.filter(isZero), some.filter((row) => !isZero(row))] : [some];
      for (const part of parts) if (part.length > 0) await database.insert({ ...load, rows: part });
    });
  }

  /** Like `insert`, for rows whose keys are there. They lose any mark. */
  update(columns: Column[]) {
    const { targets } = this.#binding;
    const set = targets.flatMap(({ quoted }): [string, string][] =>
      this.#keyNames.includes(quoted) ? [] : [[quoted, `s.${quoted}`]],
    );
    if (this.#mark) set.push([this.#mark.quoted, "NULL"]);
    return this.#sifting(rowRange(0, columns[0].length), async (database, rows) => {
      const stage = await this.#stage(database, targets, columns, rows);
      const [count] = await database.execute(
        this.#staging.update(this.#table.quoted, stage, set, sameKeys(this.#keyNames)),
      );
      await database.demandTaken(this.#table.quoted, count >= rows.length);
    });
  }

  remove(keys: Column[]): Promise<void> {
    return this.#byKeys(keys, (stage) => this.#staging.remove(this.#table.quoted, stage, this.#keyNames));
  }

  markDeleted(keys: Column[]): Promise<void> {
    const time = this.#session.database.dialect.literal(this.#plan.mark!.time, "instant");
    const set: [string, string][] = [[this.#mark!.quoted, time]];
    return this.#byKeys(keys, (stage) =>
      this.#staging.update(this.#table.quoted, stage, set, sameKeys(this.#keyNames)),
    );
  }

  async removeAll(): Promise<void> {
    await this.#session.change((database) => database.execute(`DELETE FROM ${this.#table.quoted}`));
  }

  get #staging() {
    return this.#session.database.dialect.replication!.staging;
  }

  get #keyNames(): string[] {
    return this.#keyBinding.targets.map(({ quoted }) => quoted);
  }

  #bindingOf(keysOnly: boolean): Binding {
    return keysOnly ? this.#keyBinding : this.#binding;
  }

  #within(range: Range, onlyUnmarked: boolean): string {
    const condition = rangeCondition(range, this.#keyNames[0]);
    return onlyUnmarked && this.#mark ? `${condition} AND ${this.#mark.quoted} IS NULL` : condition;
  }

  async #read(database: Database, from: string, keysOnly: boolean, take: (batch: Batch) => void): Promise<void> {
    const { targets, fields } = this.#bindingOf(keysOnly);
    const batchRows = keysOnly ? BATCH_ROWS : this.#plan.batchRows;
    const marks = this.#mark && !keysOnly ? [this.#mark] : [];
    const list = [...targets, ...marks].map(({ quoted }) => `t.${quoted}`).join(", ");
    const all: Field[] = [...fields, ...marks.map(({ name, type }) => ({ name, type }))];
    for await (const { columns, length } of database.query(`SELECT ${list} FROM ${from}`, all, { batchRows })) {
      const identified = this.identify(columns.slice(0, fields.length), keysOnly);
      const digests = asNumbers(identified.at(-1)!).values;
      for (let row = 0; marks.length > 0 && row < length; row++)
        if (!columns[fields.length].isNull(row)) digests[row] = MARKED;
      take(batchOf(identified));
    }
  }

  /** Puts rows into a temporary table, and gives its name. */
  async #stage(database: Database, targets: TableColumn[], columns: Column[], rows = rowRange(0, columns[0].length)) {
    const query = `SELECT ${columnList(targets)} FROM ${this.#table.quoted} WHERE 1 = 0`;
    const table = `samovar_${hash("sha256", query).slice(0, 16)}`;
    for (const statement of this.#staging.renew(table, query)) await database.execute(statement);
    await database.insert({ table, targets, columns, rows });
    return table;
  }

  async #byKeys(keys: Column[], statement: (stage: string) => string): Promise<void> {
    await this.#session.change(async (database) =>
      database.execute(statement(await this.#stage(database, this.#keyBinding.targets, keys))),
    );
  }

  /** Works on all the rows at once, and narrows a refusal down to the rows that cause it. */
  async #sifting(rows: Int32Array, work: (database: Database, rows: Int32Array) => Promise<void>) {
    const refused = new Map<number, Failure>();
    for (let start = 0, size = rows.length; start < rows.length;) {
      const some = rows.subarray(start, start + size);
      const outcome = await this.#session.change((database) => this.#session.attempt(() => work(database, some)));
      if ("failure" in outcome && some.length > 1) {
        size = Math.ceil(some.length / 2);
        continue;
      }
      if ("failure" in outcome) refused.set(some[0], outcome.failure);
      else size *= 2;
      start += some.length;
    }
    return refused;
  }
}
