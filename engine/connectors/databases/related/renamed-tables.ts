import type { TableEntry } from "../connections/catalog.ts";
import { describeTable, hasNoRows, listTables } from "../connections/catalog.ts";
import type { Database } from "../connections/database.ts";
import type { RelatedTable } from "../connections/relations.ts";
import { joinName, nameParts } from "../drivers/sql-text.ts";
import type { IdLog } from "./id-log.ts";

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

async function isGone(database: Database, places: string[]): Promise<boolean> {
  for (const place of places) if (await describeTable(database, place)) return false;
  return true;
}

/**
 * A table that has rows but no entries may be a logged one that was renamed, or moved from another schema. Only the user
 * can tell: a wrong guess would either load its rows again or skip new ones.
 */
export async function refuseIfRenamed(database: Database, table: RelatedTable, log: IdLog): Promise<void> {
  if ((await hasNoRows(database, table.reference)) || (await log.lists(table))) return;
  const entries = await tablesIn(database, log.table);
  for (const other of await listTables(database)) {
    if (other.name !== log.table.name || other.schema === log.table.schema) continue;
    // The log of another schema may be closed to this user.
    const listed = await tablesIn(database, other).catch(() => []);
    entries.push(...listed.filter(({ logged }) => logged === table.name));
  }
  const text = (value: string) => database.dialect.literal(value, "text");
  const own = log.table.quoted;
  const name = text(log.nameOf(table));
  const doubts: string[] = [];
  for (const { quoted, logged, places } of entries) {
    if (!(await isGone(database, places))) continue;
    const where = `WHERE target_table = ${text(logged)}`;
    const forget = `DELETE FROM ${quoted} ${where};`;
    const move =
      quoted === own
        ? `UPDATE ${own} SET target_table = ${name} ${where};`
        : `INSERT INTO ${own} SELECT ${name}, source, legacy_id, new_id FROM ${quoted} ${where}; ${forget}`;
    doubts.push(
      `Records are logged for ${places.at(-1)}, which is no longer there. If it is now ${table.reference}, run: ${move} ` +
        `If it was dropped, run: ${forget}`,
    );
  }
  if (doubts.length > 0)
    throw new Error(
      `The table ${table.reference} has rows but none is logged, so they might be loaded twice. ${doubts.join(" ")}`,
    );
}
