import { basename, dirname, extname } from "node:path";
import type { FileInfo } from "../file-system.ts";

/** A loop may read new files for days, so only the latest are remembered. */
const MOST_REMEMBERED = 50_000;

/** Tells a file's versions apart, and stays the same when it is renamed or its permissions change. */
export const stampOf = ({ size, modified }: Pick<FileInfo, "size" | "modified">) => `${size} ${modified}`;

export const sizeIn = (stamp: string) => Number.parseInt(stamp, 10);

/** A file, a name with wildcards, or a folder with a test for the names in it. The path is absolute. */
export interface FilePattern {
  path: string;
  match?: string;
  except?: string;
  subfolders?: boolean;
}

interface ReadFile {
  path: string;
  stamp: string;
  /** Rows came from it. Otherwise it was copied or packed. */
  gaveRows?: boolean;
}

export interface SavedReadFiles {
  files: ReadFile[];
  patterns: FilePattern[];
}

/** The versions of the files that a job has read, so that it clears away no other. Its nested flows share them. */
export class ReadFiles {
  readonly #files = new Map<string, ReadFile>();
  /** Those that rows were read by. */
  readonly #patterns = new Map<string, FilePattern>();
  /** What the job has written itself, which is no delivery that waits to be read. */
  readonly #written = new Set<string>();

  /** By path, the content of the latest version that was loaded. */
  readonly #hashes = new Map<string, { stamp: string; hash: string }>();

  get patterns(): FilePattern[] {
    return [...this.#patterns.values()];
  }

  get saved(): SavedReadFiles {
    return { files: [...this.#files.values()], patterns: this.patterns };
  }

  restore({ files, patterns }: SavedReadFiles): void {
    for (const file of files) this.noteFile(file);
    for (const pattern of patterns) this.notePattern(pattern);
  }

  stampOf(path: string): string | undefined {
    return this.#files.get(path)?.stamp;
  }

  /** Of the content of this version, if that is known. */
  hashOf(path: string, stamp: string): string | undefined {
    const known = this.#hashes.get(path);
    return known?.stamp === stamp ? known.hash : undefined;
  }

  noteHash(path: string, stamp: string, hash: string): void {
    if (this.#hashes.size >= MOST_REMEMBERED) this.#hashes.clear();
    this.#hashes.set(path, { stamp, hash });
  }

  gaveRows(path: string): boolean {
    return this.#files.get(path)?.gaveRows ?? false;
  }

  /** A copy of a newer version does not make up for its rows not having been read. */
  noteFile(file: ReadFile): void {
    if (!file.gaveRows && this.#files.get(file.path)?.gaveRows) return;
    this.#files.delete(file.path);
    this.#files.set(file.path, file);
    if (this.#files.size <= MOST_REMEMBERED) return;
    this.#files.delete(this.#files.keys().next().value!);
    // A file that is forgotten would look unread.
    this.#patterns.clear();
  }

  notePattern(pattern: FilePattern): void {
    this.#patterns.set(JSON.stringify(pattern), pattern);
  }

  /** A file or folder, as a setting names it. */
  noteWritten(path: string): void {
    if (this.#written.size >= MOST_REMEMBERED) this.#written.clear();
    this.#written.add(path);
    this.forget(path);
  }

  /** An output may put a date or a number before its name's ending. */
  isOwn(path: string): boolean {
    const isNamedAfter = (name: string) =>
      extname(name) !== "" &&
      dirname(name) === dirname(path) &&
      basename(path).startsWith(basename(name, extname(name)));
    return this.#written.has(path) || [...this.#written].some(isNamedAfter);
  }

  forget(path: string): void {
    this.#files.delete(path);
  }
}
