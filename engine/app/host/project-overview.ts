import { troubledChecks } from "../../../shared/checks.ts";
import type { BriefRun, Overview } from "../../../shared/overview.ts";
import { addTo, emptyTally, hasFailed, PERIOD_PARTS, RECENT_RUNS } from "../../../shared/overview.ts";
import type { RunRecord } from "../../../shared/run-record.ts";
import { millisecondsIn } from "../../base/system/wait.ts";
import { runStore } from "../../storage/history/store.ts";
import { countsOf } from "../alerts/run-events.ts";
import { rowsLeftAfterRetry } from "../rejects/rows-left.ts";
import { readProject } from "./projects.ts";

const briefOf = (record: RunRecord): BriefRun => ({
  id: record.id,
  status: record.state === "paused" ? "running" : record.state,
  at: record.startedAt,
  elapsed: record.elapsed,
  ...countsOf(record),
  retry: record.retryOf !== undefined,
  brokeChecks: troubledChecks(record).length > 0,
  cause: record.error && [record.error.step, record.error.message].filter(Boolean).join(": "),
});

/** A flow's own runs, not those under a job: the latest few, and all of the period. */
async function runsSince(file: string, since: number): Promise<BriefRun[]> {
  for (let most = RECENT_RUNS; ; most *= 4) {
    const records = await runStore.list(file, most);
    if (records.length < most || records.at(-1)!.startedAt < since)
      return records.filter(({ entry }) => entry === undefined).map(briefOf);
  }
}

export async function projectOverview(folder: string, hours: number): Promise<Overview> {
  const project = await readProject(folder);
  const now = Date.now();
  const since = now - hours * millisecondsIn.hours;
  const overview: Overview = { since, now, tallies: Array.from({ length: PERIOD_PARTS }, emptyTally), flows: [] };
  for (const { file, path } of project.flows) {
    const runs = await runsSince(file, since);
    const inPeriod = runs.filter(({ at }) => at >= since && at < now);
    for (const run of inPeriod)
      addTo(overview.tallies[Math.floor(((run.at - since) / (now - since)) * PERIOD_PARTS)], run);
    const failed = inPeriod.filter(hasFailed).length;
    const rowsLeft = await rowsLeftAfterRetry(runs);
    overview.flows.push({ flow: path, runs: runs.slice(0, RECENT_RUNS), failed, rowsLeft });
  }
  return overview;
}
