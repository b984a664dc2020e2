import { hash } from "node:crypto";
import type { Field, JsonValue } from "../../../../shared/fields.ts";
import { findField } from "../../../../shared/fields.ts";
import type { Failure } from "../../../../shared/run.ts";
import { counted } from "../../../../shared/run-words.ts";
import { SettingError } from "../../../base/errors.ts";
import { Batch, originRange } from "../../../data/batch.ts";
import { fromJson, toJson } from "../../../data/json.ts";
import type { Progress, SourceStart } from "../../../sdk/markers.ts";
import { CannotResume, Marker, rowsToMarker } from "../../../sdk/markers.ts";
import { setting } from "../../../sdk/settings.ts";
import type { PlanContext, StepRun } from "../../../sdk/step.ts";
import type { Database } from "../connections/database.ts";
import type { Parameter, Sql } from "../drivers/driver.ts";
import { literalOf } from "../drivers/sql-text.ts";
import { askDatabase } from "./queries.ts";
import { keysOfTable, shapeOf } from "./query-shape.ts";

export const keySetting = setting
  .list("Key to resume by", setting.text("Column").min(1), {
    advanced: true,
    description: "In a resumable flow, rows are read in the order of these columns. By default, the table's own key.",
  })
  .default([]);

type KeyPosition = {
  /** The key of the last row. Missing if there was none. */
  last?: JsonValue[];
  /** Tells whether a query that is kept in a file has been edited. */
  query: string;
};

/** The columns of a key of the query's one table, if the query gives them. One that cannot be null is preferred. */
async function findKey(database: Database, text: string, fields: Field[]): Promise<string[]> {
  const { onlyTable, isOrdered } = shapeOf(text, database.dialect, fields);
  const { unique, indexes, hasNoNulls } = await keysOfTable(database, isOrdered ? undefined : onlyTable, fields);
  return [...unique, ...indexes].find(hasNoNulls) ?? unique[0] ?? [];
}

/** The positions of the key's fields. There are none if the flow is not resumable, or no key is known. */
export async function planKey(
  { connection, key }: { connection: string; key: string[] },
  { text, fields }: { text: string; fields: Field[] },
  context: PlanContext,
): Promise<number[]> {
  const { resumable } = context.environment.data.flow;
  if (key.length > 0 && !resumable) context.warn("The key is used only in a flow that is resumable", "key");
  const names =
    key.length > 0 || !resumable
      ? key
      : await askDatabase(connection, context, "sql", (database) => findKey(database, text, fields));
  return names.map((name, at) => {
    const index = findField(fields, name);
    if (index < 0) throw new SettingError(["key", at], `The query has no column "${name}"`);
    return index;
  });
}

/**
 * A query that is read in the order of a key, so that a later run can go on after any key. A marker never comes between
 * two rows with the same key, so the key need not be unique.
 */
export class KeyedRead {
  readonly #query: Sql;
  readonly #fields: Field[];
  readonly #key: number[];
  readonly #start: SourceStart<KeyPosition>;
  readonly #database: Database;
  readonly #version: string;
  /** By origin. */
  readonly #failures = new Map<number, Failure[]>();
  #rows: number;
  #last: JsonValue[] | undefined;

  constructor(query: Sql, fields: Field[], key: number[], start: SourceStart, database: Database) {
    this.#query = query;
    this.#fields = fields;
    this.#key = key;
    this.#start = start as SourceStart<KeyPosition>;
    this.#database = database;
    this.#version = hash("sha1", JSON.stringify([query.text, key.map((index) => fields[index].name)]));
    this.#rows = start.from?.rows ?? 0;
    this.#last = this.#start.from?.position.last;
  }

  /** Throws if the rows that are committed are no longer those that come first. */
  async check(): Promise<void> {
    const { from, until, anyway } = this.#start;
    if (from?.isLast) return;
    // Some databases sort nulls last, where no run has met them yet, and no comparison would find them.
    for (const [at, name] of from ? this.#names.entries() : []) {
      const query = this.#database.dialect.firstRows(`${this.#select("1 AS found").text} WHERE ${name} IS NULL`, 1);
      const { length } = await this.#database.queryAll(query, [{ name: "found", type: "integer" }]);
      if (length > 0) throw noKey(this.#fields[this.#key[at]].name);
    }
    for (const { rows, position } of [from ?? [], until ?? []].flat()) {
      if (anyway) return;
      if (position.query !== this.#version) throw new CannotResume("its query or key has changed");
      if (!position.last) continue;
      const query = this.#select("COUNT(*)", undefined, position.last);
      const { columns } = await this.#database.queryAll(query, [{ name: "counted", type: "integer" }]);
      const now = Number(columns[0].get(0));
      if (now === rows) continue;
      const place = `up to the key ${position.last.join(", ")}`;
      throw new CannotResume(`its query gave ${counted(rows, "row")} ${place}, and now gives ${counted(now, "row")}`);
    }
  }

  /** `through` is given the batches of each query, for a session that may have to store them. */
  async *read(
    run: StepRun,
    { name, batchRows }: PlanContext,
    through: (batches: AsyncGenerator<Batch>) => AsyncIterable<Batch>,
  ): AsyncGenerator<Batch | Marker> {
    const { from, until } = this.#start;
    // A trace reads in the query's own order, so it must not take these numbers for its own.
    const base = run.source({ label: `${name} (by key)` });
    const batchesOf = (query: Sql) => through(this.#batches(query, base + this.#rows + 1, batchRows));
    if (until) {
      for await (const batch of until.position.last ? batchesOf(this.#ordered(until.position.last)) : [])
        yield this.#given(batch, run);
      this.#rows = until.rows;
      this.#last = until.position.last;
      yield this.#marker(until.isLast);
    }
    if ((until ?? from)?.isLast) return;
    let due = this.#rows + rowsToMarker(this.#start, this.#rows);
    for await (const batch of batchesOf(this.#ordered())) {
      this.#refuseNulls(batch);
      for (let start = 0; start < batch.length;) {
        const end = this.#nextKeyFrom(batch, start + Math.max(0, due - this.#rows));
        if (end > start) {
          yield this.#given(batch.slice(start, end), run);
          this.#rows += end - start;
          this.#last = this.#keyAt(batch, end - 1);
        }
        start = end;
        if (end === batch.length) break;
        yield this.#marker();
        due = this.#rows + this.#start.commitRows;
      }
    }
    yield this.#marker(true);
  }

  async *#batches(query: Sql, origin: number, batchRows: number): AsyncGenerator<Batch> {
    for await (const { columns, length, failures } of this.#database.query(query, this.#fields, { batchRows })) {
      for (const [row, failure] of failures)
        this.#failures.set(origin + row, [...(this.#failures.get(origin + row) ?? []), failure]);
      yield Batch.of(columns, originRange(origin, length));
      origin += length;
    }
  }

  /** A row is rejected only when it is given, so that it stays on its side of a marker. */
  #given(part: Batch, run: StepRun): Batch {
    const batch = part.detached();
    const reject = run.rejecter(batch);
    for (let row = 0; row < batch.length && this.#failures.size > 0; row++) {
      for (const failure of this.#failures.get(batch.origins[row]) ?? []) reject(row, failure);
      this.#failures.delete(batch.origins[row]);
    }
    run.count("input", batch.length);
    return batch;
  }

  #marker(isLast?: boolean): Marker {
    const progress: Progress<KeyPosition> = {
      rows: this.#rows,
      isLast,
      position: { last: this.#last, query: this.#version },
    };
    return new Marker(progress);
  }

  #keyAt(batch: Batch, row: number): JsonValue[] {
    return this.#key.map((index) => toJson(batch.column(index).get(row), this.#fields[index]));
  }

  /** The first row from this one on whose key differs from that of the row before. */
  #nextKeyFrom(batch: Batch, first: number): number {
    if (first >= batch.length) return batch.length;
    const before = spelt(first === 0 ? this.#last! : this.#keyAt(batch, first - 1));
    let row = first;
    while (row < batch.length && spelt(this.#keyAt(batch, row)) === before) row++;
    return row;
  }

  #refuseNulls(batch: Batch): void {
    for (const index of this.#key) {
      const column = batch.column(index);
      for (let row = 0; row < batch.length; row++) {
        if (column.get(row) === null) throw noKey(this.#fields[index].name);
      }
    }
  }

  #ordered(upTo?: JsonValue[]): Sql {
    const query = this.#select("*", this.#last, upTo);
    return { ...query, text: `${query.text} ORDER BY ${this.#names.join(", ")}` };
  }

  get #names(): string[] {
    return this.#key.map((index) => this.#database.dialect.quote(this.#fields[index].name));
  }

  #select(what: string, after?: JsonValue[], upTo?: JsonValue[]): Sql {
    const names = this.#names;
    // As literals, since a ? in the user's own text may be one of PostgreSQL's operators.
    const literal = (key: JsonValue[], at: number) => {
      const field = this.#fields[this.#key[at]];
      const parameter: Parameter = { type: field.type, value: fromJson(key[at], field) };
      return literalOf(this.#database.dialect, parameter);
    };
    // The first column has a bound of its own, which an index can serve.
    const isAfter = (key: JsonValue[], at = 0): string =>
      at === names.length - 1
        ? `${names[at]} > ${literal(key, at)}`
        : `${names[at]} >= ${literal(key, at)} AND (${names[at]} > ${literal(key, at)} OR ${isAfter(key, at + 1)})`;
    const conditions = [after && isAfter(after), upTo && `NOT (${isAfter(upTo)})`].filter(Boolean);
    const where = conditions.length > 0 ? ` WHERE ${conditions.join(" AND ")}` : "";
    return { ...this.#query, text: `SELECT ${what} FROM (${this.#query.text}\n) keyed${where}` };
  }
}

const noKey = (name: string) => new Error(`A row has no ${name}, so that column cannot be the key to resume by`);

/** The same for keys that a collation may take for equal. */
const spelt = (key: JsonValue[]) =>
  JSON.stringify(key.map((value) => String(value).normalize("NFD").replaceAll(/\p{M}/gu, "").toLowerCase().trimEnd()));
