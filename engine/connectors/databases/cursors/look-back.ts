import { formatDuration } from "../../../../shared/run-words.ts";
import type { Logger } from "../../../base/logger.ts";
import type { Exact } from "../../../data/exact.ts";
import type { Database } from "../connections/database.ts";
import type { CursorColumn } from "./cursor-column.ts";
import { DAY, HOUR, later, MINUTE, startOfDay } from "./cursor-column.ts";
import type { Bounds, LoadedRows } from "./loaded-rows.ts";
import { isAtLeast } from "./loaded-rows.ts";

export const LOOK_BACK_ROWS = 10_000;

/** No wall clock is further ahead of UTC. */
const MOST_OFFSET = 14 * HOUR;
/** And none is further behind. */
const LEAST_OFFSET = -12 * HOUR;

export interface LookBack {
  lookBackMinutes?: number;
  lookBackRows?: number;
}

interface OpenTransactions {
  /** The age of the oldest in microseconds, or undefined if there is none. */
  oldest?: number;
  /** Likewise, of those that have changed something. */
  oldestWriter?: number;
  /** There may be others, of which the server does not tell. */
  isPartial: boolean;
}

export async function openTransactions(database: Database): Promise<OpenTransactions> {
  const { sessions, locksWholeFile } = database.dialect;
  const query = sessions?.openTransactions;
  if (!query) return { isPartial: !locksWholeFile };
  const refused = (error: Error) => (query.isRefused?.(error) ? [["", "", "1"]] : Promise.reject(error));
  const [[oldest, writer, hidden]] = await database.texts(query.ages, 3).catch(refused);
  const age = (seconds: string) => (seconds === "" ? undefined : Math.max(0, Number(seconds)) * 1e6);
  return { oldest: age(oldest), oldestWriter: age(writer), isPartial: Number(hidden) > 0 };
}

/** A wall clock may be put back by an hour, and a date's rows may still come after midnight. */
const usualLookBack = ({ field }: CursorColumn) =>
  field.type === "instant" ? HOUR : field.type === "date" ? DAY : 2 * HOUR;

const earliest = (...values: (Exact | undefined)[]) =>
  values.reduce((one, other) => (one === undefined || (other !== undefined && isAtLeast(other, one)) ? one : other));

const onDay = ({ type }: CursorColumn, time: Exact) => (type === "date" ? startOfDay(time) : time);

/** The latest value that a cursor's clock can show at a moment. Undefined for a number. */
export function presentOf(cursor: CursorColumn, milliseconds: number): Exact | undefined {
  const ahead = cursor.field.type === "instant" ? MINUTE : MOST_OFFSET;
  return cursor.isTime ? onDay(cursor, later(milliseconds * 1000, ahead)) : undefined;
}

export interface Source {
  database: Database;
  cursor: CursorColumn;
  /** The user's query, to follow FROM. */
  table: string;
  log: Logger;
}

/** The value that is so many rows from the greatest. Undefined if there are fewer rows. */
export async function valueFromEnd({ database, cursor, table }: Source, where: string, rows: number) {
  const { quoted, field } = cursor;
  const latest = database.dialect.firstRows(`SELECT ${quoted} FROM ${table} WHERE ${where} ORDER BY 1 DESC`, rows);
  const least = `SELECT CASE WHEN COUNT(*) = ${rows} THEN MIN(${quoted}) END FROM (${latest}) latest`;
  const { columns, failures } = await database.queryAll(least, [field]);
  return failures.length > 0 ? undefined : (cursor.valuesOf(columns[0])(0) ?? undefined);
}

/**
 * Settles how far back the next run will look for rows that come late. Call it before the rows are read: a transaction
 * that the read does not see is then either open now, or begins after the greatest value was found.
 */
export async function boundsOf(
  source: Source,
  settings: LookBack,
  before?: Pick<LoadedRows, "from" | "last">,
  readBefore = 0,
): Promise<Bounds> {
  const { cursor, database, log } = source;
  const { lookBackMinutes, lookBackRows = LOOK_BACK_ROWS } = settings;
  const readAt = Date.now();
  const present = presentOf(cursor, readAt);
  const where = cursor.between(before?.from, present);
  const greatest = await valueFromEnd(source, where, 1);
  if (greatest === undefined) return { from: before?.from, present, readAt };
  const { oldest, oldestWriter, isPartial } = await openTransactions(database);
  const byRows = !cursor.isTime || isPartial || oldest !== undefined;
  let from = byRows ? await valueFromEnd(source, where, lookBackRows) : greatest;
  if (cursor.isTime) {
    const margin = lookBackMinutes === undefined ? usualLookBack(cursor) : lookBackMinutes * MINUTE;
    let reached = earliest(greatest, present)!;
    const surelyPast = later(readAt * 1000, LEAST_OFFSET);
    // With no zone, the latest values may be wrongly ahead of their clock, and the next rows then come before them.
    if (cursor.field.type !== "instant" && !isAtLeast(surelyPast, reached)) {
      const earlier = byRows ? from : await valueFromEnd(source, where, lookBackRows);
      reached = earlier !== undefined && isAtLeast(earlier, surelyPast) ? earlier : surelyPast;
    }
    from = earliest(from, onDay(cursor, later(reached, -margin - (oldest ?? 0))));
  } else if (oldestWriter !== undefined) {
    // Numbers tell no time, but those that a transaction takes follow all that a run read before it began.
    const beganSince = oldestWriter / 1000 < readAt - readBefore;
    from = earliest(from, beganSince ? before?.last : before?.from);
  }
  if (oldest !== undefined && oldest > HOUR)
    log.basic(`A transaction has been open for ${formatDuration(oldest / 1000)}, so the next run looks back further`);
  if (isPartial) log.detailed(`"${database.name}" does not tell this user of all open transactions`);
  return { from: from !== undefined && isAtLeast(from, before?.from) ? from : before?.from, present, readAt };
}
