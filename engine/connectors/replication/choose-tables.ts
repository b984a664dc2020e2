import { isTablePattern, matchesTable, STATE_TABLE } from "../../../shared/table-patterns.ts";
import { SettingError } from "../../base/errors.ts";
import type { TableEntry } from "../databases/connections/catalog.ts";
import { listTables, locateTable } from "../databases/connections/catalog.ts";
import type { Database } from "../databases/connections/database.ts";
import { joinName } from "../databases/drivers/sql-text.ts";
import { shortened } from "../databases/drivers/long-names.ts";
import type { ReplicateSettings, TableSetting } from "./settings.ts";

/** A table of the source, and what the settings say of it. */
export interface ChosenTable extends Omit<TableSetting, "name" | "as"> {
  entry: TableEntry;
  byPattern: boolean;
  /** The copy, after its schema if the settings name one. */
  target: string;
}

const LONGEST_NAME = 63;

/** A name that every database keeps whole. */
export const copyName = (name: string) => shortened(name, LONGEST_NAME);

/** The tables that the settings name. A table's own line counts before a pattern, and an earlier pattern before a later. */
export async function chooseTables(source: Database, settings: ReplicateSettings) {
  const { partitions } = source.dialect.replication!;
  const all = await listTables(source);
  const parts = new Set((partitions ? await source.texts(partitions, 2) : []).map((part) => joinName(...part)));
  const offered = all.filter(
    (entry) =>
      !entry.view &&
      entry.name !== STATE_TABLE &&
      !parts.has(joinName(entry.schema, entry.name)) &&
      !settings.except.some((pattern) => matchesTable(pattern, entry)),
  );
  const chosen = new Map<TableEntry, ChosenTable>();
  const notes: string[] = [];
  for (const [at, { name, as, ...rest }] of settings.tables.entries()) {
    const byPattern = isTablePattern(name);
    const located = byPattern ? undefined : await locateTable(source, name);
    const found = located
      ? all.filter((entry) => entry.schema === located.schema && entry.name === located.name)
      : offered.filter((entry) => matchesTable(name, entry));
    const place = ["tables", at, "name"];
    if (found.length === 0 && !byPattern)
      throw new SettingError(place, `There is no table ${name} in "${source.name}"`);
    if (found.length === 0) notes.push(`No table of "${source.name}" matches ${name}.`);
    for (const entry of found) {
      const earlier = chosen.get(entry);
      if (earlier && byPattern) continue;
      if (earlier && !earlier.byPattern) throw new SettingError(place, `The table ${name} is listed twice`);
      const target = joinName(...(settings.schema ? [settings.schema] : []), copyName(as ?? entry.name));
      chosen.set(entry, { ...rest, entry, byPattern, target });
    }
  }
  const tables = [...chosen.values()];
  if (tables.length === 0) throw new SettingError("tables", notes.join(" "));
  refuseSameCopy(tables);
  return { tables, notes };
}

function refuseSameCopy(tables: ChosenTable[]): void {
  const seen = new Map<string, string>();
  for (const { entry, target } of tables) {
    const other = seen.get(target.toLowerCase());
    if (other) {
      const fault = `The tables ${other} and ${entry.reference} would both be copied to ${target}`;
      throw new SettingError("tables", `${fault}. List one of them with another "Name of the copy"`);
    }
    seen.set(target.toLowerCase(), entry.reference);
  }
}
