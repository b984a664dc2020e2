import type { Column } from "../../../data/column.ts";
import type { TableColumn, TableDescription } from "../connections/catalog.ts";
import type { Database } from "../connections/database.ts";
import { parametersOf } from "../values/mapping.ts";
import { columnList } from "../drivers/sql-text.ts";

export function generatedColumn(table: TableDescription): TableColumn {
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
  const insert = `INSERT INTO ${table.quoted} (${columnList(targets)}) VALUES (${targets.map(() => "?").join()})`;
  const text = database.dialect.returning(insert, key.quoted);
  const statements = Array.from({ length: columns[0].length }, (_, row) => ({
    text,
    parameters: parametersOf(columns, row),
  }));
  const keys = await database.queryAll(statements, [{ name: key.name, type: "integer" }], { oneResultEach: true });
  if (keys.length !== statements.length)
    throw new Error(`The table ${table.reference} did not give a key for each row`);
  return keys.columns[0];
}
