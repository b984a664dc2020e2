import type { TableEntry } from "../databases/connections/catalog.ts";
import type { Database } from "../databases/connections/database.ts";
import { cutAtParameters } from "../databases/drivers/sql-text.ts";

/** What a table has beside the names and types of its columns. */

export interface Index {
  name: string;
  kind: "primary" | "unique" | "";
  /** It has a condition or an expression, or is not for finding equal values. */
  special: boolean;
  columns: string[];
  descending: boolean[];
}

export interface ForeignKey {
  name: string;
  columns: string[];
  parent: { schema: string; name: string };
  /** Empty for the parent's primary key. */
  parentColumns: string[];
  /** As in `ON DELETE CASCADE`. */
  actions: string[];
  /** One of its actions writes to the columns of its rows. */
  changesRows: boolean;
  /** The rows that were there before it have not been checked. */
  unchecked: boolean;
}

export interface ColumnRules {
  required: boolean;
  kind: "identity" | "computed" | "";
  /** As SQL. */
  usual: string;
}

type Named = Pick<TableEntry, "schema" | "name">;

/** Runs one of the dialect's queries of a table's structure. */
export function askOf(database: Database, { schema, name }: Named, query: string, width: number) {
  const count = cutAtParameters(query, database.dialect.syntax).length - 1;
  const values = Array.from({ length: count }, (_, at) => (at % 2 === 0 ? schema : name));
  return database.texts(query, width, values);
}

function byFirst(rows: string[][]): string[][][] {
  const groups = new Map<string, string[][]>();
  for (const row of rows) if (!groups.get(row[0])?.push(row)) groups.set(row[0], [row]);
  return [...groups.values()];
}

export async function readColumnRules(database: Database, table: Named): Promise<Map<string, ColumnRules>> {
  const rows = await askOf(database, table, database.dialect.replication!.structure.columns, 4);
  return new Map(
    rows.map(([name, required, kind, usual]) => [
      name,
      { required: required !== "", kind: kind as ColumnRules["kind"], usual },
    ]),
  );
}

export async function readIndexes(database: Database, table: Named): Promise<Index[]> {
  const rows = await askOf(database, table, database.dialect.replication!.structure.indexes, 5);
  return byFirst(rows).map((parts) => ({
    name: parts[0][0],
    kind: parts[0][1] as Index["kind"],
    special: parts.some((part) => part[2] !== ""),
    columns: parts.map((part) => part[3]),
    descending: parts.map((part) => part[4] !== ""),
  }));
}

export async function readForeignKeys(database: Database, table: Named): Promise<ForeignKey[]> {
  const rows = await askOf(database, table, database.dialect.replication!.structure.foreignKeys, 8);
  const action = (event: string, rule: string) => (/^(CASCADE|SET NULL)$/.test(rule) ? `ON ${event} ${rule}` : []);
  return byFirst(rows).map((parts) => {
    const [name, , schema, parent, , onDelete, onUpdate, unchecked] = parts[0];
    return {
      name,
      columns: parts.map((part) => part[1]),
      parent: { schema, name: parent },
      parentColumns: parts.map((part) => part[4]).filter(Boolean),
      actions: [action("DELETE", onDelete), action("UPDATE", onUpdate)].flat(),
      changesRows: onUpdate === "CASCADE" || [onDelete, onUpdate].some((rule) => rule.startsWith("SET")),
      unchecked: unchecked !== "",
    };
  });
}

export const sameColumns = (one: string[], other: string[]) =>
  JSON.stringify(one).toLowerCase() === JSON.stringify(other).toLowerCase();
