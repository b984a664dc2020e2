import { findField, isTemporal } from "../../../../shared/fields.ts";
import type { Database } from "./database.ts";
import type { ColumnType } from "../drivers/dialect.ts";
import { isMilliseconds } from "./results.ts";
import { shortColumnName } from "../drivers/long-names.ts";
import { joinName, nameParts, objectName } from "../drivers/sql-text.ts";

const SAMPLED_ROWS = 1000;

export interface TableEntry {
  schema: string;
  name: string;
  /** What to put in a step's Table setting: the name, after its schema unless that is the default one. */
  reference: string;
  view: boolean;
  /** False for tables such as MyISAM's, whose changes cannot be undone. */
  transactional: boolean;
}

export interface TableColumn extends ColumnType {
  name: string;
  /** The name as SQL. */
  quoted: string;
  declared: string;
  /** It may not be null. */
  required: boolean;
  /** It may be null, but gets a default where an insert leaves it out. */
  defaulted?: boolean;
  /** The database numbers or computes it. */
  generated: boolean;
  /** What a change of its type must restate. */
  rest: string;
}

export interface TableDescription extends TableEntry {
  /** The step makes it where it is missing, so nobody may have chosen the types of its columns. */
  hasGuessedTypes?: boolean;
  /** The schema and name as SQL. */
  quoted: string;
  columns: TableColumn[];
  /** A statement may name it only once, as MySQL demands of a temporary table. */
  namedOnce?: boolean;
}

async function entries(database: Database, where: string, values?: string[]) {
  const query = `SELECT * FROM (${database.dialect.catalog.tables}) listed ${where}
    ORDER BY CASE WHEN searched = 'default' THEN 0 ELSE 1 END, 1, 2`;
  return (await database.texts(query, 5, values)).map(([schema, name, kind, searched, lasting]) => ({
    schema,
    name,
    reference: searched === "default" ? joinName(name) : joinName(schema, name),
    view: kind === "view",
    transactional: lasting !== "permanent",
  }));
}

/** The tables and views that the user may see, apart from the system's. Those that need no schema come first. */
export const listTables = (database: Database): Promise<TableEntry[]> => entries(database, "");

/** Finds a table as it is spelt, or failing that in another letter case: first in one that needs no quotes. */
async function findEntry(database: Database, name: string, schema?: string): Promise<TableEntry | undefined> {
  const where = `WHERE LOWER(name) = LOWER(?) AND ${schema ? "LOWER(owner) = LOWER(?)" : "searched = 'default'"}`;
  const found = await entries(database, where, schema ? [name, schema] : [name]);
  const folded = database.dialect.newName?.(name.toLowerCase()) ?? name.toLowerCase();
  const exact = found.find((each) => each.name === name && (schema ?? each.schema) === each.schema);
  const entry = exact ?? found.find((each) => each.name === folded) ?? found[0];
  const { synonym, permanentView } = database.dialect.catalog;
  if (!entry && synonym) {
    const [target] = await database.texts(synonym, 2, [schema ?? "", name]);
    return target && (await entries(database, "WHERE owner = ? AND name = ?", target))[0];
  }
  if (!entry?.view || !permanentView) return entry;
  return {
    ...entry,
    transactional: (await database.texts(permanentView, 1, [entry.schema, entry.name])).length === 0,
  };
}

function columnsOf({ dialect, conventions }: Database, listed: string[][]): TableColumn[] {
  return listed.map(([column, declared, required, generated, rest]) => ({
    ...dialect.typeOf(declared, conventions.zone),
    name: column,
    quoted: dialect.quote(column),
    declared,
    required: required === "required",
    defaulted: required === "defaulted",
    generated: generated === "generated",
    rest,
  }));
}

/** A temporary table, one of the system's, or one in another database. Like a view, it has no known indexes. */
async function describeUnlisted(database: Database, reference: string): Promise<TableDescription | undefined> {
  const { dialect } = database;
  const quoted = objectName(dialect, reference);
  const found = await dialect.catalog.unlisted?.(quoted, (...query) => database.texts(...query));
  if (!found?.columns.length) return undefined;
  const [name, schema = ""] = nameParts(reference).toReversed();
  const columns = columnsOf(database, found.columns);
  return {
    schema,
    name,
    reference,
    view: true,
    transactional: !found.permanent,
    quoted,
    columns,
    namedOnce: found.namedOnce,
  };
}

/** A column for times whose first value is a number goes on holding numbers. */
async function asUsed(database: Database, table: string, column: TableColumn): Promise<TableColumn> {
  if (!isTemporal(column.type)) return column;
  const query = `SELECT typeof(kept), kept FROM (SELECT ${column.quoted} kept FROM ${table} LIMIT ${SAMPLED_ROWS})
    WHERE kept IS NOT NULL LIMIT 1`;
  const [[kind, value] = []] = await database.texts(query, 2);
  if (kind !== "integer" && kind !== "real") return column;
  if (!isMilliseconds(value, database.conventions))
    return { ...column, type: kind === "real" ? "float" : kind, milliseconds: false };
  return { ...column, type: column.type === "date" ? "datetime" : column.type, milliseconds: true };
}

/** The schema and name of a table, or those that it would have if it were made now. */
export async function locateTable(database: Database, reference: string) {
  const [name, schema, more] = nameParts(reference).toReversed();
  const entry = name && !more ? await findEntry(database, name, schema) : undefined;
  if (entry) return { schema: entry.schema, name: entry.name, exists: true };
  const query = database.dialect.sessions?.defaultSchema;
  return { schema: schema ?? (query ? await database.value(query) : ""), name, exists: false };
}

/** Finds `table` or `schema.table`. */
export async function describeTable(database: Database, reference: string): Promise<TableDescription | undefined> {
  const { dialect } = database;
  const [name, schema, more] = nameParts(reference).toReversed();
  if (!name) return undefined;
  const entry = more ? undefined : await findEntry(database, name, schema);
  if (!entry) return describeUnlisted(database, reference);
  const quoted = [entry.schema, entry.name].map(dialect.quote).join(".");
  const columns = columnsOf(database, await database.texts(dialect.catalog.columns, 5, [entry.schema, entry.name]));
  if (dialect.looseTimes)
    for (const [at, each] of columns.entries()) columns[at] = await asUsed(database, quoted, each);
  const details = await dialect.catalog.details?.(entry, columns, (...query) => database.texts(...query));
  return { ...entry, quoted, columns: columns.map((column) => ({ ...column, ...details?.get(column.name) })) };
}

/** A missing table has none. */
export async function hasNoRows(database: Database, reference: string): Promise<boolean> {
  const found = await describeTable(database, reference);
  return !found || !(await database.value(database.dialect.firstRows(`SELECT 1 FROM ${found.quoted}`, 1)));
}

export async function demandTable(database: Database, reference: string, advice = ""): Promise<TableDescription> {
  const table = await describeTable(database, reference);
  if (table) return table;
  throw new Error(`There is no table ${reference} in "${database.name}"${advice}`);
}

export const findColumn = ({ columns }: TableDescription, name: string): TableColumn | undefined =>
  columns[findField(columns, name)] ??
  columns[findField(columns, nameParts(name)[0])] ??
  columns[findField(columns, shortColumnName(name))];

export function columnNamed(table: TableDescription, name: string): TableColumn {
  const { reference, columns } = table;
  const column = findColumn(table, name);
  if (column) return column;
  const known = columns.map((each) => each.name).join(", ");
  throw new Error(`The table ${reference} has no column "${name}" (its columns are: ${known})`);
}

async function columnsByIndex(database: Database, query: string, { schema, name }: TableEntry): Promise<string[][]> {
  const indexes = new Map<string, string[]>();
  for (const [index, column] of await database.texts(query, 2, [schema, name])) {
    indexes.set(index, [...(indexes.get(index) ?? []), column]);
  }
  return [...indexes.values()];
}

/** The columns of each index, in its order. */
export const listIndexes = (database: Database, table: TableEntry): Promise<string[][]> =>
  columnsByIndex(database, database.dialect.catalog.indexes, table);

/** The columns of each key that is known to refuse a row whose values it already has. */
export async function listUniqueKeys(database: Database, table: TableEntry): Promise<string[][]> {
  const { uniqueKeys } = database.dialect.catalog;
  return uniqueKeys ? columnsByIndex(database, uniqueKeys, table) : [];
}

/** False where functions and procedures are not called differently. */
export async function isFunction(database: Database, routine: string): Promise<boolean> {
  const { functions } = database.dialect.catalog;
  return functions !== undefined && (await database.texts(functions, 1, nameParts(routine).slice(-1))).length > 0;
}

/** Throws for a user's SQL that the database would run, and get wrong. */
export const checkSql = async (database: Database, sql: string) =>
  database.dialect.checkSql?.(sql, (...query) => database.texts(...query));
