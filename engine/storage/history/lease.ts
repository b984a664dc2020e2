import { closeSync, openSync, rmSync } from "node:fs";
import { errorCode } from "../../base/errors.ts";
import { systemLocks } from "../../connectors/file-systems/local/lock-file.ts";
import { unlessMissing } from "../formats/stored-files.ts";

/*
 * A lease is the system's lock on a file. It needs no renewing, so it outlasts a step that is stuck and a machine that
 * sleeps, and it ends with its thread or process however they end. It says nothing of a host or a process id, which
 * containers share and change.
 */

function lockState(descriptor: number, shared: boolean): "granted" | "busy" | "unsupported" {
  try {
    return systemLocks().tryLock(descriptor, { shared }) ? "granted" : "busy";
  } catch (error) {
    // Windows and SMB have their own words for a lock that is held.
    return errorCode(error) === "EBUSY" || errorCode(error) === "EACCES" ? "busy" : "unsupported";
  }
}

/** Returns the function that gives the lease up. Where the disk has no locks, it leaves no file and does nothing. */
export function takeLease(file: string): () => void {
  const descriptor = openSync(file, "w");
  const release = () => closeSync(descriptor);
  if (lockState(descriptor, false) === "granted") return release;
  release();
  rmSync(file);
  return () => {};
}

/** Undefined if no lease was ever taken there, or if that cannot be told. */
export function isLeased(file: string): boolean | undefined {
  const descriptor = unlessMissing(() => openSync(file, "r"));
  if (descriptor === undefined) return undefined;
  const state = lockState(descriptor, true);
  closeSync(descriptor);
  return state === "unsupported" ? undefined : state === "busy";
}
