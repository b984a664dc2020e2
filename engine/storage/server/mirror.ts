import { randomUUID } from "node:crypto";
import { appendFileSync, mkdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { isWithin } from "../../base/system/paths.ts";
import { readRange } from "../../base/system/read-range.ts";
import { unlessMissing } from "../formats/stored-files.ts";
import type { Postgres } from "./postgres.ts";

const BLOCK_BYTES = 64 * 2 ** 10;
const BLOCKS_AT_ONCE = 64;
/** These only grow, and may be large, so only their ends are sent. */
const GROWING = /\/(log[.\d]*\.tsv|rejects\.rows|rejects\.index\.jsonl)$/;
/** A file that is changed twice within a tick of the disk's clock keeps its time. */
const RECENT_MILLISECONDS = 30;

/** A file as it was when it was last fetched or stored. */
interface Known {
  revision: string;
  size: number;
  stamp: string;
  /** Its content, where its time is too recent to show a further change. */
  recent?: Buffer;
}

/** A file that has no `now` has been removed. */
export interface FileChange {
  owner: string;
  path: string;
  before?: Known;
  now?: Known;
  /** There is none for a file that only grows, whose end is read when it is sent. */
  content?: Buffer;
}

/** Another process has changed a file since it was fetched. */
export class ConflictError extends Error {}

function stateOf(file: string) {
  const found = statSync(file, { throwIfNoEntry: false });
  if (!found?.isFile()) return undefined;
  const { ino, size, mtimeMs } = found;
  return { size, stamp: `${ino} ${size} ${mtimeMs}`, isRecent: Date.now() - mtimeMs < RECENT_MILLISECONDS };
}

/**
 * Copies of files that the store keeps, in a folder of this machine. Each file has an owner, which is a run or a job.
 * Its methods must be called one at a time.
 */
export class Mirror {
  readonly folder: string;
  readonly #sql: Postgres;
  readonly #known = new Map<string, Map<string, Known>>();

  constructor(sql: Postgres, folder: string) {
    this.#sql = sql;
    this.folder = folder;
  }

  /** Brings the copies of an owner's files up to date. A copy is replaced only if the store's file has changed. */
  pull(owner: string, isWanted: (path: string) => boolean = () => true): Promise<void> {
    const known = this.#knownOf(owner);
    return this.#sql.atomically(async () => {
      const rows = await this.#sql.all("SELECT path, revision, size FROM kept_files WHERE owner = ?", owner);
      const stored = rows as { path: string; revision: string; size: number }[];
      for (const { path, revision, size } of stored) {
        const before = known.get(path);
        if (before?.revision === revision || !isWanted(path)) continue;
        // A fetch that breaks off is begun again.
        known.delete(path);
        known.set(path, { ...(await this.#fetch(owner, path, size, GROWING.test(path) ? before?.size : 0)), revision });
      }
      const paths = new Set(stored.map(({ path }) => path));
      for (const path of known.keys()) {
        if (paths.has(path)) continue;
        rmSync(join(this.folder, path), { force: true });
        known.delete(path);
      }
    }, true);
  }

  /** How an owner's files, which are now those at `paths`, differ from the store's. */
  changes(owner: string, paths: string[]): FileChange[] {
    const known = this.#knownOf(owner);
    const changes: FileChange[] = [];
    for (const path of paths.toSorted()) {
      const file = join(this.folder, path);
      const before = known.get(path);
      const state = stateOf(file);
      if (!state || (state.stamp === before?.stamp && !before.recent)) continue;
      const now: Known = { revision: randomUUID(), size: state.size, stamp: state.stamp };
      if (GROWING.test(path)) {
        changes.push({ owner, path, before, now });
        continue;
      }
      const content = unlessMissing(() => readFileSync(file));
      if (!content) continue;
      const recent = state.isRecent ? content : undefined;
      if (before?.recent?.equals(content)) known.set(path, { ...before, stamp: state.stamp, recent });
      else changes.push({ owner, path, before, now: { ...now, size: content.length, recent }, content });
    }
    const present = new Set(paths);
    for (const [path, before] of known) if (!present.has(path)) changes.push({ owner, path, before });
    return changes;
  }

  /**
   * Stores changes in one transaction, which `first` may add to or refuse. A file whose owner `isContested` must still
   * be as it was fetched.
   */
  async push(changes: FileChange[], isContested: (owner: string) => boolean, first?: () => Promise<void>) {
    await this.#sql.atomically(async () => {
      await first?.();
      for (const change of changes) await this.#send(change, isContested(change.owner));
    });
    for (const { owner, path, now } of changes) {
      if (now) this.#knownOf(owner).set(path, now);
      else this.#knownOf(owner).delete(path);
    }
  }

  /** For an owner whose copies have been removed. */
  forget(owner: string): void {
    this.#known.delete(owner);
  }

  #knownOf(owner: string): Map<string, Known> {
    if (!this.#known.has(owner)) this.#known.set(owner, new Map());
    return this.#known.get(owner)!;
  }

  async #fetch(owner: string, path: string, size: number, from = 0): Promise<Omit<Known, "revision">> {
    const file = join(this.folder, path);
    if (!isWithin(this.folder, file)) throw new Error(`The store has a file with the path ${path}`);
    mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
    const draft = from > 0 ? file : join(this.folder, "fetching");
    if (from === 0) writeFileSync(draft, "");
    for (let first = Math.floor(from / BLOCK_BYTES); first * BLOCK_BYTES < size; first += BLOCKS_AT_ONCE) {
      const query =
        "SELECT content FROM kept_blocks WHERE owner = ? AND path = ? AND block >= ? ORDER BY block LIMIT ?";
      const blocks = await this.#sql.all(query, owner, path, first, BLOCKS_AT_ONCE);
      const bytes = Buffer.concat(blocks.map(({ content }) => content as Buffer));
      appendFileSync(draft, bytes.subarray(Math.max(0, from - first * BLOCK_BYTES)));
    }
    if (from === 0) renameSync(draft, file);
    return { size, stamp: stateOf(file)!.stamp, recent: GROWING.test(path) ? undefined : readFileSync(file) };
  }

  async #send({ owner, path, before, now, content }: FileChange, isContested: boolean): Promise<void> {
    const sql = this.#sql;
    const own = "WHERE owner = ? AND path = ?";
    if (!now) {
      await sql.run(`DELETE FROM kept_files ${own}`, owner, path);
      return;
    }
    const insert = `INSERT INTO kept_files VALUES (?, ?, ?, ?) ON CONFLICT (owner, path)
      DO UPDATE SET revision = excluded.revision, size = excluded.size WHERE ? = 0 OR kept_files.revision = ?`;
    if (!(await sql.run(insert, owner, path, now.revision, now.size, Number(isContested), before?.revision ?? "")))
      throw new ConflictError("Someone else has changed these rows meanwhile. Look at them again");
    const first = content ? 0 : Math.floor(Math.min(before?.size ?? 0, now.size) / BLOCK_BYTES);
    await sql.run(`DELETE FROM kept_blocks ${own} AND block >= ?`, owner, path, first);
    for (let block = first; block * BLOCK_BYTES < now.size; block++) {
      const range = [block * BLOCK_BYTES, Math.min((block + 1) * BLOCK_BYTES, now.size)] as const;
      const bytes = content?.subarray(...range) ?? readRange(join(this.folder, path), ...range);
      await sql.run("INSERT INTO kept_blocks VALUES (?, ?, ?, ?)", owner, path, block, bytes);
    }
  }
}
