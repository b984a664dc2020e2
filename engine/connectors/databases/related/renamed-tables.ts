import type { TableEntry } from "../connections/catalog.ts";
import { hasNoRows, listTables } from "../connections/catalog.ts";
import type { Database } from "../connections/database.ts";
import type { RelatedTable } from "../connections/relations.ts";
import { Relations } from "../connections/relations.ts";
import { joinName, nameParts } from "../drivers/sql-text.ts";
import type { IdLog } from "./id-log.ts";
import { hasLoggedRecords } from "./sampled-records.ts";

/** The tables that a log has entries for, as it names them. */
async function tablesIn(database: Database, { schema, name }: TableEntry) {
  const quoted = [schema, name].map(database.dialect.quote).join(".");
  const rows = await database.texts(`SELECT DISTINCT target_table FROM ${quoted} WHERE target_table <> ''`, 1);
  return rows.map(([logged]) => {
    const parts = nameParts(logged);
    // A table in the log's own schema is logged by its bare name, which may itself hold a dot.
    return { quoted, logged, places: [joinName(schema, logged), ...(parts.length === 2 ? [logged] : [])] };
  });
}

type Logged = Awaited<ReturnType<typeof tablesIn>>[number];

async function hasNoRecords(database: Database, places: string[]): Promise<boolean> {
  for (const place of places) if (!(await hasNoRows(database, place))) return false;
  return true;
}

/** Whether the records that are logged for a table are in this one, and not in the table that has that name now. */
async function seemsMovedTo(database: Database, table: RelatedTable, { quoted, logged, places }: Logged) {
  if (!(await hasLoggedRecords(database, table, quoted, logged))) return false;
  for (const place of places) {
    if (await hasNoRows(database, place)) continue;
    if (await hasLoggedRecords(database, await new Relations(database).table(place), quoted, logged)) return false;
  }
  return true;
}

/** For the log of another schema. That of another database counts only if its records are found in this table. */
async function mayBeOurs(database: Database, table: RelatedTable, { quoted, logged }: Logged): Promise<boolean> {
  return (await hasLoggedRecords(database, table, quoted, logged)) ?? !database.dialect.schemasAreDatabases;
}

/** Rows would be skipped for, or linked to, records that only have the same keys as the logged ones. */
async function refuseIfReplaced(database: Database, table: RelatedTable, log: IdLog): Promise<void> {
  const { quoted } = log.table;
  if ((await hasLoggedRecords(database, table, quoted, log.nameOf(table))) !== false) return;
  const where = `WHERE target_table = ${database.dialect.literal(log.nameOf(table), "text")};`;
  throw new Error(
    `The table ${table.reference} has other records under the logged keys than those that were loaded. ` +
      `If the loaded table was renamed, run: UPDATE ${quoted} SET target_table = 'its new name' ${where} ` +
      `If its records were deleted, run: DELETE FROM ${quoted} ${where} ` +
      `If they were only edited, run: UPDATE ${quoted} SET record_hash = NULL ${where}`,
  );
}

/**
 * A table that has rows but no entries may be a logged one that was renamed, or moved from another schema. Only the user
 * can tell: a wrong guess would either load its rows again or skip new ones.
 */
export async function refuseIfRenamed(database: Database, table: RelatedTable, log: IdLog): Promise<void> {
  if (await hasNoRows(database, table.reference)) return;
  if (await log.lists(table)) return refuseIfReplaced(database, table, log);
  const entries = await tablesIn(database, log.table);
  for (const other of await listTables(database)) {
    if (other.name !== log.table.name || other.schema === log.table.schema) continue;
    // The log of another schema may be closed to this user.
    const listed = await tablesIn(database, other).catch(() => []);
    // It may be another application's, and of any shape.
    for (const entry of listed.filter(({ logged }) => logged === table.name))
      if (await mayBeOurs(database, table, entry).catch(() => false)) entries.push(entry);
  }
  const text = (value: string) => database.dialect.literal(value, "text");
  const own = log.table.quoted;
  const name = text(log.nameOf(table));
  const doubts: string[] = [];
  for (const { quoted, logged, places } of entries) {
    const isGone = await hasNoRecords(database, places);
    if (!isGone && !(await seemsMovedTo(database, table, { quoted, logged, places }))) continue;
    const where = `WHERE target_table = ${text(logged)}`;
    const forget = `DELETE FROM ${quoted} ${where};`;
    const move =
      quoted === own
        ? `UPDATE ${own} SET target_table = ${name} ${where};`
        : `INSERT INTO ${own} SELECT ${name}, source, legacy_id, new_id, row_hash, record_hash FROM ${quoted} ${where}; ${forget}`;
    doubts.push(
      `Records are logged for ${places.at(-1)}, which ${isGone ? "is gone or empty" : "has other records now"}. If it is now ${table.reference}, run: ${move} ` +
        `If it was dropped, run: ${forget}`,
    );
  }
  if (doubts.length > 0)
    throw new Error(
      `The table ${table.reference} has rows but none is logged, so they might be loaded twice. ${doubts.join(" ")}`,
    );
}
