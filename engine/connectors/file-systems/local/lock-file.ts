import * as fs from "node:fs";
import { setTimeout } from "node:timers/promises";
import { errorCode } from "../../../base/errors.ts";
import { onFirstUse } from "../../../base/on-first-use.ts";
import type { WaitOptions } from "../../../sdk/file-system.ts";

// The system's own locks end the moment their holder dies, and never before. proper-lockfile, which has only leases,
// gave a lock to a second holder when the first was paused or busy for longer than its lease.
export const systemLocks = onFirstUse<{ tryLock(descriptor: number, options?: { shared: boolean }): boolean }>(
  "fs-native-extensions",
);
let hasSystemLocks = true;

const LEASE_MILLISECONDS = 60_000;
const TELL_AFTER_MILLISECONDS = 3000;
const { O_CREAT, O_EXCL, O_NOFOLLOW, O_RDWR } = fs.constants;

export interface Lock {
  /** The holder before may have been killed. */
  inherited: boolean;
  /** With `unfinished`, the next holder is told that it inherits. */
  release(unfinished?: boolean): void;
}

/** For clearing up, which another run may be doing too, and which another user's files may forbid. */
export function attempt<Result>(work: () => Result): Result | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}

/** Renews a lease. A system lock does the same, for the hosts that can only see its time. */
function keepFresh(path: string): () => void {
  const touch = () => attempt(() => fs.utimesSync(path, new Date(), new Date()));
  const timer = setInterval(touch, LEASE_MILLISECONDS / 20).unref();
  return () => clearInterval(timer);
}

function openLockFile(path: string): { descriptor: number; inherited: boolean } | "busy" | "unsupported" {
  try {
    const descriptor = fs.openSync(path, O_RDWR | O_CREAT | O_EXCL);
    // Another user's run must be able to lock it too.
    attempt(() => fs.fchmodSync(descriptor, 0o666));
    return { descriptor, inherited: false };
  } catch (error) {
    if (errorCode(error) !== "EEXIST" && errorCode(error) !== "EISDIR") throw error;
  }
  if (fs.lstatSync(path, { throwIfNoEntry: false })?.isDirectory()) return "unsupported";
  try {
    return { descriptor: fs.openSync(path, O_RDWR | O_NOFOLLOW), inherited: true };
  } catch (error) {
    if (["ENOENT", "EISDIR", "ESTALE"].includes(errorCode(error) ?? "")) return "busy";
    throw error;
  }
}

/** Has the system lock a file, which is there only while it is held, or after its holder was killed. */
export function trySystemLock(path: string): Lock | "busy" | "unsupported" {
  hasSystemLocks &&= attempt(systemLocks) !== undefined;
  const opened = hasSystemLocks ? openLockFile(path) : "unsupported";
  if (typeof opened === "string") return opened;
  const { descriptor, inherited } = opened;
  let granted: boolean;
  try {
    granted = systemLocks().tryLock(descriptor);
  } catch (error) {
    fs.closeSync(descriptor);
    // Windows and SMB have their own words for a lock that is held.
    if (errorCode(error) === "EBUSY" || errorCode(error) === "EACCES") return "busy";
    if (!inherited) attempt(() => fs.unlinkSync(path));
    return "unsupported";
  }
  // The holder before removes the file, and a lock on one that was removed keeps nobody out.
  const bigint = true;
  if (!granted || !attempt(() => fs.fstatSync(descriptor, { bigint }).ino === fs.statSync(path, { bigint }).ino)) {
    fs.closeSync(descriptor);
    return "busy";
  }
  const stopRenewing = keepFresh(path);
  return {
    inherited,
    release(unfinished) {
      stopRenewing();
      if (!unfinished) attempt(() => fs.unlinkSync(path));
      fs.closeSync(descriptor);
    },
  };
}

/** Where the system has no locks for us, as on Alpine Linux and some network drives, a folder is the lock. */
function tryLease(path: string): Lock | "busy" {
  const remove = () => attempt(() => fs.rmSync(path, { recursive: true }));
  try {
    fs.mkdirSync(path);
  } catch (error) {
    if (errorCode(error) !== "EEXIST") throw error;
    const renewed = fs.statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? Date.now();
    if (Math.abs(Date.now() - renewed) > LEASE_MILLISECONDS) fs.rmSync(path, { recursive: true, force: true });
    return "busy";
  }
  const stopRenewing = keepFresh(path);
  return {
    inherited: true,
    release() {
      stopRenewing();
      remove();
    },
  };
}

export function tryLock(path: string): Lock | "busy" {
  const lock = trySystemLock(path);
  return lock === "unsupported" ? tryLease(path) : lock;
}

export async function waitForLock(path: string, { signal, onWait }: WaitOptions = {}): Promise<Lock> {
  const started = Date.now();
  let told = false;
  let refusals = 0;
  for (let tries = 0; ; tries++) {
    try {
      const lock = tryLock(path);
      if (lock !== "busy") return { ...lock, inherited: lock.inherited || tries > 0 };
      refusals = 0;
    } catch (error) {
      // Windows refuses to open a file while it is being removed.
      if (process.platform !== "win32" || errorCode(error) !== "EPERM" || ++refusals > 20) throw error;
    }
    if (!told && Date.now() - started > TELL_AFTER_MILLISECONDS) {
      told = true;
      onWait?.();
    }
    await setTimeout(Math.min(50, 2 + 2 * tries), undefined, { signal });
  }
}
