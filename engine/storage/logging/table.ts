import type { FlowKind } from "../../../shared/flow.ts";
import type { LogTableKind } from "../../../shared/log-tables.ts";
import { logTableKinds } from "../../../shared/log-tables.ts";
import { sameName } from "../../../shared/names.ts";
import { valueConverter } from "../../data/convert.ts";
import type { SpellingConventions } from "../../data/spelling.ts";
import { timeFromMilliseconds } from "../../data/time.ts";
import type { Value } from "../../data/value.ts";
import { zoneOf } from "../../data/zone.ts";
import type { TableColumn, TableDescription } from "../../connectors/databases/connections/catalog.ts";
import { columnNamed, describeTable } from "../../connectors/databases/connections/catalog.ts";
import type { Database } from "../../connectors/databases/connections/database.ts";
import { withDatabase } from "../../connectors/databases/connections/connect.ts";
import { inParts } from "../../connectors/databases/connections/round-trips.ts";
import type { Parameter } from "../../connectors/databases/drivers/driver.ts";
import { tableSql } from "../../connectors/databases/tables/table-sql.ts";
import type { Environment } from "../../sdk/environment/environment.ts";
import type { Logger } from "../../base/logger.ts";
import type { Statement } from "../../sdk/step.ts";
import { columnsOf, jobNames, LOG_TIME_MASK, usualColumns } from "../../base/log-columns.ts";
import type { Logging } from "../../sdk/logging-settings.ts";

const SQLITE_ROWS = 500;

/** By the names in `logColumns`. A time is in milliseconds since 1970, or as its column gave it. */
export type LogValues = Record<string, string | number | { stored: Value } | undefined>;

export interface WantedTable {
  kind: LogTableKind;
  connection: string;
  table: string;
  keepDays?: number;
  columns: { value: string; column: string; step?: string }[];
}

const runNames = Object.fromEntries(Object.entries(jobNames).map(([ofRun, ofJob]) => [ofJob, ofRun]));

/** A job's own table is a `runTable` whose columns have other names. */
export function wantedTables(logging: Logging, flowKind: FlowKind): WantedTable[] {
  return logTableKinds[flowKind].flatMap((kind) => {
    const { connection, table, keepDays, columns = [] } = logging[kind] ?? {};
    if (!table) return [];
    if (!connection) throw new Error(`The log table ${table} needs a connection`);
    const chosen: typeof columns = columns.length > 0 ? columns : usualColumns(kind).map((value) => ({ value }));
    const valueOf = (value: string) => (kind === "jobTable" ? (runNames[value] ?? value) : value);
    return {
      kind: kind === "jobTable" ? "runTable" : kind,
      connection,
      table,
      keepDays,
      columns: chosen.map((each) => ({ ...each, value: valueOf(each.value), column: each.column || each.value })),
    };
  });
}

/** Files often name a log table on a connection that was left behind. As in Kettle, the flow then runs without it. */
export function hasConnection({ connection, table }: WantedTable, environment: Environment, log: Logger): boolean {
  const isKnown = Object.keys(environment.connections).some((name) => sameName(name, connection));
  if (!isKnown) log.warn(`The log table ${table} is not written, as there is no connection "${connection}"`);
  return isKnown;
}

function scriptFor(database: Database, { kind, table, columns }: WantedTable): Promise<string> {
  // PostgreSQL reads ID_BATCH in a query as id_batch, and that is how Kettle creates it there.
  const spelt = (column: string) =>
    database.dialect.foldsToLowerCase && column === column.toUpperCase() ? column.toLowerCase() : column;
  const fields = columns.map(({ value, column }) => ({ ...columnsOf(kind)[value], name: spelt(column) }));
  const keys = columns.filter(({ value }) => value === "ID_BATCH").map(({ column }) => spelt(column));
  return tableSql(database, table, { fields, keys });
}

/** For each connection whose log tables are missing or lack columns, the script that puts that right. */
export async function logTableSql(logging: Logging, environment: Environment): Promise<Statement[]> {
  const wanted = wantedTables(logging, environment.data.flow.kind);
  if (wanted.length === 0) throw new Error("Choose a connection and a name for a log table first");
  const scripts = new Map<string, string>();
  for (const table of wanted) {
    const script = await withDatabase(table.connection, environment, {}, (database) => scriptFor(database, table));
    if (script) scripts.set(table.connection, [scripts.get(table.connection) ?? [], script].flat().join("\n\n"));
  }
  return [...scripts].map(([connection, text]) => ({ connection, text }));
}

/** One log table, with only the columns that the flow chose. Values that have no column are left out. */
export class LogTable {
  readonly database: Database;
  readonly wanted: WantedTable;
  readonly #table: string;
  readonly #columns: Map<string, TableColumn>;

  private constructor(database: Database, wanted: WantedTable, found: TableDescription) {
    this.database = database;
    this.wanted = wanted;
    this.#table = found.quoted;
    this.#columns = new Map(wanted.columns.map(({ value, column }) => [value, columnNamed(found, column)]));
  }

  static async open(database: Database, wanted: WantedTable): Promise<LogTable> {
    const found = await describeTable(database, wanted.table);
    if (found) return new LogTable(database, wanted, found);
    const script = await scriptFor(database, wanted);
    throw new Error(`There is no log table ${wanted.table} in "${database.name}". This creates it:\n${script}`);
  }

  has(...values: string[]): boolean {
    return values.every((value) => this.#columns.has(value));
  }

  async insert(rows: LogValues[]): Promise<void> {
    const names = [...this.#columns.keys()];
    const columns = [...this.#columns.values()].map(({ quoted }) => quoted);
    // A transaction left open between calls would lock out the other runs of this thread, so SQLite gets long statements.
    const parts = inParts(rows, () => 1, this.database.dialect.locksWholeFile ? SQLITE_ROWS : 1);
    const marks = `(${names.map(() => "?").join(", ")})`;
    const statements = Array.from(parts, (part) => ({
      text: `INSERT INTO ${this.#table} (${columns.join(", ")}) VALUES ${part.map(() => marks).join(", ")}`,
      parameters: part.flatMap((row) => names.map((name) => this.#parameter(name, row[name]))),
    }));
    await this.database.execute(statements);
  }

  async update(values: LogValues, where: LogValues): Promise<void> {
    const set = this.#equal(values, ", ");
    const condition = this.#equal(where);
    const text = `UPDATE ${this.#table} SET ${set.text} WHERE ${condition.text}`;
    await this.database.execute({ text, parameters: [...set.parameters, ...condition.parameters] });
  }

  async delete(where: LogValues, before?: [name: string, time: number]): Promise<void> {
    const { text, parameters } = this.#equal(where);
    const older = before ? ` AND ${this.#columns.get(before[0])!.quoted} < ?` : "";
    if (before) parameters.push(this.#parameter(...before));
    await this.database.execute({ text: `DELETE FROM ${this.#table} WHERE ${text}${older}`, parameters });
  }

  /** The greatest of a column's values, or their number. */
  async aggregate(kind: "MAX" | "COUNT", name: string, where: LogValues = {}): Promise<Value> {
    const { text, parameters } = this.#equal(where);
    const { quoted, type } = this.#columns.get(name)!;
    const query = `SELECT ${kind}(${quoted}) FROM ${this.#table} WHERE ${text}`;
    const { columns } = await this.database.queryAll({ text: query, parameters }, [
      { name, type: kind === "MAX" ? type : "integer" },
    ]);
    return columns[0].get(0);
  }

  /** A time, or what ENDDATE held, spelt by `LOG_TIME_MASK`. */
  timeText(time: number | { stored: Value }, conventions: SpellingConventions): string {
    const [type, value] =
      typeof time === "number"
        ? (["datetime", zoneOf("local").toWall(timeFromMilliseconds(time))] as const)
        : [this.#columns.get("ENDDATE")!.type, time.stored];
    const spell = valueConverter(
      { name: "ENDDATE", type },
      { name: "", type: "text", mask: LOG_TIME_MASK },
      conventions,
    );
    return spell(value) as string;
  }

  #equal(values: LogValues, separator = " AND ") {
    const names = Object.keys(values).filter((name) => this.#columns.has(name));
    return {
      text: names.map((name) => `${this.#columns.get(name)!.quoted} = ?`).join(separator) || "1 = 1",
      parameters: names.map((name) => this.#parameter(name, values[name])),
    };
  }

  #parameter(name: string, given: LogValues[string]): Parameter {
    const column = this.#columns.get(name)!;
    const { type } = columnsOf(this.wanted.kind)[name];
    if (given === undefined) return { type, value: null };
    if (typeof given === "object") return { type: column.type, value: given.stored };
    if (typeof given === "string") {
      // Of a log that is too long for its column, the end says most. PostgreSQL's text cannot hold the character 0.
      const end = given.slice(-(column.length ?? Infinity));
      return { type, value: end.toWellFormed().replaceAll("\0", " ") };
    }
    if (type !== "datetime") return { type, value: given };
    const instant = timeFromMilliseconds(given);
    return column.type === "instant"
      ? { type: "instant", value: instant }
      : { type, value: zoneOf("local").toWall(instant) };
  }
}
