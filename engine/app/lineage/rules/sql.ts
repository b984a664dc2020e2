// Traces the user's own SQL for a step or entry.
import { readFile, stat } from "node:fs/promises";
import { cutAtParameters, splitScript } from "../../../connectors/databases/drivers/sql-text.ts";
import { groupBy } from "../../../base/groups.ts";
import type { Column, Origin } from "../columns.ts";
import { ALL, copied, derived, isOpen, isRest, made, readFrom, settled, unknown, unknownRows } from "../columns.ts";
import type { Dataset } from "../datasets.ts";
import { databaseOf, fileOf, tableOf } from "../datasets.ts";
import { parseSql } from "../sql/parser.ts";
import { isUnnamed } from "../sql/queries.ts";
import type { SqlWorld } from "../sql/scope.ts";
import { traceStatement } from "../sql/statements.ts";
import type { Tracer } from "../tracer.ts";

const CHANGES_SCHEMA =
  /^(USE\b|SET\s+((SESSION|LOCAL)\s+)?(search_path|SCHEMA)\b|ALTER\s+SESSION\s+SET\s+CURRENT_SCHEMA\b)/i;

type Tables = Pick<SqlWorld, "dialect" | "read"> & Partial<SqlWorld>;

/** The database makes up a name for an expression that has none, so any name that a later step uses may be that one. */
const unlessUnnamed = (column: Column): Column =>
  isUnnamed(column) ? { ...derived(ALL, column), except: [] } : column;

/** A plan knows what the database calls each column. Those of a `*` are found by name, and the others by position. */
function asPlanned(columns: Column[], names?: string[]): Column[] {
  if (!names) return columns.map(unlessUnnamed);
  const head = isOpen(columns) ? columns.findIndex(isRest) : columns.length;
  const tail = isOpen(columns) ? columns.length - 1 - columns.findLastIndex(isRest) : 0;
  if (isOpen(columns) ? names.length < head + tail : names.length !== head) return columns.map(unlessUnnamed);
  const middle = settled(
    columns.slice(head, columns.length - tail),
    names.slice(head, names.length - tail),
    names.slice(0, head),
  );
  return [...columns.slice(0, head), ...middle, ...columns.slice(columns.length - tail)].map((column, at) => ({
    ...column,
    name: names[at],
  }));
}

async function traceOne(sql: string, tracer: Tracer, tables: Tables): Promise<Column[]> {
  const given = Object.values(tracer.inputs)
    .flat()
    .map((column) => derived(ALL, column));
  const statements = await parseSql(sql, tables.dialect);
  const world: SqlWorld = {
    columnsOf: () => undefined,
    write: () => {},
    exists: ({ sources }) => sources.length === 1 && tracer.catalog.has(sources[0].dataset, sources[0].column),
    parameter: () => made(""),
    gap: (reason) => tracer.gap(reason),
    ...tables,
    use(columns) {
      tracer.choosesRows(columns);
      tables.use?.(columns);
    },
  };
  let reason = typeof statements === "string" ? statements : "";
  try {
    if (typeof statements !== "string")
      return (
        statements.map((each) => traceStatement(each, world)).at(-1) ??
        unknownRows("They come from a statement that is no query")
      );
  } catch {
    // The parser takes many forms of SQL that no rule here has met.
    reason = "The SQL has a form that is not understood";
  }
  tracer.gap(reason);
  tracer.choosesRows(given);
  return unknownRows(reason, ...given);
}

const ownColumns = (columns: Column[]) => columns.map((column) => ({ ...column, ...copied(column.name, column) }));

export const traceQuery = async (sql: string, tracer: Tracer, tables: Tables) =>
  ownColumns(asPlanned(await traceOne(sql, tracer, tables), tracer.touch.fields?.main));

/** The tables of a connection, for one statement. `finish` tells the tracer what that has read and written. */
function tablesOf(connection: string, tracer: Tracer, parameters: Origin[]) {
  const datasets = new Map<string, Dataset>();
  const used: Origin[] = [];
  const writes: { dataset: Dataset; columns: Column[] }[] = [];
  const table = (parts: string[]) => tableOf(connection, parts, tracer);
  const tables: Tables = {
    dialect: databaseOf(connection, tracer)?.definition.highlighting ?? "standard",
    read(parts) {
      const dataset = table(parts);
      datasets.set(dataset.key, dataset);
      return (tracer.catalog.columnsOf(dataset) ?? [ALL]).map((name) => readFrom(dataset, name, tracer.place));
    },
    columnsOf: (parts) => tracer.catalog.columnsOf(table(parts)),
    write: (parts, columns) => writes.push({ dataset: table(parts), columns: ownColumns(columns) }),
    parameter: (index) => parameters[index] ?? unknown("", "Nothing fills a ? of the SQL"),
    use: (columns) => used.push(...columns),
  };
  function finish(results: Column[]): void {
    used.push(...results);
    for (const dataset of datasets.values()) {
      const [names, doubtful] = (["sources", "maybe"] as const).map((list) =>
        used
          .flatMap((origin) => origin[list])
          .flatMap((source) =>
            source.reader === tracer.place && source.dataset.key === dataset.key ? source.column : [],
          ),
      );
      // A statement that changes a table does not read it merely by naming it.
      if (names.length + doubtful.length > 0 || !writes.some((write) => write.dataset.key === dataset.key))
        tracer.read(dataset, names, doubtful);
    }
    for (const own of groupBy(writes, ({ dataset }) => dataset.key).values())
      tracer.write(
        own[0].dataset,
        own.flatMap(({ columns }) => columns),
      );
  }
  return { tables, finish };
}

/** Traces each statement for a connection, and gives the columns of the last. `parameters` fill their `?` in turn. */
export async function traceSql(connection: string, script: string, tracer: Tracer, parameters: Origin[] = []) {
  const syntax = databaseOf(connection, tracer)?.definition.dialect.syntax;
  if (!syntax) {
    tracer.gap(`There is no connection "${connection}"`);
    return unknownRows(`There is no connection "${connection}"`);
  }
  let count = 0;
  let columns: Column[] = [];
  const statements = splitScript(script, syntax);
  for (const statement of statements) {
    if (CHANGES_SCHEMA.test(statement)) {
      tracer.gap("The SQL changes its schema or database, so the tables that it names after that are not known");
      break;
    }
    const parts = parameters.length > 0 ? cutAtParameters(statement, syntax) : [statement];
    const text = parts.reduce((all, part) => `${all} :p${count++ % parameters.length} ${part}`);
    const { tables, finish } = tablesOf(connection, tracer, parameters);
    if (statements.length > 1) tracer.startOver();
    columns = await traceOne(text, tracer, tables);
    finish(columns);
  }
  return ownColumns(columns);
}

/** As `traceSql`, for a query whose columns a plan may have named. */
export async function traceRows(
  connection: string,
  sql: string,
  tracer: Tracer,
  parameters: Origin[],
  planned?: string[],
) {
  const columns = asPlanned(await traceSql(connection, sql, tracer, parameters), planned);
  for (const { dataset, column, reader } of columns.flatMap(({ sources }) => sources))
    if (reader === tracer.place) tracer.read(dataset, [column]);
  return columns;
}

const MOST_BYTES = 2 ** 22;

/** The text of a file on this machine. Notes a gap if there is none. */
export async function localText(file: string, tracer: Tracer): Promise<string | undefined> {
  try {
    const path = tracer.environment.localPath(file);
    const found = await stat(path);
    if (found.isFile() && found.size <= MOST_BYTES) return (await readFile(path, "utf8")).replace(/^\uFEFF/, "");
  } catch {
    // It is on a server, or is made by an earlier entry.
  }
  tracer.gap(`${fileOf(file, tracer).label} cannot be read from here, or is over 4 MB`);
  return undefined;
}
