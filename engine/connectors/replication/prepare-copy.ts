import { SettingError } from "../../base/errors.ts";
import type { Logger } from "../../base/logger.ts";
import type { TableColumn, TableDescription } from "../databases/connections/catalog.ts";
import { columnNamed, demandTable, findColumn } from "../databases/connections/catalog.ts";
import type { Database } from "../databases/connections/database.ts";
import { databaseRules } from "../databases/connections/results.ts";
import { columnList } from "../databases/drivers/sql-text.ts";
import { alter } from "../databases/tables/drift.ts";
import { alterations } from "../databases/tables/table-sql.ts";
import type { NeededField } from "../databases/tables/widening.ts";
import { mayOutgrow, SizeWatch } from "../databases/tables/widening.ts";
import { tryToDefine } from "./constraints.ts";
import type { CopyState } from "./copy-state.ts";
import type { Making } from "./definitions.ts";
import { createCopySql } from "./definitions.ts";
import { BATCH_ROWS } from "./piece.ts";
import type { ReplicateSettings } from "./settings.ts";
import type { Snapshot } from "./snapshot.ts";
import type { Ends, SourceTable } from "./source-table.ts";
import { readColumnRules } from "./structure.ts";

/** Makes a copy, and keeps its columns able to hold its source's. */

const LONGEST_TEXT = 2 ** 30;

export async function createCopy(ends: Ends, table: SourceTable, making: Making): Promise<void> {
  const { target } = ends;
  const statements = createCopySql(ends, table, making);
  for (const statement of statements.slice(0, -1)) await target.execute(statement);
  const refusal = await tryToDefine(target, statements.at(-1)!);
  if (!refusal) return;
  if (await tryToDefine(target, createCopySql(ends, table, { ...making, unsized: true }).at(-1)!))
    throw new Error(`The table ${table.target} cannot be made in "${target.name}": ${refusal}`);
  table.notCarried.add("the lengths of its texts, which together are too large for a row");
}

export interface Fitting {
  target: Database;
  table: SourceTable;
  settings: ReplicateSettings;
  log: Logger;
  /** Missing for a copy that has just been made or taken over. */
  before?: CopyState;
  isNew: boolean;
}

async function apply({ target, settings, log, isNew }: Fitting, copy: TableDescription, fields: NeededField[]) {
  const needed = alterations(target, copy, fields, true);
  const mayAlter = ({ name }: NeededField) => settings.alterTable || isNew || findColumn(copy, name)?.grows;
  const refused = fields.find((field) => !mayAlter(field) && alterations(target, copy, [field]).length > 0);
  if (refused) {
    const fault = `The column ${refused.name} is ${findColumn(copy, refused.name) ? "too small" : "missing"} in ${copy.reference}`;
    throw new SettingError("alterTable", `${fault}. Alter the table, or turn on "Add and widen columns as needed"`);
  }
  for (const alteration of needed) {
    await alter(target, copy, alteration);
    if (alteration.done && !isNew) log.basic(`${alteration.done} in the table ${copy.reference}`);
  }
  return needed.length > 0 ? demandTable(target, copy.reference) : copy;
}

/** Throws for a column that the source has lost, unless that is allowed. Gives those that are left behind. */
function lostColumns({ table, settings, before }: Fitting, copy: TableDescription): string[] {
  const current = new Set(table.columns.map(({ field }) => findColumn(copy, field.name)));
  const lost = (before?.columns ?? [])
    .flatMap(([name]) => findColumn(copy, name) ?? [])
    .filter((each) => !current.has(each));
  const names = lost.map(({ name }) => name);
  if (names.length === 0) return names;
  const fault = `The source of ${copy.reference} has lost ${names.join(", ")}, so new rows would have null there`;
  if (settings.missingFields === "fail")
    throw new SettingError("missingFields", `${fault}. Drop that from the copy, or set "If the source loses a column"`);
  table.notes.add(`Its source has lost ${names.join(", ")}, which new rows have no value for.`);
  return names;
}

const holdsType = (column: TableColumn, { type }: NeededField) =>
  column.type === type ||
  (column.type === "text" && !column.content) ||
  (column.type === "decimal" && type === "integer");

/** Other writers leave such a column alone, as they do not fill it. */
function widenIdentity(target: Database, copy: TableDescription, { name, quoted, rest }: TableColumn) {
  const { changeColumn, declare, replication } = target.dialect;
  const declared = declare({ name, type: "integer" }, true);
  return alter(target, copy, {
    text: changeColumn!(copy.quoted, quoted, declared, `${rest} ${replication!.identityClause}`),
  });
}

/** Adds and widens columns, and lets them be null, as the source's have come to be. */
export async function followColumns(fitting: Fitting, given: TableDescription): Promise<TableDescription> {
  const { target, table, settings, before } = fitting;
  const declared = new Map(before?.columns);
  const lost = lostColumns(fitting, given);
  const changed = table.columns.filter(({ field, column }) => declared.get(field.name) !== column.declared);
  const fields = table.columns.flatMap((each): NeededField | [] =>
    changed.includes(each) || each.field.content === "enum" || !findColumn(given, each.field.name)
      ? neededFor(each.field, declared.has(each.field.name) && Boolean(findColumn(given, each.field.name)))
      : [],
  );
  if (settings.deletes === "mark" && !findColumn(given, settings.deletedColumn))
    fields.push({ name: settings.deletedColumn, type: "instant" });
  const copy = await apply(fitting, given, fields);
  for (const { field, column } of changed.filter((each) => declared.has(each.field.name))) {
    const own = columnNamed(copy, field.name);
    if (own.generated && own.range && column.range && column.range[1] > own.range[1] && settings.alterTable)
      await widenIdentity(target, copy, own);
    if (holdsType(own, field)) continue;
    const fault = `The column ${field.name} of ${table.description.reference} is now ${column.declared}, but its copy is ${own.declared}`;
    throw new Error(`${fault}. Alter that column, or drop ${copy.reference} to have it made again`);
  }
  if (!before) return copy;
  const rules = await readColumnRules(target, copy);
  const optional = table.columns.filter((each) => !each.required && !table.key.includes(each));
  for (const name of [...lost, ...optional.map(({ field }) => field.name)]) {
    const own = columnNamed(copy, name);
    if (!rules.get(own.name)?.required) continue;
    const statement = settings.alterTable && target.dialect.replication!.allowNulls?.(copy.quoted, own);
    if (statement) await alter(target, copy, { text: statement });
    else table.notes.add(`Its copy refuses null in ${name}, which its source allows.`);
  }
  return demandTable(target, copy.reference);
}

/** A field as its column must hold it. Where its type has changed, one with no size counts as larger than any. */
function neededFor(field: NeededField, isRedeclared: boolean): NeededField {
  const isUnbounded = isRedeclared && field.type === "text" && !field.content && field.length === undefined;
  return { ...field, outgrown: isRedeclared, ...(isUnbounded && { length: LONGEST_TEXT }) };
}

/**
 * Widens the columns whose sizes the source does not declare or enforce, by reading their values. `where` picks the rows
 * that may be new.
 */
export async function fitValues(
  fitting: Fitting,
  copy: TableDescription,
  snapshot: Snapshot,
  enforcesSizes: boolean,
  where = "1 = 1",
) {
  const { target, table } = fitting;
  if (!target.dialect.changeColumn) return copy;
  const options = { conventions: databaseRules(target.conventions), round: false };
  const watched = table.columns.flatMap(({ field: stated, column }) => {
    const own = columnNamed(copy, stated.name);
    const field = enforcesSizes ? stated : { ...stated, length: undefined, scale: undefined };
    const isOpen = field.type === "decimal" || (field.type === "text" && own.length !== undefined);
    return isOpen && mayOutgrow(own, field)
      ? { field, quoted: column.quoted, watch: new SizeWatch(field, own, options) }
      : [];
  });
  if (watched.length === 0) return copy;
  const query = `SELECT ${columnList(watched)} FROM ${table.description.quoted} WHERE ${where}`;
  for await (const { columns } of snapshot.read(
    query,
    watched.map(({ field }) => field),
    BATCH_ROWS,
  ))
    for (const [at, { watch }] of watched.entries()) watch.add(columns[at]);
  return apply(
    fitting,
    copy,
    watched.flatMap(({ watch }) => watch.needed ?? []),
  );
}
