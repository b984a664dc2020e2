import { notedDecimals } from "../../drivers/decimal-notes.ts";
import type { ColumnType, Dialect } from "../../drivers/dialect.ts";
import { enumDetails } from "./enums.ts";
import { columnParts } from "./parts.ts";

/** `table` is the SQL that finds a table by the parameters for its schema and name. */
export const columnDetails =
  (table: string, typeOf: (declared: string) => ColumnType): Dialect["catalog"]["details"] =>
  async (entry, columns, ask) => {
    const details = await enumDetails(table)!(entry, columns, ask);
    if (columns.some(({ type, declared }) => type === "text" && !/^(text|character varying(\(\d+\))?)$/.test(declared)))
      for (const [column, parts] of await columnParts(table, entry, typeOf, ask))
        details.set(column, { ...details.get(column), parts });
    if (!columns.some(({ declared }) => declared === "numeric")) return details;
    const query = `SELECT attname, col_description(attrelid, attnum) FROM pg_attribute
      WHERE attrelid = ${table} AND atttypid = 'numeric'::regtype AND NOT attisdropped`;
    for (const [column, comment] of await ask(query, 2, [entry.schema, entry.name]))
      details.set(column, { ...notedDecimals(comment) });
    return details;
  };
