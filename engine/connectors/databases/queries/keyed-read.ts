import { hash } from "node:crypto";
import type { Field, JsonValue } from "../../../../shared/fields.ts";
import { findField, isTemporal } from "../../../../shared/fields.ts";
import type { Failure } from "../../../../shared/run.ts";
import { counted } from "../../../../shared/run-words.ts";
import { SettingError } from "../../../base/errors.ts";
import { Batch, originRange } from "../../../data/batch.ts";
import { fromJson } from "../../../data/json.ts";
import type { Progress, SourceStart } from "../../../sdk/markers.ts";
import { CannotResume, Marker, rowsToMarker } from "../../../sdk/markers.ts";
import { setting } from "../../../sdk/settings.ts";
import type { PlanContext, StepRun } from "../../../sdk/step.ts";
import type { Database } from "../connections/database.ts";
import type { Parameter, Sql } from "../drivers/driver.ts";
import { literalOf } from "../drivers/sql-text.ts";
import { keyAt, placesOf, spelt } from "./key-places.ts";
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
  /** The names of the key's columns. */
  key?: string[];
};

/** The rows of the whole sorted query from `start` to `end`. The one before `start` must have the key `after`. */
type Stretch = { start: number; end: number; after?: JsonValue[] };

interface KeyedQuery extends Sql {
  /** The columns that are read as another type than their own. */
  types: Field[];
}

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
  readonly #keyFields: Field[];
  /** The key's values, as they are read, can be put beside its columns in SQL. */
  readonly #isComparable: boolean;
  readonly #start: SourceStart<KeyPosition>;
  readonly #database: Database;
  readonly #version: string;
  /** By origin. */
  readonly #failures = new Map<number, Failure[]>();
  /** The rows up to `from` and `until`. Set where they must be counted off, as a comparison would find others. */
  #places: { from: number; until: number } | undefined;
  #rows: number;
  #last: JsonValue[] | undefined;

  constructor({ types, ...query }: KeyedQuery, fields: Field[], key: number[], start: SourceStart, database: Database) {
    this.#query = query;
    this.#fields = fields;
    this.#key = key;
    this.#keyFields = key.map((index) => fields[index]);
    this.#isComparable = this.#keyFields.every(({ name, bitCount }) => !bitCount && findField(types, name) < 0);
    this.#start = start as SourceStart<KeyPosition>;
    this.#database = database;
    this.#version = hash("sha1", JSON.stringify([query.text, key.map((index) => fields[index].name)]));
    this.#rows = start.from?.rows ?? 0;
    this.#last = this.#start.from?.position.last;
  }

  /** Throws if the rows that are committed are no longer those that come first. */
  async check(log: StepRun["log"]): Promise<void> {
    const { from, until, anyway } = this.#start;
    if (from?.isLast) return;
    // Some databases sort nulls last, where no run has met them yet, and no comparison would find them.
    for (const [at, name] of from ? this.#names.entries() : []) {
      const query = this.#database.dialect.firstRows(`${this.#select("1 AS found").text} WHERE ${name} IS NULL`, 1);
      const { length } = await this.#database.queryAll(query, [{ name: "found", type: "integer" }]);
      if (length > 0) throw noKey(this.#fields[this.#key[at]].name);
    }
    const places: { rows: number; isCompared: boolean }[] = [];
    for (const progress of [from, until]) {
      const { last, query = this.#version, key } = progress?.position ?? {};
      if (last && key?.some((name, at) => findField(this.#keyFields, name) !== at || key.length !== this.#key.length))
        throw new CannotResume(`its key was ${key.join(", ")}, and is now another`, { mayGoOn: false });
      if (query !== this.#version && !anyway) throw new CannotResume("its query or key has changed");
      const now = last ? await this.#placeOf(last, progress!.rows) : { rows: 0, isCompared: true };
      places.push(now);
      if (!last || now.rows === progress!.rows) continue;
      const gave = `${counted(progress!.rows, "row")} up to the key ${last.join(", ")}`;
      const change = `query gave ${gave}, and now gives ${counted(now.rows, "row")}`;
      // Rows that have come before the key would never be loaded.
      const mayGoOn = now.rows < progress!.rows;
      if (!anyway || !mayGoOn) throw new CannotResume(`its ${change}`, { mayGoOn });
      log.warn(`The ${change}. The load goes on after that key`);
    }
    if (places.some(({ isCompared }) => !isCompared)) this.#places = { from: places[0].rows, until: places[1].rows };
  }

  /** How many rows come up to a key now, and whether a comparison finds just those. `before` is how many did. */
  async #placeOf(last: JsonValue[], before: number): Promise<{ rows: number; isCompared: boolean }> {
    const database = this.#database;
    const fields = this.#keyFields;
    const { looseTimes } = database.dialect;
    const number: Field = { name: "counted", type: "integer" };
    if (this.#isComparable && !looseTimes && fields.every(({ type }) => type === "integer" || type === "date")) {
      const { columns } = await database.queryAll(this.#select("COUNT(*)", undefined, last), [number]);
      return { rows: Number(columns[0].get(0)), isCompared: true };
    }
    const isAfter = this.#isComparable ? `CASE WHEN ${this.#isAfter(last)} THEN 1 ELSE 0 END` : "1";
    const keys = this.#ordered(`${this.#names.join(", ")}, ${isAfter} AS samovar_after`);
    const { found, compared } = await placesOf(last, fields, database.query(keys, [...fields, number]));
    const mayMislead = ({ type, content }: Field) =>
      type === "float" || content === "enum" || (looseTimes && isTemporal(type));
    const unfound = this.#isComparable && !fields.some(mayMislead) ? compared : undefined;
    const rows = found.length > 1 ? found.find((place) => place === before) : (found[0] ?? unfound);
    if (rows !== undefined) return { rows, isCompared: rows === compared };
    const reason = `its query has changed, and no longer shows which rows come after the key ${last.join(", ")}`;
    throw new CannotResume(reason, { mayGoOn: false });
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
    const places = this.#places;
    const batchesOf = (upTo?: JsonValue[]) => {
      const after = this.#last;
      const query = places ? this.#ordered("*") : this.#ordered("*", after, upTo);
      const start = (until && !upTo ? places?.until : places?.from) ?? 0;
      const stretch = { start, end: places && upTo ? places.until : Infinity, after };
      return through(this.#batches(query, stretch, base + this.#rows + 1, batchRows));
    };
    if (until) {
      for await (const batch of until.position.last ? batchesOf(until.position.last) : [])
        yield this.#given(batch, run);
      this.#rows = until.rows;
      this.#last = until.position.last;
      yield this.#marker(until.isLast);
    }
    if ((until ?? from)?.isLast) return;
    let due = this.#rows + rowsToMarker(this.#start, this.#rows);
    for await (const batch of batchesOf()) {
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

  async *#batches(
    query: Sql,
    { start, end, after }: Stretch,
    origin: number,
    batchRows: number,
  ): AsyncGenerator<Batch> {
    const moved = () => new Error("The query's rows changed while the load was finding its place. Run it again");
    let passed = 0;
    for await (const { columns, length, failures } of this.#database.query(query, this.#fields, { batchRows })) {
      const [first, stop] = [start - passed, Math.min(length, end - passed)];
      const all = Batch.of(columns, originRange(origin - first, length));
      passed += length;
      if (first > 0 && first <= length && spelt(this.#keyAt(all, first - 1)) !== spelt(after!)) throw moved();
      for (const [row, failure] of failures) {
        const at = all.origins[row];
        if (row >= first && row < stop) this.#failures.set(at, [...(this.#failures.get(at) ?? []), failure]);
      }
      if (Math.max(0, first) < stop) yield first <= 0 && stop === length ? all : all.slice(Math.max(0, first), stop);
    }
    if (passed < start) throw moved();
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
      position: { last: this.#last, query: this.#version, key: this.#keyFields.map(({ name }) => name) },
    };
    return new Marker(progress);
  }

  #keyAt(batch: Batch, row: number): JsonValue[] {
    return keyAt(
      this.#key.map((index) => batch.column(index)),
      this.#keyFields,
      row,
    );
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

  #ordered(what: string, after?: JsonValue[], upTo?: JsonValue[]): Sql {
    const query = this.#select(what, after, upTo);
    return { ...query, text: `${query.text} ORDER BY ${this.#names.join(", ")}` };
  }

  get #names(): string[] {
    return this.#key.map((index) => this.#database.dialect.quote(this.#fields[index].name));
  }

  #isAfter(key: JsonValue[], at = 0): string {
    const field = this.#keyFields[at];
    const name = this.#database.dialect.asCompared?.(this.#names[at], field.type) ?? this.#names[at];
    // As a literal, since a ? in the user's own text may be one of PostgreSQL's operators.
    const parameter: Parameter = { type: field.type, value: fromJson(key[at], field) };
    const literal = literalOf(this.#database.dialect, parameter);
    if (at === this.#key.length - 1) return `${name} > ${literal}`;
    // The first column has a bound of its own, which an index can serve.
    return `${name} >= ${literal} AND (${name} > ${literal} OR ${this.#isAfter(key, at + 1)})`;
  }

  #select(what: string, after?: JsonValue[], upTo?: JsonValue[]): Sql {
    const conditions = [after && this.#isAfter(after), upTo && `NOT (${this.#isAfter(upTo)})`].filter(Boolean);
    const where = conditions.length > 0 ? ` WHERE ${conditions.join(" AND ")}` : "";
    return { ...this.#query, text: `SELECT ${what} FROM (${this.#query.text}\n) keyed${where}` };
  }
}

const noKey = (name: string) => new Error(`A row has no ${name}, so that column cannot be the key to resume by`);
