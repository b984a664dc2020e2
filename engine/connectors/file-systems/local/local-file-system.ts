import * as fs from "node:fs";
import { rm } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { errorCode } from "../../../base/errors.ts";
import { makeFolder } from "../../../base/system/paths.ts";
import { renamePatiently } from "../../../base/system/rename.ts";
import type { FileSystem } from "../../../sdk/file-system.ts";
import { LocalDraft } from "./draft.ts";
import { removeLeftovers, sizeBeforeAppend, undoAppends } from "./leftovers.ts";
import { attempt, waitForLock } from "./lock-file.ts";
import { isOwnName, lockName, nameFault, nameKey } from "./names.ts";
import { openPipe, openRegularFile, versionOf } from "./open-file.ts";

/** Nothing is at a path that no file could have. */
const NOTHING_THERE = ["ENOTDIR", "ENAMETOOLONG", "ELOOP", "ERR_INVALID_ARG_VALUE"];

function statsOf(path: string, stat = fs.statSync): fs.Stats | undefined {
  try {
    return stat(path, { throwIfNoEntry: false });
  } catch (error) {
    if (NOTHING_THERE.includes(errorCode(error) ?? "")) return undefined;
    throw error;
  }
}

function realPath(path: string): string {
  const stats = statsOf(path);
  if (stats) return stats.isFile() || stats.isDirectory() ? fs.realpathSync.native(path) : path;
  return dirname(path) === path ? path : join(realPath(dirname(path)), basename(path));
}

/** The files of this machine and of its network drives. Short calls are made without the thread pool, which is quicker. */
export const localFileSystem: FileSystem = {
  async stat(path) {
    const stats = statsOf(path);
    if (!stats) return undefined;
    const regular = stats.isFile();
    const size = (regular ? sizeBeforeAppend(path) : undefined) ?? stats.size;
    return {
      path,
      size,
      modified: stats.mtimeMs,
      mode: stats.mode,
      folder: stats.isDirectory(),
      regular,
      version: versionOf(stats),
    };
  },

  list: async (folder) =>
    fs
      .readdirSync(folder)
      .filter((name) => !isOwnName(name))
      .sort()
      .map((name) => join(folder, name)),

  open: async (file) => (file.regular ? openRegularFile(file) : openPipe(file)),

  draft: async (path) => new LocalDraft(path),

  async lock(path, options) {
    const stats = statsOf(path);
    if (stats && !stats.isFile()) return async () => {};
    const target = stats ? realPath(path) : path;
    if (!stats) makeFolder(dirname(target));
    const lock = await waitForLock(join(dirname(target), lockName(basename(target))), options);
    // NFS remembers a file's size until the file is opened again.
    attempt(() => fs.closeSync(fs.openSync(target, "r")));
    if (lock.inherited) undoAppends(target, lock);
    return async () => lock.release();
  },

  removeLeftovers: async (folder) => removeLeftovers(folder),

  async rename(from, to) {
    makeFolder(dirname(to));
    try {
      renamePatiently(from, to);
      return true;
    } catch (error) {
      if (errorCode(error) === "EXDEV") return false;
      throw error;
    }
  },

  remove: (path) => rm(path, { recursive: true, force: true }),
  makeFolder: async (path) => makeFolder(path),
  realPath: async (path) => realPath(path),
  isLink: async (path) => statsOf(path, fs.lstatSync)?.isSymbolicLink() ?? false,

  allows: (path, access) =>
    fs.promises.access(path, access === "read" ? fs.constants.R_OK : fs.constants.W_OK).then(
      () => true,
      () => false,
    ),

  setsTimes: () => true,
  join,
  nameKey,
  nameFault,
};
