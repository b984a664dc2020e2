import { hash } from "node:crypto";
import { relative } from "node:path";
import type { Environment } from "../../sdk/environment/environment.ts";
import { resolveConnection } from "../databases/connections/connection-settings.ts";
import type { Database } from "../databases/connections/database.ts";
import { CursorColumn } from "../databases/cursors/cursor-column.ts";
import { boundsOf, valueFromEnd } from "../databases/cursors/look-back.ts";
import type { Logger } from "../../base/logger.ts";
import type { Range } from "./piece.ts";
import type { ReplicateSettings } from "./settings.ts";
import type { SourceTable } from "./source-table.ts";

/** Where a database is. Either part may change, as when a server moves or restarts, and it is still the same one. */
export type Place = { address: string; server?: string };

/** What the target keeps about a copy, in the transaction of its rows. */
export type CopyState = {
  source: Place & { table: string };
  /** Its first copy has ended, so others may be reading it. */
  isComplete: boolean;
  /** The source's columns, each with its declared type. */
  columns: [name: string, declared: string][];
  /** A cursor holds only while this stays the same. */
  signature: string;
  cursor?: CursorState;
  doubtful: Range[];
};

/** The next run reads the rows from `from` on. */
type CursorState = { from?: string; last?: string; readAt: number };

export async function placeOf(database: Database, environment: Environment): Promise<Place> {
  const { host = "localhost", port, database: name, file } = resolveConnection(database.name, environment);
  if (file)
    return { address: relative(environment.projectFolder, file).replaceAll("\\", "/"), server: database.options.file };
  const { identity } = database.dialect.replication!;
  return {
    address: `${host}${port ? `:${port}` : ""}/${name ?? ""}`,
    server: identity && (await database.value(identity)),
  };
}

export const isSamePlace = (one: Place, other: Place) =>
  one.address === other.address || (one.server !== undefined && one.server === other.server);

export function signatureOf({ columns, key, cursor }: SourceTable, { deletes, deletedColumn }: ReplicateSettings) {
  const described = columns.map(({ field, column }) => [field.name, field.type, column.declared]);
  const parts = [described, key.map(({ field }) => field.name), cursor?.field.name, deletes, deletedColumn];
  return hash("sha256", JSON.stringify(parts)).slice(0, 16);
}

/**
 * The condition for the rows that may have changed since `before`, and where the next run will start. Call it before the
 * snapshot begins.
 */
export async function advanceCursor(
  database: Database,
  { description, cursor: given }: SourceTable,
  before: CursorState | undefined,
  { lookBackMinutes }: ReplicateSettings,
  log: Logger,
): Promise<{ condition?: string; next?: CursorState }> {
  if (!given) return {};
  const cursor = new CursorColumn({ ...given.field, name: given.column.name }, database.dialect, database.conventions);
  const source = { database, cursor, table: description.quoted, log };
  const [from, last] = [before?.from, before?.last].map((text) => cursor.unspell(text, cursor.type));
  const greatest = cursor.isTime ? undefined : await valueFromEnd(source, cursor.between(from, undefined), 1);
  const bounds = await boundsOf(source, { lookBackMinutes }, { from, last }, before?.readAt);
  const spelt = (value: typeof from) => (value === undefined ? undefined : cursor.spell(value));
  const withNulls = given.required ? "" : ` OR ${cursor.withoutValue}`;
  return {
    condition: before && (from === undefined ? "1 = 1" : cursor.between(from, undefined) + withNulls),
    next: { from: spelt(bounds.from), last: spelt(greatest), readAt: bounds.readAt },
  };
}
