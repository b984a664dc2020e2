// A resumed job does not repeat what its earlier attempts have done, so the rows which that work rejected count as its own.
import type { RunRecord } from "../../../shared/run-record.ts";
import { workOf } from "../../../shared/run-record.ts";
import { rootRun } from "../../storage/history/folder.ts";
import { runStore } from "../../storage/history/store.ts";

type Rejecting = Pick<RunRecord, "id" | "rejectedRows" | "setAside">;

const ownChildren = async ({ id }: RunRecord) =>
  (await runStore.children(id)).filter((child) => rootRun(child.id) === rootRun(id));

const visitsTo = (job: RunRecord, name?: string) => (job.visits ?? []).filter(({ entry }) => entry === name);

/** What a job's own entries set aside, as Replicate does, unless one of them has run again. */
async function ofEntries(job: RunRecord, later: RunRecord[]): Promise<Rejecting[]> {
  const causes = (await runStore.rejectedRows(job.id)).causes().filter(({ fate }) => fate === "set-aside");
  const ranAgain = (step: string) =>
    later.flatMap((each) => visitsTo(each, step)).some(({ state }) => state !== "skipped");
  if (causes.every(({ step }) => ranAgain(step))) return [];
  const setAside = causes.reduce((sum, { rows }) => sum + rows, 0);
  return [{ id: job.id, rejectedRows: setAside, setAside }];
}

/** The runs with rejected rows under an attempt at a job, whose work none of the `later` attempts has done again. */
async function notRepeated(job: RunRecord, later: RunRecord[]): Promise<Rejecting[]> {
  const found = await ofEntries(job, later);
  const laterRuns = await Promise.all(later.map(ownChildren));
  // In a loop, an entry may be skipped and yet run again, on other work.
  const repeats = laterRuns.flatMap((runs, at) =>
    runs.filter(({ entry }) => !visitsTo(later[at], entry).some(({ state }) => state === "skipped")),
  );
  const byWork = new Map<string, RunRecord[]>();
  for (const run of repeats) byWork.set(workOf(run), [...(byWork.get(workOf(run)) ?? []), run]);
  for (const child of await ownChildren(job)) {
    const again = byWork.get(workOf(child)) ?? [];
    if (child.kind === "job") found.push(...(await notRepeated(child, again)));
    else if (child.state === "success" && child.rejectedRows > 0 && again.length === 0) found.push(child);
  }
  return found;
}

/** `attempts` are the ids of the job's runs before this one, the oldest first. */
export async function rejectingSkippedRuns(job: RunRecord, attempts: string[]): Promise<Rejecting[]> {
  const earlier = (await Promise.all(attempts.map((id) => runStore.readIfKept(id)))).flatMap((run) => run ?? []);
  const found = await Promise.all(earlier.map((run, at) => notRepeated(run, [...earlier.slice(at + 1), job])));
  return found.flat();
}
