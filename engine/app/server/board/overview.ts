import type { ServerOverview } from "../../../../shared/api/board.ts";
import type { BriefRun, FlowRuns, Tally } from "../../../../shared/overview.ts";
import { addTo, emptyTally, PERIOD_PARTS, RECENT_RUNS } from "../../../../shared/overview.ts";
import type { Caller, ServerRunStatus } from "../../../../shared/server-api.ts";
import { mayActAs, scheduleViewSchema } from "../../../../shared/server-api.ts";
import { millisecondsIn } from "../../../base/system/wait.ts";
import { firstIdAt } from "../../../storage/history/folder.ts";
import type { Sql } from "../../../storage/server/sql.ts";
import { rowsLeftAfterRetry } from "../../rejects/rows-left.ts";
import type { Core } from "../core.ts";
import { viewOf } from "../runs/runs.ts";

const FLOWS_IN_A_QUERY = 100;
const MOST_LISTED = 100;
const MOST_CAUSE_CHARACTERS = 300;

/** Each flow's part of the query reads only the end of its index, however many runs the store has. */
const latestOfFlow = (index: number) => `SELECT * FROM (
  SELECT id, flow, status, COALESCE(started_at, queued_at) AS at, started_at, ended_at, "rows", rejected, late, error,
    CASE WHEN inputs LIKE '%"retry":{%' THEN 1 ELSE 0 END AS retry,
    CASE WHEN findings LIKE '%"failedChecks":["%' THEN 1 ELSE 0 END AS broke_checks
  FROM runs WHERE flow = ? AND status <> 'queued' ORDER BY id DESC LIMIT ${RECENT_RUNS}) AS flow${index}`;

function briefOf(row: Record<string, unknown>, now: number, showsCauses: boolean): BriefRun {
  const { step, message } = JSON.parse((row.error as string | null) ?? "{}") as { step?: string; message?: string };
  const cause = [step, showsCauses && message].filter(Boolean).join(": ").slice(0, MOST_CAUSE_CHARACTERS);
  return {
    id: row.id as string,
    status: row.status as ServerRunStatus,
    at: Number(row.at),
    elapsed: row.started_at === null ? 0 : Number(row.ended_at ?? now) - Number(row.started_at),
    rows: Number(row.rows),
    rejected: Number(row.rejected),
    ...(row.late === 1 && { late: true }),
    ...(row.retry === 1 && { retry: true }),
    ...(row.broke_checks === 1 && { brokeChecks: true }),
    ...(cause && { cause }),
  };
}

async function flowRuns(sql: Sql, paths: string[], since: number, now: number, showsCauses: boolean) {
  const flows = new Map(paths.map((flow): [string, FlowRuns] => [flow, { flow, runs: [], failed: 0 }]));
  for (let start = 0; start < paths.length; start += FLOWS_IN_A_QUERY) {
    const some = paths.slice(start, start + FLOWS_IN_A_QUERY);
    const text = `${some.map((_, index) => latestOfFlow(index)).join(" UNION ALL ")} ORDER BY id DESC`;
    for (const row of await sql.all(text, ...some))
      flows.get(row.flow as string)!.runs.push(briefOf(row, now, showsCauses));
  }
  const failures = "SELECT flow, count(*) AS runs FROM runs WHERE status IN ('failure', 'killed') AND id >= ?";
  for (const { flow, runs } of await sql.all(`${failures} GROUP BY flow`, firstIdAt(since))) {
    const found = flows.get(flow as string);
    if (found) found.failed = Number(runs);
  }
  for (const flow of flows.values()) flow.rowsLeft = await rowsLeftAfterRetry(flow.runs);
  return [...flows.values()];
}

async function talliesOf(sql: Sql, since: number, now: number): Promise<Tally[]> {
  const tallies = Array.from({ length: PERIOD_PARTS }, emptyTally);
  const groups = await sql.all(
    `SELECT (queued_at - CAST(? AS BIGINT)) / CAST(? AS BIGINT) AS part, status,
      CASE WHEN rejected > 0 THEN 1 ELSE 0 END AS rejects,
      count(*) AS runs, sum("rows") AS handled, sum(rejected) AS refused
    FROM runs WHERE id >= ? GROUP BY 1, 2, 3`,
    since,
    Math.ceil((now - since) / PERIOD_PARTS),
    firstIdAt(since),
  );
  for (const { part, status, runs, handled, refused } of groups) {
    // Another server's clock may be ahead.
    const tally = tallies[Math.max(0, Math.min(PERIOD_PARTS - 1, Number(part)))];
    addTo(tally, { status: status as ServerRunStatus, rows: Number(handled), rejected: Number(refused) }, Number(runs));
  }
  return tallies;
}

export async function serverOverview(core: Core, hours: number, caller: Caller): Promise<ServerOverview> {
  const { sql, runs, missedTimes } = core.store;
  const { name, flows } = core.project.state;
  const now = Date.now();
  const since = now - hours * millisecondsIn.hours;
  const listed = async (status: ServerRunStatus) =>
    (await runs.select("WHERE status = ? ORDER BY id LIMIT ?", status, MOST_LISTED)).map((run) => viewOf(run, caller));
  return {
    project: name,
    problems: core.problems(),
    since,
    now,
    tallies: await talliesOf(sql, since, now),
    flows: await flowRuns(sql, flows, since, now, mayActAs(caller.role, "operator")),
    running: await listed("running"),
    queued: await listed("queued"),
    queueLength: await runs.count("WHERE status = 'queued'"),
    schedules: (await core.scheduler.list()).map((schedule) => scheduleViewSchema.parse(schedule)),
    missed: await missedTimes.select("WHERE last_at >= ? ORDER BY last_at DESC LIMIT ?", since, MOST_LISTED),
  };
}
