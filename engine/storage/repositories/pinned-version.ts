// A server's run reads its project's flows and settings as they were when it started, whatever is edited meanwhile.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { getEnvironmentData, setEnvironmentData } from "node:worker_threads";
import { PROJECT_FILE } from "../../../shared/project.ts";
import { pathWithin } from "../../base/system/paths.ts";

/** The files of one version of a project, by their paths. One that holds a password is not copied, but read in place. */
export type Manifest = Record<string, { hash: string; inPlace?: boolean }>;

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

const pinned = () => getEnvironmentData(KEY) as PinnedVersion | undefined;

/** It holds for this process, and for the threads that it starts later. */
export const pinVersion = (version: PinnedVersion) => setEnvironmentData(KEY, version);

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
