import type { ServerSettings } from "../../../shared/schedules.ts";
import { millisecondsIn } from "../../base/system/wait.ts";
import { mayBeRemoved } from "../../storage/history/retention.ts";
import { runStore } from "../../storage/history/store.ts";
import type { ServerStore } from "../../storage/server/store.ts";
import { noteForgotten } from "./scheduling/past-times.ts";

const MOST_AT_ONCE = 500;

/**
 * Removes old runs with their logs, and all else that has had its time. A run whose set-aside rows are nowhere else
 * stays. True if there is more to do.
 */
export async function removeOld(store: ServerStore, settings: ServerSettings = {}, now = Date.now()): Promise<boolean> {
  const { keepDays = 90, keepRuns = 2000 } = settings;
  const cutOff = now - keepDays * millisecondsIn.days;
  const old = await store.sql.all(
    `SELECT * FROM (SELECT id, schedule, scheduled_at, settled, queued_at,
       row_number() OVER (PARTITION BY flow ORDER BY id DESC) AS place FROM runs)
     AS ranked WHERE settled = 1 AND (place > ? OR queued_at < ?)`,
    keepRuns,
    cutOff,
  );
  let removed = 0;
  for (const { id, schedule, scheduled_at: time } of old as {
    id: string;
    schedule: string | null;
    scheduled_at: number;
  }[]) {
    const record = await runStore.readIfKept(id);
    if (record && !(await mayBeRemoved(record))) continue;
    if (schedule !== null) await noteForgotten(store, schedule, time);
    await runStore.delete(id);
    await store.runs.delete("WHERE id = ?", id);
    if (++removed === MOST_AT_ONCE) return true;
    await new Promise(setImmediate);
  }
  await store.missedTimes.delete("WHERE last_at < ?", cutOff);
  await store.alerts.delete("WHERE created_at < ? AND next_at IS NULL", cutOff);
  await store.alertSeries.delete("WHERE seen_at < ?", cutOff);
  await store.sessions.delete("WHERE expires_at < ?", now);
  await store.audit.delete("WHERE at < ?", Math.min(cutOff, now - 400 * millisecondsIn.days));
  return false;
}
