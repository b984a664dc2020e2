import type { BriefRun } from "../../../shared/overview.ts";
import { counted, formatDuration, formatTime } from "../../../shared/run-words.ts";

const DAY = 86_400_000;

export const statusLooks = {
  queued: { label: "Queued", icon: "circle-dashed" },
  running: { label: "Running", icon: "circle-play" },
  success: { label: "Finished", icon: "circle-check" },
  failure: { label: "Failed", icon: "circle-x" },
  stopped: { label: "Stopped", icon: "circle-stop" },
  killed: { label: "Killed", icon: "zap-off" },
};

export const clockOf = (time: number) => formatTime(time).slice(11, 16);

/** On the reader's own clock, as in `02:30`, `Yesterday 23:10` and `Mar 9, 14:05`. */
export function whenOf(time: number, now = Date.now()): string {
  const dayOf = (instant: number) => Date.parse(formatTime(instant).slice(0, 10)) / DAY;
  const near = { "-1": "Yesterday ", 0: "", 1: "Tomorrow " }[dayOf(time) - dayOf(now)];
  const year = Math.abs(time - now) > 300 * DAY ? "numeric" : undefined;
  const day = near ?? `${new Date(time).toLocaleDateString("en", { year, month: "short", day: "numeric" })}, `;
  return day + clockOf(time);
}

/** As in `40 s`, `12 min`, `3 h` and `2 days`. */
export function roughly(milliseconds: number): string {
  const seconds = Math.max(0, Math.round(milliseconds / 1000));
  if (seconds < 60) return `${seconds} s`;
  if (seconds < 90 * 60) return `${Math.round(seconds / 60)} min`;
  return seconds < 48 * 3600 ? `${Math.round(seconds / 3600)} h` : `${Math.round(seconds / 86_400)} days`;
}

export function describeRun({ status, at, elapsed, rows, rejected, retry }: BriefRun): string {
  const parts = [
    whenOf(at),
    retry && "Retry",
    statusLooks[status].label,
    formatDuration(elapsed),
    counted(rows, "row"),
  ];
  return [...parts, rejected > 0 && `${counted(rejected, "row")} rejected`].filter(Boolean).join(" · ");
}

/** What colours a run. */
export function toneOf({ status, rejected }: Pick<BriefRun, "status" | "rejected">): string {
  if (status === "success") return rejected > 0 ? "warning" : "good";
  return { failure: "danger", killed: "danger", running: "live", queued: "idle", stopped: "idle" }[status];
}
