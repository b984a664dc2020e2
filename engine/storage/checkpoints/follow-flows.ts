import { existsSync } from "node:fs";
import { sep } from "node:path";
import { statOf } from "../../base/system/paths.ts";
import type { Fingerprint } from "../../runtime/jobs/branch.ts";
import { fingerprint, storedFlow } from "../../runtime/jobs/checkpoints/fingerprint.ts";
import { flowSource } from "../../runtime/planning/flow-source.ts";
import { flowFiles } from "../identity/flow-identity.ts";
import { locate } from "../repositories/locate.ts";
import type { Checkpoint } from "./checkpoint.ts";
import { hasKeys, mapValues } from "./checkpoint.ts";
import { CheckpointStore } from "./store.ts";

// Keeps a checkpoint good through changes that leave its job doing the same: a move, a renaming, an upgrade.

/** The path that lies in `to` as this one does in `from`. Any other text stays as it is. */
export const rebased = (text: string, from: string, to: string) =>
  text === from || text.startsWith(from + sep) ? to + text.slice(from.length) : text;

/** Whether the job's folder has moved here with all in it. */
export const hasMovedTo = (folder: string, checkpoint: Checkpoint): checkpoint is Checkpoint & { folder: string } =>
  checkpoint.folder !== undefined && checkpoint.folder !== folder && !existsSync(checkpoint.folder);

/** The checkpoint with the paths that its flows have now and, if the job's folder has moved to `folder`, its files too. */
function withPresentPaths(checkpoint: Checkpoint, folder?: string): Checkpoint {
  const fileOf = flowFiles();
  const moved = new Map(checkpoint.flows.map(({ file, id }) => [file, fileOf(id) ?? file]));
  const from = folder !== undefined && hasMovedTo(folder, checkpoint) ? checkpoint.folder : undefined;
  if (from === undefined && [...moved].every(([before, now]) => before === now)) return checkpoint;
  return mapValues(checkpoint, (value) => {
    if (typeof value !== "string") return value;
    const file = moved.get(value);
    if (file !== undefined && file !== value) return file;
    return from === undefined ? value : rebased(value, from, folder!);
  });
}

const keyOf = ({ file, entry, hash }: Fingerprint) => JSON.stringify([file, entry, hash]);

async function presentFingerprint({ file, entry }: Fingerprint): Promise<Fingerprint | undefined> {
  const flow = await storedFlow(file);
  return flow && fingerprint(flow, file, entry);
}

/** The checkpoint as if these of its entries and flows had run as they are stored now. */
async function withPresentFingerprints(checkpoint: Checkpoint, chosen: Fingerprint[]): Promise<Checkpoint> {
  const present = new Map<string, Fingerprint | undefined>();
  for (const each of chosen) present.set(keyOf(each), await presentFingerprint(each));
  const job = mapValues(checkpoint.job, (value) =>
    hasKeys(value, "file", "hash", "variables") ? (present.get(keyOf(value as Fingerprint)) ?? value) : value,
  );
  return { ...checkpoint, job };
}

/**
 * As `withPresentPaths`. A move that was made on another machine has also rewritten the paths in flows. One that would be
 * as it was if that move were undone has not changed.
 */
export async function afterMoves(stored: Checkpoint, folder: string): Promise<Checkpoint> {
  const checkpoint = withPresentPaths(stored, folder);
  const places = checkpoint.flows.map(({ file }, index) => [file, stored.flows[index].file] as const);
  const back = new Map(places.filter(([now, before]) => now !== before));
  if (back.size === 0) return checkpoint;
  const source = flowSource.get();
  const unchanged: Fingerprint[] = [];
  for (const each of checkpoint.job.done) {
    // One that does not open counts as changed.
    const flow = await source.afterMoves(each.file, back).catch(() => undefined);
    if (flow && (await fingerprint(flow, each.file, each.entry)).hash === each.hash) unchanged.push(each);
  }
  return withPresentFingerprints(checkpoint, unchanged);
}

/** An upgrade may add settings to a flow as it is read. One whose file is older than the checkpoint has not changed. */
export async function afterUpgrade(checkpoint: Checkpoint): Promise<Checkpoint> {
  if (!checkpoint.isFromOlderVersion) return checkpoint;
  const isUntouched = ({ file }: Fingerprint) => {
    const { repository } = locate(file);
    return (statOf(repository.kind === "folder" ? file : repository.root)?.mtimeMs ?? Infinity) <= checkpoint.savedAt;
  };
  const upgraded = await withPresentFingerprints(checkpoint, checkpoint.job.done.filter(isUntouched));
  return { ...upgraded, isFromOlderVersion: undefined };
}

/** A checkpoint that a run holds, or that is damaged, is passed over. Its job then objects before it resumes. */
async function withCheckpoint(store: CheckpointStore, work: (checkpoint: Checkpoint) => Promise<void>): Promise<void> {
  try {
    const checkpoint = store.read();
    if (checkpoint) await work(withPresentPaths(checkpoint));
  } catch {
    return;
  } finally {
    store.close();
  }
}

/** Makes a change that moves or rewrites flows and leaves what they do. `rewritten` maps their old files to their new. */
export async function keepingCheckpoints(rewritten: Map<string, string>, change: () => Promise<void>): Promise<void> {
  const unchanged = new Map<CheckpointStore, Fingerprint[]>();
  for (const store of CheckpointStore.all()) {
    await withCheckpoint(store, async (stored) => {
      if (!stored.job.done.some(({ file }) => rewritten.has(file))) return;
      const checkpoint = await afterUpgrade(stored);
      if (checkpoint !== stored) store.write(checkpoint);
      const good: Fingerprint[] = [];
      for (const each of checkpoint.job.done.filter(({ file }) => rewritten.has(file)))
        if ((await presentFingerprint(each))?.hash === each.hash)
          good.push({ ...each, file: rewritten.get(each.file)! });
      unchanged.set(store, good);
    });
  }
  await change();
  for (const [store, good] of unchanged)
    await withCheckpoint(store, async (checkpoint) => store.write(await withPresentFingerprints(checkpoint, good)));
}
