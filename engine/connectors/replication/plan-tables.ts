import { sameName } from "../../../shared/names.ts";
import { SettingError, withFixes } from "../../base/errors.ts";
import type { Logger } from "../../base/logger.ts";
import type { TableColumn, TableDescription } from "../databases/connections/catalog.ts";
import { columnNamed, demandTable, describeTable, findColumn, locateTable } from "../databases/connections/catalog.ts";
import type { Database } from "../databases/connections/database.ts";
import { columnList, joinName } from "../databases/drivers/sql-text.ts";
import type { StateTable } from "../state/state-table.ts";
import type { Pair } from "./constraints.ts";
import { addKey } from "./constraints.ts";
import type { CopyState, Place } from "./copy-state.ts";
import { advanceCursor, isSamePlace, signatureOf } from "./copy-state.ts";
import { linksOf, noteLostRules } from "./definitions.ts";
import type { Range, TablePlan } from "./piece.ts";
import { BATCH_BYTES, BATCH_ROWS, cutRanges } from "./piece.ts";
import { createCopy, fitValues, followColumns } from "./prepare-copy.ts";
import type { ReplicateSettings } from "./settings.ts";
import type { Snapshot } from "./snapshot.ts";
import { sizeOf } from "./snapshot.ts";
import type { Ends, SourceTable } from "./source-table.ts";
import { mayBeLinked } from "./source-table.ts";
import { askOf, sameColumns } from "./structure.ts";

const STATE_NAME = "replicate";
const SAMPLED_ROWS = 10;
const MOST_RANGES = 10_000;

export interface Planning extends Ends {
  settings: ReplicateSettings;
  states: StateTable;
  places: { source: Place; target: Place };
  log: Logger;
  /** When the run began, in microseconds. */
  time: number;
}

/** A table, and what is known of its copy before the snapshot begins. */
export interface Surveyed {
  source: SourceTable;
  existing?: TableDescription;
  /** Under which the target keeps the copy's state. */
  subject: string;
  /** Missing if the copy is new, or is taken over. */
  before?: CopyState;
  /** What to store once the copy is up to date, with the ranges that are doubtful by then. */
  next: CopyState;
  /** Picks the rows that may have changed. Missing if all must be compared. */
  condition?: string;
}

export interface Planned extends Surveyed, Pair {
  plan: TablePlan;
  /** Others may be reading it, so it changes in one transaction with all such copies. */
  isLive: boolean;
}

export const saveState = (states: StateTable, { subject }: Surveyed, state: CopyState) =>
  states.write(subject, STATE_NAME, state);

async function refuseOthersRows({ target, settings }: Planning, copy: TableDescription, state?: CopyState) {
  if (copy.view) throw new Error(`${copy.reference} in "${target.name}" is a view, where a table is needed`);
  if (!copy.transactional) throw new Error(`The table ${copy.reference} has no transactions, so it cannot be a copy`);
  const hasRows = (await target.texts(target.dialect.firstRows(`SELECT 1 FROM ${copy.quoted}`, 1), 1)).length > 0;
  if (settings.takeOver || !hasRows) return;
  const whose = state
    ? `is a copy of ${state.source.table} at ${state.source.address}`
    : "has rows that Replicate did not write";
  const advice = `To replace its rows, turn on "Take over tables that hold other rows". To keep them, choose another schema or name`;
  const error = new SettingError("takeOver", `The table ${copy.reference} in "${target.name}" ${whose}. ${advice}`);
  throw withFixes(error, [{ label: "Take over such tables", settings: { takeOver: true } }]);
}

/** Changes nothing, so that a table which is refused leaves the target as it was. */
export async function survey(planning: Planning, source: SourceTable): Promise<Surveyed> {
  const { target, settings, states, places, log } = planning;
  const { schema, name, reference } = source.description;
  const existing = await describeTable(target, source.target);
  const located = await locateTable(target, source.target);
  const isItself = places.source.server === places.target.server && existing?.quoted === source.description.quoted;
  if (isItself)
    throw new SettingError("to", `The table ${reference} would be copied onto itself. Choose another target or schema`);
  if (settings.deletes === "mark" && findColumn(source.description, settings.deletedColumn))
    throw new SettingError("deletedColumn", `The table ${reference} has a column ${settings.deletedColumn} of its own`);
  const subject = `copy ${located.name}`;
  const stored = (await states.read(subject)).get(STATE_NAME) as CopyState | undefined;
  const origin = { ...places.source, table: joinName(schema, name) };
  const isOwn = existing && stored?.source.table === origin.table && isSamePlace(stored.source, origin);
  if (existing && (!isOwn || existing.view)) await refuseOthersRows(planning, existing, stored);
  const before = isOwn ? stored : undefined;
  const signature = signatureOf(source, settings);
  const holds = before?.signature === signature && !settings.compareAll;
  const { condition, next } = await advanceCursor(
    planning.source,
    source,
    holds ? before.cursor : undefined,
    settings,
    log,
  );
  const columns = source.columns.map(({ field, column }): [string, string] => [field.name, column.declared]);
  const state = { source: origin, isComplete: true, columns, signature, cursor: next, doubtful: [] };
  const lacksColumns = existing && source.columns.some(({ field }) => !findColumn(existing, field.name));
  return { source, existing, subject, before, next: state, condition: lacksColumns ? undefined : condition };
}

/** Whether the source has changed the type of a column that a foreign key may be on. */
export function hasRetypedKey({ source, before }: Surveyed): boolean {
  const declared = new Map(before?.columns);
  return source.columns.some(
    ({ field, column }) =>
      mayBeLinked(source, field.name) && (declared.get(field.name) ?? column.declared) !== column.declared,
  );
}

function isWhole({ dialect }: Database, { type, scale }: Pick<TableColumn, "type" | "scale">): boolean {
  return type === "integer" || (type === "decimal" && scale === 0 && dialect.changeColumn !== undefined);
}

/** Judges by a table's first rows how many to move at once. */
async function batchRowsOf({ description, columns }: SourceTable, snapshot: Snapshot): Promise<number> {
  const fields = columns.map(({ field }) => field);
  const query = `SELECT ${columnList(description.columns)} FROM ${description.quoted}`;
  const sample = await snapshot.use((database) =>
    database.queryAll(database.dialect.firstRows(query, SAMPLED_ROWS), fields),
  );
  return Math.min(Math.ceil((BATCH_BYTES * sample.length) / sizeOf(sample)) || BATCH_ROWS, BATCH_ROWS);
}

function referencesOf({ source, target }: Ends, table: SourceTable, copy: TableDescription): TablePlan["references"] {
  const names = table.foreignKeys.flatMap(({ changesRows, columns }) => (changesRows ? columns : []));
  if (!table.cursor || names.length === 0) return undefined;
  const referring = table.columns.filter(({ column }) => names.some((name) => sameName(name, column.name)));
  const all = [...new Set([...table.key, ...referring])];
  return {
    columns: all.map((column) => table.columns.indexOf(column)),
    areWhole: all.every(
      ({ field }) => !field.content && isWhole(source, field) && isWhole(target, columnNamed(copy, field.name)),
    ),
  };
}

function planOf(
  { settings, time, ...ends }: Planning,
  table: SourceTable,
  copy: TableDescription,
  batchRows: number,
): TablePlan {
  const [first] = table.key;
  const isIndexed = table.indexes.some(
    ({ columns, special }) => !special && sameColumns([columns[0]], [first?.column.name]),
  );
  const isNumber = first && !first.field.content && isWhole(ends.source, first.field);
  return {
    name: table.description.reference,
    source: table.description.quoted,
    target: joinName(copy.schema, copy.name),
    columns: table.columns.map(({ field, column }) => ({ field, quoted: column.quoted })),
    key: table.key.map((column) => table.columns.indexOf(column)),
    hasRanges: isIndexed && isNumber && isWhole(ends.target, columnNamed(copy, first.field.name)),
    references: referencesOf(ends, table, copy),
    batchRows,
    deletes: settings.deletes,
    mark: settings.deletes === "mark" ? { column: settings.deletedColumn, time } : undefined,
  };
}

/** Makes or alters a table's copy, so that it is ready for rows. */
export async function prepare(
  planning: Planning,
  surveyed: Surveyed,
  all: SourceTable[],
  snapshot: Snapshot,
  unlink: () => Promise<void>,
): Promise<Planned> {
  const { target, settings, states, log } = planning;
  const { source, existing, before, next, condition } = surveyed;
  const links = linksOf(target, source, all, settings.deletes === "remove");
  noteLostRules(planning, source);
  if (!existing) {
    // The state comes first, so that a run which is killed leaves no table that the next would not know for its own.
    await saveState(states, surveyed, { ...next, isComplete: false });
    await createCopy(planning, source, {
      links,
      mark: settings.deletes === "mark" ? settings.deletedColumn : undefined,
    });
  }
  const fitting = { target, table: source, settings, log, before, isNew: !existing, unlink };
  const declared = existing ? await followColumns(fitting, existing) : await demandTable(target, source.target);
  const enforcesSizes = planning.source.dialect.changeColumn !== undefined;
  const copy = await fitValues(
    fitting,
    declared,
    snapshot,
    enforcesSizes,
    before?.isComplete && before.doubtful.length === 0 ? condition : undefined,
  );
  if (existing) await addKey(target, { source, copy, links });
  const isLive = existing !== undefined && before?.isComplete !== false;
  return {
    ...surveyed,
    copy,
    links,
    plan: planOf(planning, source, copy, await batchRowsOf(source, snapshot)),
    isLive,
  };
}

/** Cuts a table into ranges of about `rangeRows` rows each, if its keys are evenly spread. */
export function rangesOf({ source, plan }: Planned, snapshot: Snapshot, rangeRows: number): Promise<Range[]> {
  return snapshot.use(async (database) => {
    if (!plan.hasRanges) return [{}];
    const { quoted } = source.key[0].column;
    const end = (of: string) => `(SELECT ${of}(${quoted}) FROM ${plan.source})`;
    const [ends] = await database.texts(`SELECT ${end("MIN")}, ${end("MAX")}`, 2);
    if (!ends.every((each) => /^-?\d+$/.test(each))) return [{}];
    const { size } = database.dialect.replication!.structure;
    const [[estimate] = []] = size ? await askOf(database, source.description, size, 1) : [];
    const rows = Number(estimate ?? (await database.value(`SELECT COUNT(*) FROM ${plan.source}`)));
    return cutRanges(BigInt(ends[0]), BigInt(ends[1]), Math.min(Math.ceil(rows / rangeRows), MOST_RANGES));
  });
}
