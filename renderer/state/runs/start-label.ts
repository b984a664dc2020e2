import type { RunRecord } from "../../../shared/run-record.ts";
import { formatTime } from "../../../shared/run-words.ts";

/** When a run started: `14:05:59` today, `03-09 14:05` this year, or `2024-03-09 14:05`. */
export function startLabel({ startedAt }: Pick<RunRecord, "startedAt">): string {
  const time = formatTime(startedAt);
  const sameYear = new Date(startedAt).getFullYear() === new Date().getFullYear();
  return time.slice(0, 10) === formatTime(Date.now()).slice(0, 10)
    ? time.slice(11, 19)
    : time.slice(sameYear ? 5 : 0, 16);
}
