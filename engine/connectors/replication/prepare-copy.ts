import { SettingError } from "../../base/errors.ts";
import type { Logger } from "../../base/logger.ts";
import type { TableColumn, TableDescription } from "../databases/connections/catalog.ts";
import { columnNamed, demandTable, findColumn } from "../databases/connections/catalog.ts";
import type { Database } from "../databases/connections/database.ts";
import { databaseRules } from "../databases/connections/results.ts";
import { columnList } from "../databases/drivers/sql-text.ts";
import { alter } from "../databases/tables/drift.ts";
import { alterations, bytesInIndex, USUAL_KEY_LENGTH } from "../databases/tables/table-sql.ts";
import type { NeededField } from "../databases/tables/widening.ts";
import { mayOutgrow, SizeWatch } from "../databases/tables/widening.ts";
import { tryToDefine } from "./constraints.ts";
import type { CopyState } from "./copy-state.ts";
import type { Making } from "./definitions.ts";
import { createCopySql, keyNames } from "./definitions.ts";
import { BATCH_ROWS } from "./piece.ts";
import type { ReplicateSettings } from "./settings.ts";
import type { Snapshot } from "./snapshot.ts";
import type { Ends, SourceColumn, SourceTable } from "./source-table.ts";
import { mayBeLinked } from "./source-table.ts";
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
  /** Drops the foreign keys of all copies, as MySQL alters no column of one. They are added again at the end. */
  unlink(): Promise<void>;
}

/** Keeps the texts of the key as short as its index needs them. A row with a longer one is set aside. */
function withinKey({ target, table }: Fitting, copy: TableDescription, fields: NeededField[]): NeededField[] {
  const { bytes = Infinity } = target.dialect.indexLimits ?? {};
  const key = keyNames(table).flatMap((name) => findColumn(copy, name) ?? []);
  let spare = key.reduce((left, column) => left - bytesInIndex(column), bytes);
  return fields.map((field) => {
    const own = findColumn(copy, field.name);
    if (own?.type !== "text" || !key.includes(own) || !own.length || (field.length ?? 0) <= own.length) return field;
    const added = Math.min(field.length! - own.length, Math.floor(spare / bytesInIndex({ type: "text", length: 1 })));
    spare -= bytesInIndex({ type: "text", length: added });
    return { ...field, length: own.length + added };
  });
}

async function apply(fitting: Fitting, copy: TableDescription, wanted: NeededField[]) {
  const { target, settings, log, isNew } = fitting;
  const fields = withinKey(fitting, copy, wanted);
  const needed = alterations(target, copy, fields, true);
  const mayAlter = ({ name }: NeededField) => settings.alterTable || isNew || findColumn(copy, name)?.grows;
  const refused = fields.find((field) => !mayAlter(field) && alterations(target, copy, [field]).length > 0);
  if (refused) {
    const fault = `The column ${refused.name} is ${findColumn(copy, refused.name) ? "too small" : "missing"} in ${copy.reference}`;
    throw new SettingError("alterTable", `${fault}. Alter the table, or turn on "Add and widen columns as needed"`);
  }
  const isWidened = (field: NeededField) =>
    findColumn(copy, field.name) && alterations(target, copy, [field]).length > 0;
  if (!isNew && fields.some((field) => mayBeLinked(fitting.table, field.name) && isWidened(field)))
    await fitting.unlink();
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

/** Whether a column takes only some texts, as an enum or a UUID does, where its source has come to take others. */
function isTooStrict({ dialect, conventions }: Database, own: TableColumn, { field, column }: SourceColumn): boolean {
  if (own.type !== "text" || field.type !== "text" || own.declared === column.declared) return false;
  if (!own.content) return Boolean(own.members || (own.untyped && dialect.changeColumn));
  return ![field.content, dialect.typeOf(dialect.declare(field, false), conventions.zone).content].includes(
    own.content,
  );
}

function cannotFollow({ table }: Fitting, copy: TableDescription, { field, column }: SourceColumn): Error {
  const own = columnNamed(copy, field.name);
  const fault = `The column ${field.name} of ${table.description.reference} is now ${column.declared}, but its copy is ${own.declared}`;
  return new Error(`${fault}. Alter that column, or drop ${copy.reference} to have it made again`);
}

/** Makes plain text of the columns that are too strict. */
async function loosen(fitting: Fitting, copy: TableDescription, retyped: SourceColumn[]): Promise<TableDescription> {
  const { target, table, settings, log } = fitting;
  const { changeColumn, declare } = target.dialect;
  const strict = retyped.filter((each) => isTooStrict(target, columnNamed(copy, each.field.name), each));
  for (const each of strict) {
    if (!changeColumn || !settings.alterTable) throw cannotFollow(fitting, copy, each);
    const { name, quoted, declared, rest } = columnNamed(copy, each.field.name);
    // The copy's rows must fit until they are compared, though the source has shortened its own.
    const length = each.field.length && Math.max(each.field.length, USUAL_KEY_LENGTH);
    const text = declare({ name, type: "text", length }, table.key.includes(each));
    await alter(target, copy, { text: changeColumn(copy.quoted, quoted, text, rest) });
    log.basic(`Widened the column ${name} from ${declared} to ${text} in the table ${copy.reference}`);
  }
  return strict.length > 0 ? demandTable(target, copy.reference) : copy;
}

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
  const retyped = changed.filter(({ field }) => declared.has(field.name) && findColumn(given, field.name));
  const copy = await apply(fitting, await loosen(fitting, given, retyped), fields);
  for (const each of retyped) {
    const { field, column } = each;
    const own = columnNamed(copy, field.name);
    if (own.generated && own.range && column.range && column.range[1] > own.range[1] && settings.alterTable)
      await widenIdentity(target, copy, own);
    if (!holdsType(own, field)) throw cannotFollow(fitting, copy, each);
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
  // A default would give new rows a value that the source never had.
  for (const name of lost.filter((each) => !/^(NULL\b|$)/i.test(rules.get(each)!.usual))) {
    const { setDefault } = target.dialect.replication!;
    const statement = settings.alterTable && setDefault?.(copy.quoted, columnNamed(copy, name).quoted, "NULL");
    if (statement) await alter(target, copy, { text: statement });
    else table.notes.add(`Its copy gives new rows the default of ${name}.`);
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
    const isShortened = stated.type === "text" && (own.length ?? Infinity) < (stated.length ?? 0);
    const field = enforcesSizes && !isShortened ? stated : { ...stated, length: undefined, scale: undefined };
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
