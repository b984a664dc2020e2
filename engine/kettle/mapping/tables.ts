import type { Comparison } from "../../connectors/databases/keys/key-settings.ts";
import { qualified } from "../../connectors/databases/drivers/sql-text.ts";
import type { MappingContext } from "./mapping.ts";
import { numberOrVariable } from "./values.ts";
import type { XmlNode } from "./xml.ts";

/** What the mappings of database steps have in common. */

export function tableOf(node: XmlNode) {
  const table = node.text("table", "lookup/table");
  return {
    connection: node.text("connection"),
    table: table && qualified(node.text("schema", "lookup/schema", "shema"), table),
  };
}

/** A limit or commit size, where 0 means none. */
export function positive(node: XmlNode, ...paths: string[]): number | string | undefined {
  const value = numberOrVariable(node, ...paths);
  return typeof value === "number" && value <= 0 ? undefined : value;
}

/** Kettle leaves rounding to the database. */
export const writingOf = (node: XmlNode) => ({ ...tableOf(node), commitRows: positive(node, "commit"), round: true });

const comparisons: Record<string, Comparison> = {
  "= ~NULL": "same",
  LIKE: "like",
  BETWEEN: "between",
  "IS NULL": "null",
  "IS NOT NULL": "not-null",
};

export function keysOf(node: XmlNode, context: MappingContext) {
  return node.all("lookup/key").map((key) => {
    const condition = key.text("condition")?.trim().toUpperCase() || "=";
    const comparison = comparisons[condition] ?? condition;
    if (!/^[<=>]+$/.test(condition) && !comparisons[condition]) context.unsupported(`The comparison ${condition}`);
    return {
      column: key.text("field"),
      comparison,
      field: comparison.endsWith("null") ? undefined : key.text("name"),
      upperField: comparison === "between" ? key.text("name2") : undefined,
    };
  });
}

/** The SQL of a step that may have been told to leave variables alone. */
export function sqlOf(node: XmlNode, replacesVariables: string, context: MappingContext): string | undefined {
  const sql = node.text("sql");
  if (!node.flag(replacesVariables) && sql?.includes("${")) context.differs("Variables in the SQL are always replaced");
  return sql;
}
