import { createHash, randomBytes } from "node:crypto";
import { existsSync, readdirSync, rmSync, statSync, truncateSync } from "node:fs";
import { hostname } from "node:os";
import { basename, dirname, join } from "node:path";
import { statOf } from "../../../base/system/paths.ts";
import { readRange } from "../../../base/system/read-range.ts";
import { isRunning } from "../../../base/system/running.ts";
import type { Lock } from "./lock-file.ts";
import { attempt, tryLock, trySystemLock } from "./lock-file.ts";
import type { Owner } from "./names.ts";
import { lockedName, lockName, nameKey, ownerName, ownerToken, parseDraftName, shortName } from "./names.ts";

const COMPARED_BYTES = 65_536;
/** Each takes a file descriptor. */
const MOST_LOCKED_FOLDERS = 100;
const ABANDONED_AFTER_MILLISECONDS = 7 * 86_400_000;

const machine = () => createHash("sha1").update(hostname()).digest("hex").slice(0, 6);

const claims = new Map<string, { owner: Owner; drafts: number; lock?: Lock }>();

/** Where a thread has drafts, and the token in their names. */
export interface DraftClaim {
  folder: string;
  token: string;
}

let onClaim: ((claim: DraftClaim) => void) | undefined;

/** Tells of each folder before this thread makes a draft there, so that another can clear up if this one is ended. */
export function watchClaims(listener: typeof onClaim): void {
  onClaim = listener;
}

function newClaim(folder: string) {
  const owner = { machine: machine(), processId: process.pid, token: randomBytes(6).toString("hex") };
  const lock = claims.size < MOST_LOCKED_FOLDERS ? trySystemLock(join(folder, ownerName(owner.token))) : "unsupported";
  if (lock === "busy") return newClaim(folder);
  onClaim?.({ folder, token: owner.token });
  return { owner, drafts: 0, lock: lock === "unsupported" ? undefined : lock };
}

/** Shows runs on every host that a draft in this folder is in use, until `release`. */
export function claimFolder(folder: string): { owner: Owner; release(): void } {
  const claim = claims.get(folder) ?? newClaim(folder);
  claims.set(folder, claim);
  claim.drafts++;
  return {
    owner: claim.owner,
    release() {
      if (--claim.drafts > 0) return;
      claims.delete(folder);
      claim.lock?.release();
    },
  };
}

/** The appends to a file that were begun and not ended, each with the size to cut the file back to, if it needs that. */
function openAppends(target: string): { draft: string; cutTo?: number }[] {
  const wanted = nameKey(shortName(basename(target)));
  return readdirSync(dirname(target)).flatMap((name) => {
    const parsed = parseDraftName(name);
    if (!parsed?.appending || nameKey(parsed.target) !== wanted) return [];
    const draft = join(dirname(target), name);
    const { size, lead } = parsed.appending;
    const copied = (statOf(target)?.size ?? 0) - size - lead;
    if (copied <= -lead || copied >= statSync(draft).size) return { draft };
    // What another program has added since must not be cut off.
    const from = Math.max(0, copied - COMPARED_BYTES);
    const tail = readRange(target, size + lead + from, size + lead + copied);
    return { draft, cutTo: tail.equals(readRange(draft, from, copied)) ? size : undefined };
  });
}

/** The size of a file without the part of an append that is under way or was killed, if it has one. */
export function sizeBeforeAppend(target: string): number | undefined {
  if (!existsSync(join(dirname(target), lockName(basename(target))))) return undefined;
  return attempt(() => openAppends(target).find(({ cutTo }) => cutTo !== undefined)?.cutTo);
}

/** Cuts off a half-made append. The caller holds the file's lock, so whoever made it is dead. */
export function undoAppends(target: string, lock: Lock): void {
  try {
    for (const { draft, cutTo } of openAppends(target)) {
      if (cutTo !== undefined) truncateSync(target, cutTo);
      attempt(() => rmSync(draft));
    }
  } catch (error) {
    lock.release(true);
    throw error;
  }
}

/** A draft whose owner holds no lock is known by its process on this machine, and by its age on others. */
function looksAbandoned(draft: string, owner: Owner): boolean {
  if (owner.machine === machine() && !isRunning(owner.processId)) return true;
  return Date.now() - statSync(draft).mtimeMs > ABANDONED_AFTER_MILLISECONDS;
}

/** Removes the drafts of a thread that has been ended or given up. One that was given up still holds its locks. */
export function removeDrafts({ folder, token }: DraftClaim): void {
  const isOwn = (name: string) => {
    const draft = parseDraftName(name);
    return ownerToken(name) === token || (draft?.token === token && !draft.appending);
  };
  for (const name of attempt(() => readdirSync(folder).filter(isOwn)) ?? []) attempt(() => rmSync(join(folder, name)));
  removeLeftovers(folder);
}

/** Undoes what killed runs left in a folder. */
export function removeLeftovers(folder: string): void {
  const names = attempt(() => readdirSync(folder)) ?? [];
  const hidden = names.filter((name) => name.includes(".samovar-"));
  const drafts = hidden.flatMap((name) => {
    const parsed = parseDraftName(name);
    return parsed ? { ...parsed, path: join(folder, name) } : [];
  });

  const locked = hidden.flatMap((name) => lockedName(name) ?? []);
  for (const short of new Set([...locked, ...drafts.flatMap((draft) => (draft.appending ? draft.target : []))])) {
    const name = names.find((each) => shortName(each) === short) ?? short;
    attempt(() => {
      const lock = tryLock(join(folder, lockName(name)));
      if (lock === "busy") return;
      undoAppends(join(folder, name), lock);
      lock.release();
    });
  }

  const waiting = drafts.filter((draft) => !draft.appending || draft.target === "");
  for (const token of new Set([
    ...hidden.flatMap((name) => ownerToken(name) ?? []),
    ...waiting.map((each) => each.token),
  ])) {
    const ownerFile = join(folder, ownerName(token));
    const lock = existsSync(ownerFile) ? attempt(() => trySystemLock(ownerFile)) : undefined;
    if (lock === "busy") continue;
    const isDead = typeof lock === "object";
    for (const draft of waiting.filter((each) => each.token === token))
      attempt(() => (isDead || looksAbandoned(draft.path, draft)) && rmSync(draft.path));
    if (isDead) lock.release();
  }
}
