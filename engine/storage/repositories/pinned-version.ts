// A server's run reads its project's flows and settings as they were when it started, whatever is edited meanwhile.
import { readFileSync } from "node:fs";
import { hostname } from "node:os";
import { join } from "node:path";
import { getEnvironmentData, setEnvironmentData } from "node:worker_threads";
import { unseal } from "../../base/seal.ts";
import { pathWithin } from "../../base/system/paths.ts";

/** The files of one version of a project, by their paths. */
export type Manifest = Record<string, ManifestEntry>;

export interface ManifestEntry {
  hash: string;
  /** It holds a password, so it is not in the store. Each machine takes it from the project. */
  inPlace?: boolean;
  /** In a cluster, the seed of a flow's identity. */
  seed?: string;
}

export interface PinnedVersion {
  /** The project's folder or SQLite file. */
  root: string;
  /** The folder with a copy of each file, named by its hash. */
  copies: string;
  manifest: Manifest;
  /** By hash, the keys to the encrypted copies of the files that hold a password. They are only ever in memory. */
  keys: Record<string, string>;
}

const KEY = "samovar.pinnedVersion";
const SEEDS_KEY = "samovar.flowSeeds";

const pinned = () => getEnvironmentData(KEY) as PinnedVersion | undefined;

/** It holds for this process, and for the threads that it starts later. */
export function pinVersion(version: PinnedVersion): void {
  setEnvironmentData(KEY, version);
  shareSeeds(version);
}

/** Tells this process, and the threads that it starts later, who the flows of a cluster's project are. */
export function shareSeeds({ root, manifest }: Pick<PinnedVersion, "root" | "manifest">): void {
  const seeds = Object.entries(manifest).flatMap(([path, { seed }]) =>
    seed ? [[join(root, path), seed] as const] : [],
  );
  setEnvironmentData(SEEDS_KEY, new Map(seeds));
}

/** The seeds by file. */
export const sharedSeeds = () =>
  (getEnvironmentData(SEEDS_KEY) as Map<string, string> | undefined) ?? new Map<string, string>();

/** Whether this process runs a flow for a server. */
export const isServed = () => pinned() !== undefined;

export const isPinnedRoot = (folder: string) => pinned()?.root === folder;

/** A file of a version, if this machine has a copy that it can read. */
export function copiedBytes(
  { copies, keys }: Pick<PinnedVersion, "copies" | "keys">,
  { hash, inPlace }: ManifestEntry,
) {
  if (!inPlace) return readFileSync(join(copies, hash));
  return keys[hash] ? unseal(Buffer.from(keys[hash], "base64"), readFileSync(join(copies, hash))) : undefined;
}

export const notAtHand = (path: string) =>
  new Error(
    `${path} holds a password, so the store has no copy of it, and ${hostname()} does not have it as the run's version of the project does. Deploy it there, or make the password a variable`,
  );

export function pinnedBytes(file: string): Buffer | undefined {
  const version = pinned();
  if (!version) return undefined;
  const path = pathWithin(version.root, file);
  if (!Object.hasOwn(version.manifest, path)) return undefined;
  const bytes = copiedBytes(version, version.manifest[path]);
  if (!bytes) throw notAtHand(path);
  return bytes;
}
