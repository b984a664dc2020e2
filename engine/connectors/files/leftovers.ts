import { createHash, randomBytes } from "node:crypto";
import { readdirSync, rmSync, statSync, truncateSync } from "node:fs";
import { hostname } from "node:os";
import { join } from "node:path";
import { errorCode } from "../../base/errors.ts";
import { readRange } from "./read-range.ts";

const DRAFT = /^\.(.*)\.samovar-(\w{6})-(\d+)-\w+(?:\.at-(\d+)-(\d+))?$/s;
/** File systems allow 255 bytes. */
const LONGEST_NAME = 190;
const COMPARED_BYTES = 65_536;

const machine = () => createHash("sha1").update(hostname()).digest("hex").slice(0, 6);

/** The name of a draft says whose it is, so that a later run can tell when it was abandoned. */
export function draftName(name: string): string {
  const shown = Buffer.byteLength(name) > LONGEST_NAME ? "" : name;
  return `.${shown}.samovar-${machine()}-${process.pid}-${randomBytes(4).toString("hex")}`;
}

export const isDraft = (name: string) => DRAFT.test(name);

/** The name of a draft while it is being appended, after `lead` other bytes, to a file of `size` bytes. */
export const appendingName = (draft: string, size: number, lead: number) => `${draft}.at-${size}-${lead}`;

export function isRunning(processId: number): boolean {
  try {
    return process.kill(processId, 0);
  } catch (error) {
    return errorCode(error) !== "ESRCH";
  }
}

/** Cuts off a half-made append, unless it was completed or something else has been added since. */
function cutBack(target: string, draft: string, size: number, lead: number): void {
  const copied = statSync(target).size - size - lead;
  if (copied < -lead || copied >= statSync(draft).size) return;
  const from = Math.max(0, copied - COMPARED_BYTES);
  const tail = readRange(target, size + lead + from, size + lead + copied);
  if (tail.equals(readRange(draft, from, copied))) truncateSync(target, size);
}

function attempt<Result>(work: () => Result): Result | undefined {
  try {
    return work();
  } catch {
    // Another run may be clearing up too, or the files may be another user's. Neither is this run's failure.
    return undefined;
  }
}

/** Undoes what the killed runs of this machine left in a folder. */
export function removeLeftovers(folder: string): void {
  for (const name of attempt(() => readdirSync(folder)) ?? []) {
    const [, target, owner, processId, size, lead] = DRAFT.exec(name) ?? [];
    if (!owner || owner !== machine() || isRunning(Number(processId))) continue;
    if (size) attempt(() => cutBack(join(folder, target), join(folder, name), Number(size), Number(lead)));
    attempt(() => rmSync(join(folder, name)));
  }
}
