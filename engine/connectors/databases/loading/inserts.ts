import { describeFailure } from "../../../../shared/run.ts";
import { rowRange } from "../../../data/batch.ts";
import type { Column } from "../../../data/column.ts";
import type { TableColumn, TableDescription } from "../connections/catalog.ts";
import type { Database } from "../connections/database.ts";
import { withLastZeros } from "../connections/last-zeros.ts";
import { parametersOf } from "../values/mapping.ts";
import { RefusedError } from "../connections/database-error.ts";
import { inParts, lengthOfAll } from "../connections/round-trips.ts";
import type { Sql } from "../drivers/driver.ts";
import { columnList, literalOf } from "../drivers/sql-text.ts";
import { returningClause, valuesList } from "../drivers/standard.ts";

function generatedColumn(table: TableDescription): TableColumn {
  const column = table.columns.find(({ generated, type }) => generated && (type === "integer" || type === "decimal"));
  if (column) return column;
  throw new Error(`The table ${table.reference} has no column that numbers its rows by itself`);
}

/** Inserts rows, and gives the key that the database made for each. */
export async function insertReturning(
  database: Database,
  table: TableDescription,
  targets: TableColumn[],
  columns: Column[],
  key = generatedColumn(table),
): Promise<Column> {
  const verb = await database.insertVerb(table.quoted);
  const insert = `${verb} INTO ${table.quoted} (${columnList(targets)}) VALUES (${targets.map(() => "?").join()})`;
  const text = database.dialect.returning(insert, key.quoted);
  const sent = withLastZeros(columns, targets, database);
  const statements = Array.from({ length: columns[0].length }, (_, row) => ({
    text,
    parameters: parametersOf(sent, row),
  }));
  const keys = await database.queryAll(statements, [{ name: key.name, type: "integer" }], { oneResultEach: true });
  if (keys.length !== statements.length)
    throw new Error(`The table ${table.reference} did not give a key for each row`);
  return keys.columns[0];
}

export interface NewRows {
  /** Their values, by column. There may be none, and then each row has only defaults. */
  written: Map<TableColumn, Column>;
  count: number;
}

/** Inserts rows, and gives what the `wanted` columns then hold for each. */
export async function insertAndRead(
  database: Database,
  table: TableDescription,
  { written, count }: NewRows,
  wanted: TableColumn[],
): Promise<Column[]> {
  const { dialect } = database;
  const targets = [...written.keys()];
  const columns = [...written.values()];
  const load = () => database.insert({ table: table.quoted, targets, columns, rows: rowRange(0, count) });
  const returns = wanted.length > 0 ? await database.returnedRows() : undefined;
  if (!returns) {
    if (targets.length === 0) throw new Error(`No value is given for a new row of ${table.reference}`);
    const made = wanted.find(({ generated }) => generated);
    const unknown = wanted.find((column) => column !== made && !written.has(column));
    if (unknown)
      throw new Error(
        `"${database.name}" does not tell what it puts in ${table.reference}.${unknown.name}. Give that column a value`,
      );
    const keys = await (made ? insertReturning(database, table, targets, columns, made) : load());
    return wanted.map((column) => (column === made ? (keys as Column) : written.get(column)!));
  }
  const rows = Array.from({ length: count }, (_, row) => parametersOf(columns, row));
  const verb = await database.insertVerb(table.quoted);
  const insert = (values: string) => returningClause(`${verb} INTO ${table.quoted} ${values}`, columnList(wanted));
  const listing = (tuples: string[][]) =>
    insert(`(${columnList(targets.length > 0 ? targets : [wanted[0]])}) VALUES ${valuesList(tuples)}`);
  let statements: Sql[];
  if (returns === "in-order") {
    const literals = rows.map((row) => (row.length > 0 ? row.map((value) => literalOf(dialect, value)) : ["DEFAULT"]));
    statements = Array.from(inParts(literals, lengthOfAll, Infinity), (part) => ({ text: listing(part) }));
  } else {
    const text = targets.length > 0 ? listing([targets.map(() => "?")]) : insert("DEFAULT VALUES");
    statements = rows.map((parameters) => ({ text, parameters }));
  }
  const fields = wanted.map(({ name, type }) => ({ name, type }));
  const read = await database.queryAll(statements, fields, { oneResultEach: returns !== "in-order" });
  if (read.length !== count) throw new RefusedError("REFUSED", `The table ${table.reference} did not take the row`);
  for (const [, failure] of read.failures) throw new RefusedError("REFUSED", describeFailure(failure));
  return read.columns;
}
