import { existsSync, readdirSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import type { Lock } from "../../../file-systems/local/lock-file.ts";
import { tryLock } from "../../../file-systems/local/lock-file.ts";
import type { NamedLocks, SessionDialect } from "../../drivers/session-dialect.ts";
import { makeFolder } from "../../../../base/system/paths.ts";

/** Whether a lock file is held. One that a killed run has left is removed. */
function isHeld(path: string): boolean {
  if (!existsSync(path)) return false;
  const lock = tryLock(path);
  if (lock !== "busy") lock.release();
  return lock === "busy";
}

/** SQLite's own lock ends at each commit, so these are hidden files beside the database. None is ever shared. */
function lockFiles(file: string): NamedLocks {
  const folder = dirname(file);
  const prefix = `.${basename(file).slice(0, 48)}.turn-`;
  const pathOf = (name: string) => join(folder, prefix + name);
  const held = new Map<string, Lock>();
  return {
    async take(name) {
      makeFolder(folder);
      const lock = tryLock(pathOf(name));
      if (lock === "busy") return false;
      held.set(name, lock);
      const others = lock.inherited ? readdirSync(folder).filter((each) => each.startsWith(prefix)) : [];
      for (const other of others) isHeld(join(folder, other));
      return true;
    },
    async release(name) {
      held.get(name)?.release();
      held.delete(name);
    },
    isHeld: async (name) => isHeld(pathOf(name)),
  };
}

/** Nobody else can reach a database in memory. */
const noLocks: NamedLocks = { take: async () => true, release: async () => {}, isHeld: async () => false };

export const sqliteSessions: SessionDialect = {
  fileLocks: (file) => (file === ":memory:" ? noLocks : lockFiles(file)),
};
