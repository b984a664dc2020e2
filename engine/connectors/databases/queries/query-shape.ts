import type { Field } from "../../../../shared/fields.ts";
import { findField } from "../../../../shared/fields.ts";
import { describeTable, listIndexes, listUniqueKeys } from "../connections/catalog.ts";
import type { Database } from "../connections/database.ts";
import type { Dialect } from "../drivers/dialect.ts";
import { masked, nameParts } from "../drivers/sql-text.ts";

/** The masked text with all that is in brackets as underscores too. */
function outermost(code: string): string {
  let depth = 0;
  return code.replaceAll(/[^]/g, (mark) => {
    if (mark === "(") depth++;
    const shown = depth > 0 ? "_" : mark;
    if (mark === ")") depth--;
    return shown;
  });
}

/** An ORDER BY that needs only the query's own columns, as it is written outside the query. */
function orderOutside(order: string, { quote }: Dialect, fields: Field[]): string | undefined {
  const items = order.split(",").map((item) => {
    const [, name = "", direction = ""] = /^\s*([^\s.()]+)(\s+(?:ASC|DESC))?\s*$/i.exec(item) ?? [];
    const field = fields[findField(fields, nameParts(name)[0])];
    return field && quote(field.name) + direction;
  });
  return items.every(Boolean) ? items.join(", ") : undefined;
}

/** What must be known of a user's query to put a condition around it. */
export function shapeOf(text: string, dialect: Dialect, fields: Field[]) {
  const code = masked(text, dialect.syntax);
  const outer = outermost(code);
  const from = /\bFROM\s+([^\s(),;]+)/di;
  const [start, end] = from.exec(code)?.indices![1] ?? [];
  const firstTable = start === undefined ? undefined : text.slice(start, end);
  const isPlain = /^\s*SELECT\b[^]*?\bFROM\s+[^\s,]+(\s+(AS\s+)?\w+)?\s*(\b(WHERE|ORDER)\b|$)/i.test(outer);
  const readsOne = isPlain && from.exec(outer)?.indices![1]![0] === start && !/\b(JOIN|UNION|GROUP)\b/i.test(outer);
  const ordering = /\bORDER\s+BY\b/i.exec(outer);
  const order = ordering && orderOutside(text.slice(ordering.index + ordering[0].length), dialect, fields);
  const table = `(${text.slice(0, ordering?.index)}\n) cursored`;
  // Some servers drop the order of an inner query, unless it has a limit.
  const ordered = ordering && !order ? `(${dialect.firstRows(`${text}\n`, Number.MAX_SAFE_INTEGER)}) cursored` : table;
  return {
    firstTable,
    onlyTable: readsOne ? firstTable : undefined,
    isOrdered: ordering !== null,
    isLimited: /\b(LIMIT\s+\d|OFFSET\s+\d|FETCH\s+(FIRST|NEXT)\b|SELECT\s+TOP\b)/i.test(outer),
    /** The query without its order, to follow FROM. */
    table,
    /** Its rows that meet a condition, in another order than its own. */
    ordered: (condition: string | undefined, by: string) =>
      `SELECT * FROM ${table} ${condition ? `WHERE ${condition} ` : ""}ORDER BY ${by}`,
    where: (condition: string) => `SELECT * FROM ${ordered} WHERE ${condition}${order ? ` ORDER BY ${order}` : ""}`,
  };
}

/** The unique keys and the indexes of a query's one table, as far as the query gives their columns. */
export async function keysOfTable(database: Database, name: string | undefined, fields: Field[]) {
  const table = name ? await describeTable(database, name) : undefined;
  const isGiven = (columns: string[]) => columns.every((column) => findField(fields, column) >= 0);
  const isFilled = (column: string) =>
    table!.columns.some(({ name: own, required, generated }) => own === column && (required || generated));
  return {
    unique: table ? (await listUniqueKeys(database, table)).filter(isGiven) : [],
    indexes: table ? (await listIndexes(database, table)).filter(isGiven) : [],
    hasNoNulls: (columns: string[]) => columns.every(isFilled),
  };
}
