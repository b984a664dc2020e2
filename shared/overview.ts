// How a whole project's runs have gone, for the server's board and the designer's Runs pane alike.
import type { ServerRunStatus } from "./server-api.ts";

/** How many of a flow's runs are shown, and are the measure of what is usual. */
export const RECENT_RUNS = 24;
/** The number of bars into which the chart of a period is cut. */
export const PERIOD_PARTS = 48;

const LEAST_FOR_USUAL = 3;
const UNUSUAL_FACTOR = 2;
const UNUSUAL_MILLISECONDS = 5000;
const UNUSUAL_ROWS = 10;

export interface BriefRun {
  id: string;
  status: ServerRunStatus;
  /** When it started or, if it never did, when it was queued. */
  at: number;
  elapsed: number;
  rows: number;
  rejected: number;
  late?: boolean;
  /** It sent on only the rows that an earlier run had set aside. */
  retry?: boolean;
  /** One of its checks warned or failed. */
  brokeChecks?: boolean;
  /** The step at which it failed, and why. */
  cause?: string;
}

export interface FlowRuns {
  /** Its path in the project. */
  flow: string;
  /** The latest that have left the queue, the newest first. */
  runs: BriefRun[];
  /** The runs of the period that failed or were killed. */
  failed: number;
  /** The set-aside rows that still wait, if the latest run was a retry. */
  rowsLeft?: number;
}

/** The runs that began in one part of the period. */
export interface Tally {
  finished: number;
  /** Of the finished, those that rejected rows. */
  withRejects: number;
  failed: number;
  rows: number;
  rejected: number;
}

export interface Overview {
  /** The period, which ends now. */
  since: number;
  now: number;
  tallies: Tally[];
  flows: FlowRuns[];
}

export const hasFailed = ({ status }: Pick<BriefRun, "status">) => status === "failure" || status === "killed";

export const emptyTally = (): Tally => ({ finished: 0, withRejects: 0, failed: 0, rows: 0, rejected: 0 });

/** Counts in some runs that ended alike. The rows of those that failed were not loaded, and do not count. */
export function addTo(tally: Tally, runs: Pick<BriefRun, "status" | "rows" | "rejected">, count = 1): void {
  if (hasFailed(runs)) tally.failed += count;
  if (runs.status !== "success") return;
  tally.finished += count;
  if (runs.rejected > 0) tally.withRejects += count;
  tally.rows += runs.rows;
  tally.rejected += runs.rejected;
}

const median = (values: number[]) => values.toSorted((one, other) => one - other)[values.length >> 1];

export type Usual = Pick<BriefRun, "elapsed" | "rows">;

/** The medians of the whole runs that succeeded, once there are a few. */
export function usualOf(runs: BriefRun[]): Usual | undefined {
  const whole = runs.filter(({ status, retry }) => status === "success" && !retry);
  if (whole.length < LEAST_FOR_USUAL) return undefined;
  return { elapsed: median(whole.map(({ elapsed }) => elapsed)), rows: median(whole.map(({ rows }) => rows)) };
}

export const isSlow = ({ elapsed }: BriefRun, usual: Usual | undefined) =>
  usual !== undefined && elapsed > Math.max(usual.elapsed * UNUSUAL_FACTOR, usual.elapsed + UNUSUAL_MILLISECONDS);

export function hasUnusualRows({ status, rows }: BriefRun, usual: Usual | undefined): boolean {
  if (!usual || status !== "success") return false;
  const [fewer, more] = [Math.min(rows, usual.rows), Math.max(rows, usual.rows)];
  return more > fewer * UNUSUAL_FACTOR && more - fewer >= UNUSUAL_ROWS;
}

/** The gravest first. */
export const concerns = ["failed", "late", "rejected", "checks", "recovered", "rows", "slow"] as const;

export type Concern = (typeof concerns)[number];

/** A flow's latest whole run that has ended, what was usual before it, and what deserves a look. */
export function judge({ runs, failed, rowsLeft }: FlowRuns): { last?: BriefRun; usual?: Usual; concern?: Concern } {
  const last = runs.find(({ status, retry }) => status !== "running" && !retry);
  const usual = usualOf(runs.filter((run) => run !== last));
  const found: Record<Concern, boolean | undefined> = {
    failed: last && hasFailed(last),
    late: runs.some((run) => run.late && (run === last || run.status === "running")),
    rejected: (rowsLeft ?? last?.rejected ?? 0) > 0,
    checks: last?.brokeChecks,
    recovered: failed > 0,
    rows: last && hasUnusualRows(last, usual),
    slow: last && isSlow(last, usual),
  };
  return { last, usual, concern: concerns.find((concern) => found[concern]) };
}
