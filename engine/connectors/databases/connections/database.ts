import type { Field, FieldType, Table } from "../../../../shared/fields.ts";
import { contentOf } from "../../../../shared/fields.ts";
import { withLastZeros } from "./last-zeros.ts";
import type { Conventions } from "../../../../shared/flow.ts";
import { describeFailure } from "../../../../shared/run.ts";
import { toJson } from "../../../data/json.ts";
import { enumType, valuesList } from "../drivers/standard.ts";
import type { ColumnType, Dialect, TargetCheck } from "../drivers/dialect.ts";
import type { Driver, Parameter, Sql } from "../drivers/driver.ts";
import type { Rows } from "./results.ts";
import { collectRows, rowReader } from "./results.ts";
import { columnList, literalOf, splitScript } from "../drivers/sql-text.ts";
import type { Load } from "../../formats/text/load-text.ts";
import type { ConnectionOptions } from "./live-connection.ts";
import { RefusedError } from "./database-error.ts";
import { LiveConnection } from "./live-connection.ts";
import { inParts, lengthOfAll, roundTrips } from "./round-trips.ts";
import { quotedNewName } from "../drivers/sql-text.ts";

const asList = (sql: string | Sql | Sql[]) => (typeof sql === "string" ? [{ text: sql }] : [sql].flat());

export function fieldOfColumn(name: string, column: ColumnType): Field {
  const { type, length, scale, bitCount } = column;
  const field: Field = { name, type, ...contentOf(column), ...(bitCount && { bitCount }) };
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

/** A connection to any kind of database. It takes one call at a time, and commits each unless `begin` was called. */
export class Database extends LiveConnection {
  readonly conventions: Conventions;
  checkTargets: TargetCheck | undefined;
  readonly #tableFacts = new Map<string, boolean>();
  #queries = 0;
  #loads = true;
  #version: string | undefined;

  constructor(name: string, dialect: Dialect, driver: Driver, conventions: Conventions, options?: ConnectionOptions) {
    super(name, dialect, driver, options);
    this.conventions = conventions;
  }

  /** A query has rows that are not read yet. */
  get isReading(): boolean {
    return this.#queries > 0;
  }

  /** The SQL for the name of something that is to be made, in its parts. */
  quoteNew(...parts: string[]): string {
    return quotedNewName(this.dialect, parts);
  }

  /** The fields that a query would give. */
  async describe(sql: string | Sql): Promise<Field[]> {
    const [query] = asList(sql);
    const columns = await this.call(() => this.driver.describe(query));
    const fields: Field[] = [];
    for (const [index, { name, declared, origin, labels }] of columns.entries()) {
      const own = labels ? enumType(labels) : this.dialect.typeOf(declared, this.conventions.zone);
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
    for (const part of roundTrips(asList(sql), this.dialect.syntax, options.oneResultEach)) {
      const results = this.driver.query(part, types, options.batchRows ?? 8192)[Symbol.asyncIterator]();
      const next = () => this.call(() => results.next());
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
          if (abandoned) await this.abandon(results);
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
    if (typeof sql === "string" && sql.startsWith("CREATE TABLE")) await this.checkTargets?.(sql);
    const counts: number[] = [];
    for (const part of roundTrips(asList(sql), this.dialect.syntax)) {
      const given = await this.send(part);
      counts.push(...(part.length > 1 ? given : [given.reduce((sum, count) => sum + count, 0)]));
    }
    return counts;
  }

  /** Runs the statements of a script one after another. */
  async runScript(script: string): Promise<void> {
    for (const statement of splitScript(script, this.dialect.syntax)) await this.execute(statement);
  }

  /** Inserts rows whose values fit their columns. If it fails, some may be in the table. */
  async insert(given: Load): Promise<void> {
    const load = { ...given, columns: withLastZeros(given.columns, given.targets, this) };
    const isLone = load.rows.length === 1 && this.dialect.loadStyle?.lenient;
    const { table, rows } = load;
    const { needsInserts } = this.dialect.catalog;
    const verb = await this.insertVerb(table);
    if (this.#loads && !isLone && verb === "INSERT" && !(await this.#holds(needsInserts, table))) {
      const before = this.takeOwed();
      const taken = await this.call(() => this.driver.load(load, before));
      this.#loads = taken !== false;
      if (this.#loads) return this.demandTaken(table, taken === true || Number(taken) >= rows.length);
    }
    const taken = await this.#insertAsText(verb, load).catch((error: unknown) => {
      if (verb === "INSERT" || !(error instanceof RefusedError) || error.failure.code !== "DUPLICATE_KEY") throw error;
      const advice = "Use Insert/update, or set the convention databaseCasts to loose";
      throw new RefusedError(
        "DUPLICATE_KEY",
        `${error.message}. ON CONFLICT REPLACE would delete the other row. ${advice}`,
      );
    });
    await this.demandTaken(table, taken >= rows.length);
  }

  /** How to insert into a table without deleting the rows whose keys are repeated. */
  async insertVerb(table: string): Promise<string> {
    const isStrict = this.conventions.databaseCasts === "strict";
    return isStrict && (await this.#holds(this.dialect.catalog.replacesRows, table)) ? "INSERT OR ABORT" : "INSERT";
  }

  /** Refuses the rows of an insert or update if the table has skipped any without a word. */
  async demandTaken(table: string, countedAll: boolean): Promise<void> {
    const { takesUncounted } = this.dialect.catalog;
    if (countedAll || !takesUncounted || this.conventions.databaseCasts === "loose") return;
    if (await this.#holds(takesUncounted, table)) return;
    const cause = `A trigger, rule or conflict clause of ${table} skips the row`;
    throw new RefusedError("REFUSED", `${cause}. If that is meant, set the convention databaseCasts to loose`);
  }

  /** Whether rows that repeat a key of `catalog.uniqueKeys` are all refused indeed. If not, some are now in the table. */
  async confirmRefused(load: Load): Promise<boolean> {
    if (!this.dialect.loadStyle?.lenient) return true;
    if (!this.#loads) return (await this.#insertAsText("INSERT IGNORE", load)) === 0;
    const storedNone = (error: Error & { stored?: number }) =>
      error.stored === undefined ? Promise.reject(error) : error.stored === 0;
    return this.call(() => this.driver.load(load, "").then(() => false, storedNone));
  }

  /** The server's name and version. */
  async version(): Promise<string> {
    return String((await this.table(this.dialect.version)).rows[0][0]);
  }

  /** How this server answers an insert with RETURNING. Undefined if it has no such clause. */
  async returnedRows() {
    return this.dialect.returnedRows?.((this.#version ??= await this.version()));
  }

  /** Whether a query of the catalog gives a row for a table. It is asked once. */
  async #holds(text: string | undefined, table: string): Promise<boolean> {
    const key = `${table} ${text}`;
    if (text && !this.#tableFacts.has(key)) {
      const query: Sql = { text, parameters: [{ type: "text", value: table }] };
      this.#tableFacts.set(key, (await this.queryAll(query, [{ name: "found", type: "integer" }])).length > 0);
    }
    return this.#tableFacts.get(key) ?? false;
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
}
