import { isCode } from "../../../data/codes.ts";
import type { Field } from "../../../../shared/fields.ts";
import type { TableColumn, TableDescription } from "../connections/catalog.ts";
import { describeTable, findColumn } from "../connections/catalog.ts";
import type { Database } from "../connections/database.ts";
import { decimalsNote } from "../drivers/decimal-notes.ts";
import { shortColumnName, shortened } from "../drivers/long-names.ts";
import { nameParts } from "../drivers/sql-text.ts";
import type { NeededField } from "./widening.ts";
import { newLabels, widened } from "./widening.ts";
import { namesCode } from "../../formats/detection/heading-words.ts";

/** What writing a definition needs of a database, which is no connection. */
type Naming = Pick<Database, "dialect" | "quoteNew">;

export interface TableShape {
  /** The columns that are wanted, as fields. */
  fields: Field[];
  /** Those of them that the writer can do without. */
  optional?: string[];
  /** Those of its datetimes that a new table keeps as instants, if it can. */
  zoned?: string[];
  /** Columns that rows are found by, and that a new table gets an index on. */
  keys?: string[];
  /** No two rows have the same `keys`. */
  unique?: boolean;
  /** A column that numbers the rows: by itself if `generated`. */
  primaryKey?: { name: string; generated: boolean };
  /** The fields are whichever arrive, and new rows get nothing else. So one may have vanished. */
  byName?: boolean;
  /** The table's writer widens columns as it goes, so a decimal of unknown size need not be given all the digits. */
  grows?: boolean;
}

const quoteColumn = (database: Naming, name: string) =>
  database.quoteNew(database.dialect.isTooLongName?.(name) ? shortColumnName(name) : name);

function indexName(database: Naming, table: string, columns: string[]): string {
  const words = [nameParts(table).at(-1), ...columns].join().match(/[\p{L}\p{N}]+/gu) ?? [];
  const { longestName = 62 } = database.dialect;
  return database.quoteNew(`${shortened(words.join("_").toLowerCase(), longestName - "_index".length)}_index`);
}

/** The table and columns are quoted. */
export function createIndexSql(database: Naming, table: string, columns: string[], unique = false): string {
  const on = database.dialect.indexTakesNoSchema ? database.quoteNew(nameParts(table).at(-1)!) : table;
  return `CREATE ${unique ? "UNIQUE " : ""}INDEX ${indexName(database, table, columns)} ON ${on} (${columns.join(", ")})`;
}

export const USUAL_KEY_LENGTH = 255;
const SHORTEST_KEY_LENGTH = 40;
const BYTES_OF_OTHER_KEYS = 30;
/** Of a key that no index takes whole, so many columns get one. */
const LEADING_KEYS = 3;

export const bytesInIndex = ({ type, length = 0 }: Pick<Field, "type" | "length">) =>
  type === "text" ? length * 4 : type === "binary" ? USUAL_KEY_LENGTH : type === "decimal" ? BYTES_OF_OTHER_KEYS : 8;

/** The key's fields, with the room that an index has shared among texts of no length. Undefined if it has too little. */
export function fittedToIndex({ dialect }: Naming, keys: Field[]): Field[] | undefined {
  const { columns = Infinity, bytes = Infinity } = dialect.indexLimits ?? {};
  if (keys.length > columns) return undefined;
  const open = keys.filter(({ type, length }) => type === "text" && length === undefined);
  const left = keys.reduce((room, field) => room - bytesInIndex(field), bytes);
  if (left >= open.length * USUAL_KEY_LENGTH * 4) return keys;
  const length = Math.floor(left / 4 / open.length);
  if (length < SHORTEST_KEY_LENGTH) return undefined;
  return keys.map((field) => (open.includes(field) ? { ...field, length } : field));
}

/** The digits of a decimal column that grows, until its values need more. */
const USUAL_DIGITS = 18;

/** A new column of a table, and the statements that must run before it is made. */
export function columnDefinition(database: Naming, table: string, field: Field, { isKey = false, grows = false } = {}) {
  const { declare, growthMark = "", namedEnums } = database.dialect;
  const { name, type, length, scale, detail } = field;
  const labels = type === "text" ? detail?.labels : undefined;
  const named = labels && namedEnums?.create(name, labels, nameParts(table).at(-2));
  const isSmall = grows && growthMark && type === "decimal" && (length === undefined || scale === undefined);
  const sized = isSmall
    ? { ...field, length: Math.max(length ?? 0, USUAL_DIGITS, scale ?? 0), scale: scale ?? 0 }
    : field;
  const declared = named?.declared ?? declare(sized, isKey);
  return {
    before: named ? [named.statement] : [],
    definition: `${quoteColumn(database, name)} ${declared}${isSmall || labels ? growthMark : ""}`,
  };
}

/** A column of numbers would take the code 4000.1 for 4000.10. */
const asNewColumn = (field: Field, keys: string[] = []): Field =>
  isCode(field) && (keys.includes(field.name) || namesCode(field.name)) ? { name: field.name, type: "text" } : field;

export function createTableSql(database: Naming, table: string, shape: TableShape) {
  const { keys = [], unique, primaryKey, grows } = shape;
  const zoned = (!database.dialect.narrowInstants && shape.zoned) || [];
  const fields = shape.fields.map((field): Field =>
    zoned.includes(field.name) ? { ...field, type: "instant" } : asNewColumn(field, keys),
  );
  const { declare, generatedKey, tableOptions } = database.dialect;
  const quote = (name: string) => quoteColumn(database, name);
  const keyFields = fields.filter(({ name }) => keys.includes(name));
  const fitted = fittedToIndex(database, keyFields);
  const quoted = database.quoteNew(...nameParts(table));
  const columns = fields.map((field): ReturnType<typeof columnDefinition> & { after?: string } => {
    const at = keyFields.indexOf(field);
    const made = columnDefinition(database, table, fitted?.[at] ?? field, { isKey: at >= 0, grows });
    if (!isCode(field)) return made;
    const { name, scale = 0 } = field;
    const column = { table: quoted, name: quote(name), definition: made.definition };
    return { ...made, ...database.dialect.comment?.(column, decimalsNote(scale > 1 ? scale : 0)) };
  });
  const definitions = columns.map(({ definition }) => definition);
  const types = columns.flatMap(({ before }) => before);
  if (primaryKey) {
    const given = `${declare({ name: primaryKey.name, type: "integer" }, true)} NOT NULL PRIMARY KEY`;
    definitions.unshift(`${quote(primaryKey.name)} ${primaryKey.generated ? generatedKey : given}`);
  }
  const indexed = (fitted ? keys : keys.slice(0, LEADING_KEYS)).map(quote);
  const isUnique = Boolean(unique) && indexed.length === keys.length;
  const index = { name: indexName(database, quoted, indexed), columns: indexed, isUnique, fields: keyFields };
  const inTable = keys.length > 0 ? database.dialect.indexInTable?.(index) : undefined;
  if (inTable) definitions.push(inTable);
  const create = `CREATE TABLE ${quoted} (\n  ${definitions.join(",\n  ")}\n)${tableOptions ? ` ${tableOptions}` : ""}`;
  const indexes = keys.length === 0 || inTable ? [] : [createIndexSql(database, quoted, indexed, isUnique)];
  return [...types, create, ...indexes, ...columns.flatMap(({ after }) => after ?? [])];
}

/** A statement that adds or widens a column. */
export interface Alteration {
  text: string;
  /** What it does, for the log: `Added the column city`. */
  done?: string;
  /** It takes effect only once it is committed. */
  mustCommit?: boolean;
}

function addition(database: Database, table: TableDescription, field: Field, grows: boolean): Alteration[] {
  const { before, definition } = columnDefinition(database, table.quoted, field, { grows });
  const text = database.dialect.addColumn(table.quoted, definition);
  return [...before.map((statement) => ({ text: statement })), { text, done: `Added the column ${field.name}` }];
}

function widening(
  { dialect }: Database,
  table: TableDescription,
  column: TableColumn,
  field: NeededField,
): Alteration[] {
  const { namedEnums, changeColumn, declare } = dialect;
  const wider = column.generated || !changeColumn ? undefined : widened(column, field);
  if (!wider || !changeColumn) return [];
  if (namedEnums && column.content === "enum") {
    return newLabels(column, field).map((label) => ({
      text: namedEnums.addLabel(column.declared, label),
      done: `Added the label "${label}" to the column ${column.name}`,
      mustCommit: true,
    }));
  }
  const declared = declare(wider, false);
  const done = `Widened the column ${column.name} from ${column.declared} to ${declared}`;
  return [{ text: changeColumn(table.quoted, column.quoted, declared, column.rest), done }];
}

/** What makes a table hold these fields. Nothing is ever narrowed or dropped. */
export function alterations(
  database: Database,
  table: TableDescription,
  fields: NeededField[],
  grows = false,
): Alteration[] {
  return fields.flatMap((field) => {
    const column = findColumn(table, field.name);
    return column ? widening(database, table, column, field) : addition(database, table, asNewColumn(field), grows);
  });
}

export const alterTableSql = (
  database: Database,
  table: TableDescription,
  fields: NeededField[],
  grows = false,
): string[] => alterations(database, table, fields, grows).map(({ text }) => text);

/** The script that creates a table, or adds and widens its columns. It is empty if the table fits already. */
export async function tableSql(database: Database, table: string, shape: TableShape): Promise<string> {
  const found = await describeTable(database, table);
  const statements = found
    ? alterTableSql(database, found, shape.fields, shape.grows)
    : createTableSql(database, table, shape);
  return statements.map((statement) => `${statement};`).join("\n");
}
