import { renameSync } from "node:fs";
import { errorCode } from "../errors.ts";

const WAITS_MILLISECONDS = [5, 20, 50, 100, 200, 400, 800];
const HELD = ["EPERM", "EACCES", "EBUSY"];

/** Windows refuses a rename while a reader, a virus scanner or the indexer has either file open, mostly for a moment. */
export function renamePatiently(from: string, to: string, rename = renameSync, platform = process.platform): void {
  for (const wait of platform === "win32" ? WAITS_MILLISECONDS : []) {
    try {
      return rename(from, to);
    } catch (error) {
      if (!HELD.includes(errorCode(error) ?? "")) throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, wait);
    }
  }
  rename(from, to);
}
