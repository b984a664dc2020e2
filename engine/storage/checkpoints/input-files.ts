import { basename, extname } from "node:path";
import { findChosen } from "../../connectors/files/list-files.ts";
import type { Fingerprint } from "../../runtime/jobs/branch.ts";
import type { EndedEntry } from "../../runtime/jobs/checkpoints/storage.ts";
import type { ReadPath } from "../../runtime/transformations/file-use.ts";
import { remember } from "../../runtime/transformations/file-use.ts";
import type { Environment } from "../../sdk/environment/environment.ts";
import { hashOfFile } from "../../connectors/files/file-hash.ts";
import { stampOf } from "../../sdk/environment/read-files.ts";
import type { FileInfo } from "../../sdk/file-system.ts";
import { counted } from "../../../shared/run-words.ts";

/** A file that no load has hashed is told by its content up to this size, and by its size and time beyond it. */
const MOST_HASHED_BYTES = 8 * 2 ** 20;
const MOST_HASHED_AT_ONCE = 64 * 2 ** 20;
const MOST_NAMED = 3;

interface FileVersion {
  path: string;
  /** -1 for a file that had changed again before its version was noted. */
  size: number;
  modified: number;
  hash?: string;
}

interface Reading {
  /** The job's file. */
  file: string;
  entry: string;
  read: ReadPath;
}

/** What an entry read, and the files that this stood for when the job last looked. */
export interface InputFiles extends Reading {
  found: FileVersion[];
}

const keyOf = ({ file, entry, read }: Reading) => JSON.stringify([file, entry, read]);

/** What cannot be listed counts as empty, now and when the job resumes. */
export async function look({ path, match, except, subfolders = false }: ReadPath, environment: Environment) {
  const found = await findChosen({ path, match, except, subfolders }, environment).catch(() => []);
  return found.filter(({ regular }) => regular);
}

const versionOf = ({ path, size, modified }: FileInfo): FileVersion => ({ path, size, modified });

const byPath = <File extends FileVersion>(files: File[]) => new Map(files.map((file) => [file.path, file]));

async function isSame(before: FileVersion, now: FileInfo): Promise<boolean> {
  if (before.size !== now.size) return false;
  return before.hash === undefined ? before.modified === now.modified : before.hash === (await hashOfFile(now));
}

/** An output may put a date or a number before its name's ending. */
const isAmong = (written: Iterable<string>, path: string) =>
  [...written].some((name) => path.startsWith(name.slice(0, name.length - extname(name).length)));

/** Follows the files that a job's entries have read, so that its checkpoint can tell when they have changed. */
export class InputWatch {
  readonly #environment: Environment;
  readonly #watched: Map<string, InputFiles>;
  /** What has been read and written since files were last looked at. */
  readonly #readings = new Map<string, Reading & { at: number }>();
  readonly #written = new Map<string, string>();
  /** Entries of parallel branches take turns. */
  #turn = Promise.resolve(false);

  constructor(environment: Environment, saved: InputFiles[] = []) {
    this.#environment = environment;
    this.#watched = new Map(saved.map((input) => [keyOf(input), input]));
  }

  get inputs(): InputFiles[] {
    return [...this.#watched.values()];
  }

  /**
   * Until the job has a checkpoint no file is looked at, so a job with none pays nothing. Returns whether the versions
   * that were already noted have changed.
   */
  entryEnded({ file, entry, failed, files }: EndedEntry, hasCheckpoint: boolean): Promise<boolean> {
    const at = Date.now();
    this.#turn = this.#turn.then(async () => {
      for (const read of failed ? [] : files.reads.values())
        remember(this.#readings, keyOf({ file, entry, read }), { file, entry, read, at });
      for (const path of files.writes.keys()) remember(this.#written, path, path);
      let hasChanged = false;
      for (const input of this.inputs)
        if (await this.#acceptChanges(input, [...files.writes.keys()])) hasChanged = true;
      if (hasCheckpoint) await this.#noteVersions();
      return hasChanged;
    });
    return this.#turn;
  }

  async #noteVersions(): Promise<void> {
    let hashedBytes = 0;
    const hashes = new Map<string, string | undefined>();
    for (const [key, { at, ...reading }] of this.#readings) {
      const found: FileVersion[] = [];
      for (const file of await look(reading.read, this.#environment)) {
        const { path, size, modified } = file;
        const loaded = this.#environment.readFiles.hashOf(path, stampOf(file));
        if (loaded) hashes.set(path, loaded);
        if (!hashes.has(path) && size <= MOST_HASHED_BYTES && hashedBytes < MOST_HASHED_AT_ONCE) {
          hashedBytes += size;
          hashes.set(path, await hashOfFile(file));
        }
        const isNewer = reading.read.gaveRows && modified > at + 1 && modified <= Date.now();
        const hasChanged = isNewer && !isAmong(this.#written.keys(), path);
        found.push({ path, size: hasChanged ? -1 : size, modified, hash: hashes.get(path) });
      }
      remember(this.#watched, key, { ...reading, found });
    }
    this.#readings.clear();
    this.#written.clear();
  }

  /**
   * A job may itself archive, delete or rewrite what it has read, which is no reason not to resume it. So this takes in
   * the files that have come or gone, and those that the entry wrote. Any other change stays a change.
   */
  async #acceptChanges(input: InputFiles, written: string[]): Promise<boolean> {
    const before = byPath(input.found);
    input.found = (await look(input.read, this.#environment)).map((now) => {
      const known = before.get(now.path);
      const isRewritten = known && known.modified !== now.modified && isAmong(written, now.path);
      return known && !isRewritten ? known : versionOf(now);
    });
    return input.found.length !== before.size || input.found.some((version) => version !== before.get(version.path));
  }
}

async function* changesOf({ entry, read, found }: InputFiles, environment: Environment): AsyncGenerator<string> {
  const now = byPath(await look(read, environment));
  for (const before of found) {
    const file = now.get(before.path);
    now.delete(before.path);
    if (!file) yield `"${entry}" read ${basename(before.path)}, which has gone`;
    else if (!(await isSame(before, file))) yield `"${entry}" read ${basename(before.path)}, which has changed since`;
  }
  for (const path of now.keys()) yield `"${entry}" would now also read ${basename(path)}`;
}

/** In words, how the files that the skipped entries read have changed. */
export async function changedInputs(
  inputs: InputFiles[],
  skipped: Fingerprint[],
  environment: Environment,
): Promise<string[]> {
  const isSkipped = ({ file, entry }: InputFiles) =>
    skipped.some((done) => done.file === file && (done.entry ?? entry) === entry);
  const changes = new Set<string>();
  for (const input of inputs.filter(isSkipped))
    for await (const change of changesOf(input, environment)) changes.add(change);
  if (changes.size <= MOST_NAMED + 1) return [...changes];
  return [
    ...[...changes].slice(0, MOST_NAMED),
    counted(changes.size - MOST_NAMED, "more file differs", "more files differ"),
  ];
}
