import { isDeepStrictEqual } from "node:util";
import type { Rerun } from "../../../shared/rejects.ts";
import type { RunRecord } from "../../../shared/run-record.ts";
import { isActive } from "../../../shared/run-record.ts";
import { mayBeSameTable } from "../../connectors/databases/sessions/table-writes.ts";
import { rootRun } from "../../storage/history/folder.ts";
import type { WrittenKeys } from "../../sdk/written-keys.ts";
import { runStore } from "../../storage/history/store.ts";
import type { StoredRows } from "../../storage/history/run-store.ts";

/** Looking at this many tells whether there is one, and nearly always whether one is certain. */
const MOST_LOOKED_AT = 200;

const valuesOf = ({ inputs = {} }: RunRecord) => [
  inputs.parameters,
  inputs.variables,
  inputs.arguments ?? [],
  inputs.environment,
];

const readTheSame = (first: RunRecord, later: RunRecord) =>
  first.sourceMark !== undefined &&
  first.sourceMark === later.sourceMark &&
  isDeepStrictEqual(valuesOf(first), valuesOf(later));

/** A run that was cut off has not said what it committed. */
const mayHaveLoaded = (run: RunRecord) =>
  run.committed || run.unknownCommit !== undefined || isActive(run) || run.inputs === undefined;

/** No later run reads a dropped file again. Another file may have had its rows, which a retry by keys finds out itself. */
function needNoLook(stored: StoredRows, step: string): boolean {
  const { sources } = stored;
  if (!sources.list.some(({ dropped }) => dropped?.checksRetries)) return false;
  for (const { batch } of stored.batches({ step }))
    if (!batch.origins.every((origin) => sources.sourceOf(origin)?.dropped?.checksRetries)) return false;
  return true;
}

/**
 * The latest run of the whole flow that may have loaded the rows which this one set aside, unless the user has found
 * that it did not. A job that runs the flow for each of some rows gives each run its own share, so those do not count.
 */
export async function rerunOf(first: RunRecord, step: string): Promise<Rerun | undefined> {
  const stored = await runStore.rejectedRows(first.id);
  if (needNoLook(stored, step)) return undefined;
  const checkedUpTo = stored.checkedUpTo(step);
  const unchecked = (await runStore.fullRunsAfter(first)).filter(({ startedAt }) => startedAt > checkedUpTo);
  const starts: number[] = [];
  for (const [index, { id, startedAt }] of unchecked.toReversed().entries()) {
    const later = starts.length > 0 && index >= MOST_LOOKED_AT ? undefined : await runStore.readIfKept(id);
    if (later && readTheSame(first, later)) return { startedAt, certain: true };
    if (rootRun(id) !== rootRun(first.id) && (!later || mayHaveLoaded(later))) starts.push(startedAt);
  }
  if (starts.length === 0) return undefined;
  const several = starts.length > 1 ? { runs: starts.length, startedAt: starts.at(-1)! } : undefined;
  return { startedAt: starts[0], certain: false, several };
}

/** Records what the user has found in the target: whether the later runs loaded a step's waiting rows. */
export async function settleRerun(run: string, step: string, state: "waiting" | "retried"): Promise<void> {
  const first = await runStore.read(run);
  if ((await runStore.list(first.file)).some(isActive))
    throw new Error("The flow is still running. Wait for it to end");
  if (state === "retried") {
    await runStore.changeRowStates(run, step, "waiting", "retried");
    return;
  }
  const rerun = await rerunOf(first, step);
  if (rerun?.certain) throw new Error("A later run read the same files, so it has loaded these rows or set them aside");
  if (rerun) (await runStore.rejectedRows(run)).setCheckedUpTo(step, rerun.startedAt);
}

/** Whether a run has written all but its rejected rows: it succeeded, or it is a retry whose rows the user found in the target. */
export const hasFinished = async ({ id, state, retryOf }: RunRecord) =>
  state === "success" || (retryOf !== undefined && (await runStore.rejectedRows(id)).isFoundLoaded());

/** What has been written to these tables since the start of a run, by any but the `known` runs and those below them. */
async function writtenByOthers(written: WrittenKeys[], since: number, known: string[]): Promise<WrittenKeys[]> {
  const found: WrittenKeys[] = [];
  for (const table of new Set(written.flatMap((each) => (each.columns && each.table) ?? []))) {
    for (const run of await runStore.writersSince(table, since)) {
      if (known.some((id) => `${run}.`.startsWith(`${id}.`))) continue;
      const isKept = run !== undefined && (await runStore.readIfKept(run));
      const keys = isKept ? (await runStore.rejectedRows(run)).writtenKeys() : undefined;
      found.push(...(keys?.filter((each) => each.table && mayBeSameTable(each.table, table)) ?? [{ table }]));
    }
  }
  return found;
}

/** What has been written to tables by the full run that some rows come from, and by all runs since, but for `own`. */
export async function writtenSince(run: RunRecord, own: string): Promise<WrittenKeys[] | undefined> {
  const keptBy = async ({ id }: RunRecord) => (await runStore.rejectedRows(id)).writtenKeys();
  let full: RunRecord | undefined = run;
  while (full?.retryOf) full = await runStore.readIfKept(full.retryOf);
  const written = full && (await keptBy(full));
  if (!full || !written) return undefined;
  const retries = (await runStore.list(run.file)).filter(
    (other) => other.retryOf && other.id !== own && other.startedAt >= full.startedAt && mayHaveLoaded(other),
  );
  const byRetries = await Promise.all(retries.map(keptBy));
  const reruns = await runStore.fullRunsAfter(full);
  const ofThisFlow = [full, ...retries, ...reruns].map(({ id }) => id);
  const byOthers = await writtenByOthers(written, full.startedAt, [own, ...ofThisFlow]);
  const isAllKnown = !byRetries.includes(undefined) && reruns.length === 0;
  if (!isAllKnown) return [...written.map((each) => ({ ...each, hashes: undefined })), ...byOthers];
  return [...written, ...byRetries.flatMap((each) => each ?? []), ...byOthers];
}
