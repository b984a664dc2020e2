import type { Field } from "../../../shared/fields.ts";
import { SettingError } from "../../base/errors.ts";
import type { TableColumn, TableDescription } from "../databases/connections/catalog.ts";
import { columnNamed, demandTable, describeTable, findColumn } from "../databases/connections/catalog.ts";
import type { Database } from "../databases/connections/database.ts";
import { fieldOfColumn } from "../databases/connections/database.ts";
import { whyNoCursor } from "../databases/cursors/cursor-column.ts";
import { joinName } from "../databases/drivers/sql-text.ts";
import type { ChosenTable } from "./choose-tables.ts";
import { copyName } from "./choose-tables.ts";
import type { ReplicateSettings } from "./settings.ts";
import type { ColumnRules, ForeignKey, Index } from "./structure.ts";
import { askOf, readColumnRules, readForeignKeys, readIndexes, sameColumns } from "./structure.ts";

export interface SourceColumn extends ColumnRules {
  column: TableColumn;
  /** Its values as they are read, under the name that the copy has for it. */
  field: Field;
}

/** A table of the source, as the snapshot has it. */
export interface SourceTable {
  description: TableDescription;
  /** The name of its copy. */
  target: string;
  columns: SourceColumn[];
  /** Empty where nothing tells its rows apart. */
  key: SourceColumn[];
  /** The source keeps two rows from having the same key. */
  enforcesKey: boolean;
  cursor?: SourceColumn;
  indexes: Index[];
  foreignKeys: ForeignKey[];
  /** Remarks for the report, as full sentences. */
  notes: Set<string>;
  /** What its copy lacks, as in `the trigger audit`. */
  notCarried: Set<string>;
}

export interface Ends {
  source: Database;
  target: Database;
  /** The settings of the source's connection. */
  sourceSettings: object;
}

/** Whether a foreign key may be on a column, at either end. The column is named as in the copy. */
export const mayBeLinked = ({ indexes, foreignKeys }: SourceTable, name: string) =>
  [...indexes, ...foreignKeys].some(({ columns }) => columns.map(copyName).includes(name));

/** The type that a column is read as, where its declaration leaves that to its values. */
async function typeAsUsed({ source, target }: Ends, table: TableDescription, column: TableColumn, copy?: TableColumn) {
  if (column.untyped && column.declared === "")
    return copy?.type ?? (await source.describe(`SELECT ${column.quoted} FROM ${table.quoted}`))[0].type;
  if (column.type !== "boolean" || !column.range) return column.type;
  if (source.dialect === target.dialect) return "integer";
  if (copy) return copy.type === "boolean" ? "boolean" : "integer";
  return source.typeAsUsed(column, [{ table: table.quoted, column: column.quoted }]);
}

async function readColumns(ends: Ends, table: TableDescription, target: string): Promise<SourceColumn[]> {
  const rules = await readColumnRules(ends.source, table);
  const copy = await describeTable(ends.target, target);
  const columns: SourceColumn[] = [];
  for (const column of table.columns) {
    const name = copyName(column.name);
    const type = await typeAsUsed(ends, table, column, copy && findColumn(copy, name));
    const own = rules.get(column.name)!;
    const required = own.required && !ends.source.dialect.replication!.mayReadNull?.(type, ends.sourceSettings);
    columns.push({ ...own, required, column, field: fieldOfColumn(name, { ...column, type }) });
  }
  return columns;
}

/** Undefined, with a note, where the table must be compared instead. */
function cursorOf(
  { dialect }: Database,
  table: SourceTable,
  { cursor, byPattern }: ChosenTable,
): SourceColumn | undefined {
  const { description, columns, key, notes } = table;
  if (!cursor) return undefined;
  const named = byPattern ? findColumn(description, cursor) : columnNamed(description, cursor);
  const found = columns.find(({ column }) => column === named);
  const fault = found && whyNoCursor(found.field, dialect);
  if (fault)
    throw new SettingError("tables", `${cursor} cannot be the cursor of ${description.reference}, as ${fault.why}`);
  if (!found) notes.add(`It has no column ${cursor}, so its rows are compared.`);
  else if (key.length === 0) notes.add("It has no key, so its rows are compared in spite of its cursor.");
  else if (description.transactional) return found;
  return undefined;
}

export async function readSourceTable(ends: Ends, chosen: ChosenTable, { deletes }: ReplicateSettings) {
  const { source } = ends;
  const description = await demandTable(source, joinName(chosen.entry.schema, chosen.entry.name));
  const columns = await readColumns(ends, description, chosen.target);
  const named = (name: string) => columns[description.columns.indexOf(columnNamed(description, name))];
  const indexes = await readIndexes(source, description);
  const unique = indexes.filter(({ kind, special }) => kind !== "" && !special);
  const own =
    unique.find(({ kind }) => kind === "primary") ??
    unique.find((index) => index.columns.every((name) => named(name).required));
  const keyNames = (chosen.key?.length ? chosen.key : own?.columns) ?? [];
  const others = await askOf(source, description, source.dialect.replication!.structure.others, 1);
  // MariaDB's JSON is text with a check of the column's name.
  const isOfType = (what: string) =>
    columns.some(({ column }) => column.content === "json" && what === `the check ${column.name}`);
  const table: SourceTable = {
    description,
    target: chosen.target,
    columns,
    key: keyNames.map(named),
    // SQLite's keys may be spelt in two ways that are one value anywhere else.
    enforcesKey: own !== undefined && sameColumns(own.columns, keyNames) && !source.dialect.looseTimes,
    indexes,
    foreignKeys: await readForeignKeys(source, description),
    notes: new Set(),
    notCarried: new Set(others.flat().filter((what) => !isOfType(what))),
  };
  if (keyNames.length === 0 && deletes === "mark") {
    const fault = `The table ${description.reference} has no key, so its deleted rows cannot be marked`;
    throw new SettingError("tables", `${fault}. List it with a "Key", or leave it out`);
  }
  if (!description.transactional)
    table.notes.add("It has no transactions, so its rows are always compared, and may be later than the snapshot.");
  return { ...table, cursor: cursorOf(source, table, chosen) };
}
