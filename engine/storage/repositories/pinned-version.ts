// A server's run reads its project's flows and settings as they were when it started, whatever is edited meanwhile.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { getEnvironmentData, setEnvironmentData } from "node:worker_threads";
import { PROJECT_FILE } from "../../../shared/project.ts";
import { pathWithin } from "../../base/system/paths.ts";

/** The files of one version of a project, by their paths. One that holds a password is not copied, but read in place. */
export type Manifest = Record<string, ManifestEntry>;

export interface ManifestEntry {
  hash: string;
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
  /** The text of the settings, which are at hand even if they have no copy. Those on the disk may be broken. */
  settings?: string;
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

export function pinnedBytes(file: string): Buffer | undefined {
  const version = pinned();
  if (!version) return undefined;
  const path = pathWithin(version.root, file);
  if (path === PROJECT_FILE && version.settings !== undefined) return Buffer.from(version.settings);
  if (!Object.hasOwn(version.manifest, path) || version.manifest[path].inPlace) return undefined;
  return readFileSync(join(version.copies, version.manifest[path].hash));
}
