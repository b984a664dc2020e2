import type { ServerRun } from "../../shared/server-api.ts";
import { whenOf } from "../areas/overview/words.ts";

/** Why a run was started. */
export function originOf({ startedBy, user, schedule, scheduledAt }: ServerRun): string {
  if (startedBy === "request") return `Started by ${user}`;
  if (startedBy === "backfill") return `Backfill of ${schedule} for ${whenOf(scheduledAt!)}`;
  return { time: `Schedule ${schedule}`, file: `A file for ${schedule}`, after: `Next in ${schedule}` }[startedBy];
}

export const elapsedOf = ({ startedAt, endedAt }: ServerRun) =>
  startedAt === undefined ? undefined : Math.max(0, (endedAt ?? Date.now()) - startedAt);
