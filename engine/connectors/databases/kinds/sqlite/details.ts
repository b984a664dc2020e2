import type { Dialect } from "../../drivers/dialect.ts";
import { doubleQuoted } from "../../drivers/sql-text.ts";

/** Only a table's definition tells of this clause. Its other required columns refuse a null anyway, so all are marked. */
const REPLACES_NULL = /\bNOT\s+NULL\s+ON\s+CONFLICT\s+(REPLACE|IGNORE)\b/i;

export const columnDetails: Dialect["catalog"]["details"] = async ({ schema, name }, columns, ask) => {
  const required = columns.filter((column) => column.required);
  const query = `SELECT sql FROM ${doubleQuoted(schema)}.sqlite_schema WHERE type = 'table' AND name = ?`;
  const [[definition] = [""]] = required.length > 0 ? await ask(query, 1, [name]) : [];
  return new Map(REPLACES_NULL.test(definition) ? required.map((column) => [column.name, { replacesNull: true }]) : []);
};
