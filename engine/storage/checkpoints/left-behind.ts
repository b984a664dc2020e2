import { existsSync } from "node:fs";
import { join, sep } from "node:path";
import type { Flow } from "../../../shared/flow.ts";
import { storedFlow } from "../../runtime/jobs/checkpoints/fingerprint.ts";
import { firstFlowId, flowFiles } from "../identity/flow-identity.ts";
import { locate } from "../repositories/locate.ts";
import type { Checkpoint } from "./checkpoint.ts";
import { CheckpointStore } from "./store.ts";

/** A checkpoint of version 0.1, which kept nothing to recognise a moved job by, and the file that its job had. */
interface LeftBehind {
  store: CheckpointStore;
  checkpoint: Checkpoint;
  file: string;
}

/** Those whose job is gone, and had run entries that this job has. `storeOf` gives this run's store for a job at a file. */
export async function leftBehind(
  job: { flow: Flow; id: string },
  storeOf: (file: string) => CheckpointStore,
): Promise<LeftBehind[]> {
  const found: LeftBehind[] = [];
  const entries = new Set(job.flow.steps.map(({ name }) => name));
  for (const store of CheckpointStore.all()) {
    const checkpoint = store.peek();
    if (!checkpoint?.isFromOlderVersion || checkpoint.declinedBy?.includes(job.id)) continue;
    const { done } = checkpoint.job;
    const file = done.find((each) => storeOf(each.file).name === store.name)?.file;
    if (file === undefined || firstFlowId(file) === job.id) continue;
    const matches = done.every((each) => each.file !== file || each.entry === undefined || entries.has(each.entry));
    if (matches && !(await storedFlow(flowFiles()(firstFlowId(file)) ?? file))) found.push({ store, checkpoint, file });
  }
  return found;
}

/** The job starts afresh. The checkpoint stays, as it may be another job's. */
export function decline({ store, checkpoint }: LeftBehind, jobId: string): void {
  try {
    store.write({ ...checkpoint, declinedBy: [...(checkpoint.declinedBy ?? []), jobId] });
  } finally {
    store.close();
  }
}

export const describeLeftBehind = ({ checkpoint, file }: LeftBehind) =>
  `a job with these entries stopped after the checkpoint "${checkpoint.after.join('" > "')}" when it was at ${file}`;

/** The command that gives it to the job at this file. Where the whole repository has moved, all its flows follow. */
export function commandToFollow({ file: before }: LeftBehind, file: string): string {
  const { root, path } = locate(file);
  const ending = join(sep, path);
  const oldRoot = before.slice(0, -ending.length);
  const [from, to] = before.endsWith(ending) && !existsSync(oldRoot) ? [oldRoot, root] : [before, file];
  return `samovar repository moved "${from}" "${to}"`;
}
