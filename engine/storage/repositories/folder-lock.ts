import { mkdirSync, rmSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { errorCode } from "../../base/errors.ts";
import { statOf } from "../../base/system/paths.ts";

/** A holder touches its lock often, so one that is older than this was left by a process that died. */
const ABANDONED_MILLISECONDS = 10_000;

function take(lock: string): boolean {
  try {
    mkdirSync(lock);
    return true;
  } catch (error) {
    if (errorCode(error) !== "EEXIST") throw error;
    const touched = statOf(lock)?.mtimeMs ?? Date.now();
    if (Math.abs(Date.now() - touched) > ABANDONED_MILLISECONDS) rmSync(lock, { recursive: true, force: true });
    return false;
  }
}

/** Works while no other Samovar writes to the folder. Long work calls `keep` now and then. */
export async function withFolderLock(folder: string, work: (keep: () => void) => Promise<void>): Promise<void> {
  const lock = join(folder, ".samovar-lock");
  mkdirSync(folder, { recursive: true });
  while (!take(lock)) await setTimeout(10);
  try {
    await work(() => utimesSync(lock, new Date(), new Date()));
  } finally {
    rmSync(lock, { recursive: true, force: true });
  }
}
