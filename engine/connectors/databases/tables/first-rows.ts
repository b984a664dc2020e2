import type { BrowsedTable } from "../../../../shared/api/design.ts";
import { describeFailure } from "../../../../shared/run.ts";
import { toJson } from "../../../data/json.ts";
import { demandTable } from "../connections/catalog.ts";
import type { Database } from "../connections/database.ts";

/** So that a table of documents still fits in one answer. A multiple of four, at which base64 can be cut. */
const MOST_CHARACTERS = 20_000;

/** The first rows of a table, to be looked at. No value fails more than its own cell. */
export async function firstRowsOf(database: Database, reference: string, count: number): Promise<BrowsedTable> {
  const sql = database.dialect.firstRows(`SELECT * FROM ${(await demandTable(database, reference)).quoted}`, count);
  const fields = await database.describe(sql);
  const { columns, length, failures } = await database.queryAll(sql, fields);
  const table: BrowsedTable = { fields, rows: [] };
  for (let row = 0; row < length; row++) {
    table.rows.push({ values: columns.map((column, index) => toJson(column.get(row), fields[index])) });
  }
  for (const [index, failure] of failures) {
    const row = table.rows[index];
    const column = fields.findIndex(({ name }) => name === failure.field);
    (row.faults ??= []).push(describeFailure(failure));
    if (column < 0) continue;
    (row.marked ??= []).push(column);
    row.values[column] = failure.value ?? "unreadable";
  }
  for (const { values } of table.rows) {
    for (const [column, value] of values.entries()) {
      if (typeof value !== "string" || value.length <= MOST_CHARACTERS) continue;
      values[column] = value.slice(0, MOST_CHARACTERS);
      table.cutTo = MOST_CHARACTERS;
    }
  }
  return table;
}
