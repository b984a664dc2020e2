import { chmodSync, existsSync, readdirSync, rmdirSync, statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import type { Lock } from "../../../file-systems/local/lock-file.ts";
import { attempt, tryLock } from "../../../file-systems/local/lock-file.ts";
import type { NamedLocks, SessionDialect } from "../../drivers/session-dialect.ts";
import { makeFolder } from "../../../../base/system/paths.ts";
import { errorCode } from "../../../../base/errors.ts";

/** Whether a lock file is held. One that a killed run has left is removed. */
function isHeld(path: string): boolean {
  if (!existsSync(path)) return false;
  const lock = tryLock(path);
  if (lock !== "busy") lock.release();
  return lock === "busy";
}

const lockFolderOf = (file: string) => join(dirname(file), `.${basename(file).slice(0, 64)}.turns`);

/** Removes the lock files that nobody holds, as a killed run leaves them, and then their folder if it is empty. */
export function clearLockFiles(file: string): void {
  const folder = lockFolderOf(file);
  if (!existsSync(folder)) return;
  attempt(() => {
    for (const name of readdirSync(folder)) isHeld(join(folder, name));
    rmdirSync(folder);
  });
}

/** SQLite's own lock ends at each commit, so these are files in a hidden folder beside the database. None is ever shared. */
function lockFiles(file: string): NamedLocks {
  const folder = lockFolderOf(file);
  const held = new Map<string, Lock>();

  function take(name: string): Lock | "busy" {
    try {
      makeFolder(folder);
      // Another user's run must be able to lock in it too.
      attempt(() => chmodSync(folder, statSync(dirname(folder)).mode));
      return tryLock(join(folder, name));
    } catch (error) {
      // A run that has just ended has removed the folder.
      if (errorCode(error) === "ENOENT") return "busy";
      throw error;
    }
  }

  return {
    async take(name) {
      const lock = take(name);
      if (lock !== "busy") held.set(name, lock);
      return lock !== "busy";
    },
    async release(name) {
      held.get(name)?.release();
      held.delete(name);
      if (held.size === 0) attempt(() => rmdirSync(folder));
    },
    isHeld: async (name) => isHeld(join(folder, name)),
  };
}

/** Nobody else can reach a database in memory. */
const noLocks: NamedLocks = { take: async () => true, release: async () => {}, isHeld: async () => false };

export const sqliteSessions: SessionDialect = {
  fileLocks: (file) => (file === ":memory:" ? noLocks : lockFiles(file)),
};
