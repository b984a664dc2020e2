import { rmSync } from "node:fs";
import { join } from "node:path";
import type { RunRecord } from "../../../../shared/run-record.ts";
import { cutOff } from "../../../../shared/run-record.ts";
import { inStateFolder } from "../../../base/shared-state.ts";
import { MOST_ATTEMPTS } from "../../../base/threads/parts.ts";
import { runStore } from "../../../storage/history/store.ts";
import type { StoredRun } from "../../../storage/server/store.ts";
import { outcomeOf } from "../../alerts/run-events.ts";
import type { Member } from "./member.ts";
import type { ClusterStore } from "../copies/run-copies.ts";
import { RunCopies } from "../copies/run-copies.ts";

async function lastRecord(store: ClusterStore, run: StoredRun, folder: string): Promise<RunRecord | undefined> {
  try {
    const id = await new RunCopies(store, folder).fetch(run.id, true);
    return await inStateFolder(folder, () => runStore.readIfKept(id));
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

function fateOf({ worker, staysPut, stopping, attempts = [] }: StoredRun, record?: RunRecord): Partial<StoredRun> {
  const endedAt = Date.now();
  if (record?.state === "success" || record?.state === "failure") return { ...outcomeOf(record), endedAt };
  if (!staysPut && !stopping && attempts.length < MOST_ATTEMPTS) return { status: "queued", worker: undefined };
  const message = `Its worker, ${worker}, died or was cut off`;
  if (!record) return { status: "killed", error: { message }, endedAt };
  return { ...outcomeOf(cutOff(record, "killed", message)), endedAt };
}

/** Takes one run away from a worker that is silent, and queues it again or ends it. Gives the run as it is then. */
export async function reclaimLostRun(
  store: ClusterStore,
  judge: Member,
  folder: string,
): Promise<StoredRun | undefined> {
  const { sql, runs } = store;
  const lost = `WHERE status = 'running' AND worker NOT IN (${judge.living})`;
  if (!(await runs.first(lost))) return undefined;
  return sql.atomically(async () => {
    const [run] = await runs.select(`${lost} LIMIT 1 FOR UPDATE OF runs SKIP LOCKED`);
    if (!run) return undefined;
    const fate = fateOf(run, await lastRecord(store, run, join(folder, "lost")));
    await runs.update(fate, "WHERE id = ?", run.id);
    return { ...run, status: fate.status! };
  });
}
