import { setTimeout as sleep } from "node:timers/promises";
import { cutOff, isActive } from "../../../../shared/run-record.ts";
import { runStore } from "../../../storage/history/store.ts";
import type { ServerStore, StoredRun } from "../../../storage/server/store.ts";
import { outcomeOf } from "../../alerts/run-events.ts";

const CAUSE = "The server ended before the run did";
/** A run's process ends itself within three seconds of its server. */
const PATIENCE_MILLISECONDS = 5000;

async function outcomeOfOrphan({ id, stopping }: StoredRun): Promise<Partial<StoredRun>> {
  const until = Date.now() + PATIENCE_MILLISECONDS;
  let record = await runStore.readIfKept(id);
  while (record && isActive(record) && Date.now() < until) {
    await sleep(50);
    record = await runStore.readIfKept(id);
  }
  if (!record) return { status: "killed", error: { message: CAUSE }, endedAt: Date.now() };
  // It stops by itself when its server has gone, but nobody wanted that.
  const isOwnEnd = ["success", "failure"].includes(record.state) || (record.state === "stopped" && stopping);
  const outcome = outcomeOf(isOwnEnd ? record : cutOff(record, "killed", CAUSE));
  return { ...outcome, endedAt: Math.round(record.startedAt + record.elapsed) };
}

/** Ends the runs that were going when the only server of a store died. Some may have got through. */
export async function recoverRuns({ runs }: ServerStore): Promise<void> {
  const orphans = await runs.select("WHERE status = 'running'");
  await Promise.all(orphans.map(async (run) => runs.update(await outcomeOfOrphan(run), "WHERE id = ?", run.id)));
}
