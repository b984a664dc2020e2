import { hash } from "node:crypto";
import { isCode } from "../../../data/codes.ts";
import type { Field } from "../../../../shared/fields.ts";
import { findField } from "../../../../shared/fields.ts";
import type { TableColumn, TableDescription } from "../connections/catalog.ts";
import { describeTable } from "../connections/catalog.ts";
import type { Database } from "../connections/database.ts";
import { nameParts } from "../drivers/sql-text.ts";

/** What writing a definition needs of a database, which is no connection. */
type Naming = Pick<Database, "dialect" | "quoteNew">;

export interface TableShape {
  /** The columns that are wanted, as fields. */
  fields: Field[];
  /** Columns that rows are found by, and that a new table gets an index on. */
  keys?: string[];
  /** No two rows have the same `keys`. */
  unique?: boolean;
  /** A column that numbers the rows: by itself if `generated`. */
  primaryKey?: { name: string; generated: boolean };
}

/** A name that is cut short ends with a hash of the whole, so that it stays distinct. */
function shortened(name: string, bytes: number): string {
  if (Buffer.byteLength(name) <= bytes) return name;
  const { read } = new TextEncoder().encodeInto(name, new Uint8Array(bytes - 7));
  return `${name.slice(0, read)}_${hash("sha256", name).slice(0, 6)}`;
}

/** The table and columns are quoted. */
export function createIndexSql(database: Naming, table: string, columns: string[], unique = false): string {
  const words = [nameParts(table).at(-1), ...columns].join().match(/[\p{L}\p{N}]+/gu) ?? [];
  const { longestName = 62, indexTakesNoSchema } = database.dialect;
  const name = `${shortened(words.join("_").toLowerCase(), longestName - "_index".length)}_index`;
  const on = indexTakesNoSchema ? database.quoteNew(nameParts(table).at(-1)!) : table;
  return `CREATE ${unique ? "UNIQUE " : ""}INDEX ${database.quoteNew(name)} ON ${on} (${columns.join(", ")})`;
}

const USUAL_KEY_LENGTH = 255;
const SHORTEST_KEY_LENGTH = 40;
const BYTES_OF_OTHER_KEYS = 30;
/** Of a key that no index takes whole, so many columns get one. */
const LEADING_KEYS = 3;

/** The key's fields, with the room that an index has shared among texts of no length. Undefined if it has too little. */
function fittedToIndex({ dialect }: Naming, keys: Field[]): Field[] | undefined {
  const { columns = Infinity, bytes = Infinity } = dialect.indexLimits ?? {};
  if (keys.length > columns) return undefined;
  const open = keys.filter(({ type, length }) => type === "text" && length === undefined);
  const size = ({ type, length = 0 }: Field) =>
    type === "text" ? length * 4 : type === "binary" ? USUAL_KEY_LENGTH : type === "decimal" ? BYTES_OF_OTHER_KEYS : 8;
  const left = keys.reduce((room, field) => room - size(field), bytes);
  if (left >= open.length * USUAL_KEY_LENGTH * 4) return keys;
  const length = Math.floor(left / 4 / open.length);
  if (length < SHORTEST_KEY_LENGTH) return undefined;
  return keys.map((field) => (open.includes(field) ? { ...field, length } : field));
}

export function createTableSql(database: Naming, table: string, shape: TableShape) {
  const { keys = [], unique, primaryKey } = shape;
  // A key of numbers would take the code 4000.1 for 4000.10.
  const fields = shape.fields.map((field): Field =>
    isCode(field) && keys.includes(field.name) ? { name: field.name, type: "text" } : field,
  );
  const { declare, generatedKey, tableOptions } = database.dialect;
  const quote = (name: string) => database.quoteNew(name);
  const keyFields = fields.filter(({ name }) => keys.includes(name));
  const fitted = fittedToIndex(database, keyFields);
  const definitions = fields.map((field) => {
    const at = keyFields.indexOf(field);
    return `${quote(field.name)} ${declare(fitted?.[at] ?? field, at >= 0)}`;
  });
  if (primaryKey) {
    const given = `${declare({ name: primaryKey.name, type: "integer" }, true)} NOT NULL PRIMARY KEY`;
    definitions.unshift(`${quote(primaryKey.name)} ${primaryKey.generated ? generatedKey : given}`);
  }
  const quoted = database.quoteNew(...nameParts(table));
  const create = `CREATE TABLE ${quoted} (\n  ${definitions.join(",\n  ")}\n)${tableOptions ? ` ${tableOptions}` : ""}`;
  if (keys.length === 0) return [create];
  const indexed = fitted ? keys : keys.slice(0, LEADING_KEYS);
  return [create, createIndexSql(database, quoted, indexed.map(quote), unique && indexed.length === keys.length)];
}

/** The field that a column must be widened to, if it is too small for this one. Nothing is ever narrowed. */
function widened(column: TableColumn, field: Field): Field | undefined {
  if (column.type !== field.type || column.length === undefined || field.length === undefined) return undefined;
  if (field.type !== "decimal") return field.length > column.length ? field : undefined;
  const has = column.scale ?? 0;
  const needs = field.scale ?? 0;
  const scale = Math.max(has, needs);
  const length = Math.max(column.length - has, field.length - needs) + scale;
  return length > column.length ? { ...field, length, scale } : undefined;
}

export function alterTableSql(database: Database, table: TableDescription, fields: Field[]): string[] {
  const { dialect } = database;
  return fields.flatMap((field) => {
    const column = table.columns[findField(table.columns, field.name)];
    if (!column)
      return dialect.addColumn(table.quoted, `${database.quoteNew(field.name)} ${dialect.declare(field, false)}`);
    const wider = column.generated ? undefined : widened(column, field);
    return (
      (wider && dialect.changeColumn?.(table.quoted, column.quoted, dialect.declare(wider, false), column.rest)) ?? []
    );
  });
}

/** The script that creates a table, or adds and widens its columns. It is empty if the table fits already. */
export async function tableSql(database: Database, table: string, shape: TableShape): Promise<string> {
  const found = await describeTable(database, table);
  const statements = found ? alterTableSql(database, found, shape.fields) : createTableSql(database, table, shape);
  return statements.map((statement) => `${statement};`).join("\n");
}
