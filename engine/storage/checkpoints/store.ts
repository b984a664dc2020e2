import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import type { SqliteDatabase } from "../../base/sqlite-module.ts";
import { loadSqlite } from "../../base/sqlite-module.ts";
import { errorCode, messageOf } from "../../base/errors.ts";
import { isStateCopied, stateFolder } from "../../base/shared-state.ts";
import { replaceFile } from "../formats/stored-files.ts";
import type { Checkpoint } from "./checkpoint.ts";
import { checkpointFormat } from "./checkpoint.ts";

/** Another program's `peek` holds a checkpoint for a moment. */
const LOCK_ATTEMPTS = 4;
const LOCK_PAUSE_MILLISECONDS = 40;

/** Another run has the lock. */
export class HeldError extends Error {}

const checkpointsFolder = () => join(stateFolder(), "checkpoints");

function checkpointIn(database: SqliteDatabase): Checkpoint | undefined {
  const row = database.prepare<[], { version: number; json: string }>("SELECT version, json FROM checkpoint").get();
  return row && checkpointFormat.upgrade(JSON.parse(row.json), row.version, "The job's checkpoint");
}

/**
 * The checkpoint of one job with one set of parameters, in a SQLite file of its own. Whoever opens it holds the system's
 * lock on it, which ends with the process, however that ends. In a cluster the queue keeps other runs out, and the file is
 * replaced whole, since it may be copied to the store at any moment.
 */
export class CheckpointStore {
  readonly name: string;
  readonly #file: string;
  #database: SqliteDatabase | undefined;

  private constructor(name: string) {
    this.name = name;
    this.#file = join(checkpointsFolder(), name);
  }

  /** `key` is whatever tells this job and its parameters from others. */
  static of(key: unknown): CheckpointStore {
    return new CheckpointStore(`${createHash("sha256").update(JSON.stringify(key)).digest("hex").slice(0, 32)}.sqlite`);
  }

  static all(): CheckpointStore[] {
    const names = existsSync(checkpointsFolder()) ? readdirSync(checkpointsFolder()) : [];
    return names.filter((name) => name.endsWith(".sqlite")).map((name) => new CheckpointStore(name));
  }

  static named(name: string): CheckpointStore | undefined {
    return CheckpointStore.all().find((store) => store.name === name);
  }

  get exists(): boolean {
    return existsSync(this.#file);
  }

  lock(attempts = LOCK_ATTEMPTS): SqliteDatabase {
    if (this.#database) return this.#database;
    mkdirSync(dirname(this.#file), { recursive: true, mode: 0o700 });
    const inMemory = () => (this.exists ? readFileSync(this.#file) : ":memory:");
    const database = new (loadSqlite())(isStateCopied() ? inMemory() : this.#file, { timeout: 0 });
    try {
      database.exec(`PRAGMA locking_mode = EXCLUSIVE; PRAGMA synchronous = FULL; BEGIN EXCLUSIVE;
        CREATE TABLE IF NOT EXISTS checkpoint (id INTEGER PRIMARY KEY, version INTEGER NOT NULL, json TEXT NOT NULL); COMMIT`);
    } catch (error) {
      database.close();
      if (/^SQLITE_(NOTADB|CORRUPT)/.test(errorCode(error) ?? ""))
        throw new Error(`The job's checkpoint is damaged. To start afresh, delete ${this.#file}`, { cause: error });
      if (errorCode(error) !== "SQLITE_BUSY") throw this.#unwritable(error);
      if (attempts > 1) {
        // SQLite's own waiting could end with the lock on a file that its holder has removed.
        Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, LOCK_PAUSE_MILLISECONDS);
        return this.lock(attempts - 1);
      }
      throw new HeldError("Another run of this job, with the same parameters, holds its checkpoint", { cause: error });
    }
    return (this.#database = database);
  }

  read(): Checkpoint | undefined {
    return this.exists ? checkpointIn(this.lock()) : undefined;
  }

  /** Reads without keeping the lock. A checkpoint that a run holds, or that cannot be read, counts as none. */
  peek(): Checkpoint | undefined {
    let database: SqliteDatabase | undefined;
    try {
      database = new (loadSqlite())(this.#file, { timeout: 0, fileMustExist: true });
      return checkpointIn(database);
    } catch {
      return undefined;
    } finally {
      database?.close();
    }
  }

  /** Returns once it is on the disk. */
  write(checkpoint: Checkpoint): void {
    const database = this.lock();
    try {
      database
        .prepare("REPLACE INTO checkpoint VALUES (1, ?, ?)")
        .run(checkpointFormat.version, JSON.stringify(checkpoint));
      if (isStateCopied()) replaceFile(this.#file, database.serialize());
    } catch (error) {
      throw this.#unwritable(error);
    }
  }

  #unwritable(cause: unknown): Error {
    return new Error(`Cannot write the job's checkpoint in ${dirname(this.#file)}: ${messageOf(cause)}`, { cause });
  }

  clear(): void {
    if (this.exists) this.lock().exec("DELETE FROM checkpoint");
    if (isStateCopied()) rmSync(this.#file, { force: true });
  }

  /** Gives up the lock, and removes the file if it holds nothing. */
  close(): void {
    const isEmpty = this.#database && !this.#database.prepare("SELECT 1 FROM checkpoint").get();
    // While the lock is held no other run can have written to it. Windows allows this only afterwards, and only if no other has.
    const remove = () => {
      try {
        for (const ending of isEmpty ? ["-journal", ""] : []) rmSync(this.#file + ending, { force: true });
        return true;
      } catch {
        return false;
      }
    };
    const removed = remove();
    this.#database?.close();
    this.#database = undefined;
    if (!removed) remove();
  }
}
