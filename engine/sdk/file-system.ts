import { Provided } from "../base/provided.ts";

/**
 * Where a file or folder is: an absolute path on this machine, or `scheme://…` on another file system.
 * `environment.path` makes one of what a user wrote.
 */
export type Location = string;

/** One version of a file or folder. It is plain data, so threads can be given it and read the same version. */
export interface FileInfo {
  path: Location;
  size: number;
  /** Milliseconds since 1970. */
  modified: number;
  /** Its permissions, as Unix has them. */
  mode?: number;
  folder: boolean;
  /** False for a folder, and for a pipe or device, which can only be read once, from its start. */
  regular: boolean;
  /** Differs after the file is replaced or changed. Only its file system knows what it is made of. */
  version: string;
  /** A copy of this version on this machine, which is read in its place. */
  copy?: FileInfo;
}

/** Gives the bytes of one version of a file, or throws `FileChanged`. */
export interface OpenFile {
  /** The bytes from `start` up to `end`, or fewer where the file ends sooner. */
  read(start: number, end: number): Promise<Buffer>;
  /** The same in chunks. By default, the whole file. */
  chunks(range?: { start?: number; end?: number; chunkBytes?: number }): AsyncIterable<Buffer>;
  /** For a library that opens files by itself. What it has read counts only once `checkLocalPath` has passed. */
  localPath(signal?: AbortSignal): Promise<string>;
  checkLocalPath(): Promise<void>;
  /** Copies the file, with its permissions, to a path on this machine such as a draft's. */
  copyTo(localPath: string, signal?: AbortSignal): Promise<void>;
  close(): Promise<void>;
}

/** Bytes that nobody sees until they are published. It holds nothing open, so a step may write thousands at once. */
export interface Draft {
  /** Where the bytes are on this machine, for a library that writes files by itself. */
  localPath: string;
  write(bytes: Uint8Array | string): Promise<void>;
  /** Returns once the bytes would survive a loss of power. */
  flush(): Promise<void>;
  /** Does the slow part of `publish`, such as sending the bytes to a server, where nobody sees them yet. */
  stage?(): Promise<void>;
  /** Replaces the file in one step, and gives it the time `modified` if that is set. The caller holds the file's lock. */
  publish(modified?: number): Promise<void>;
  /** Adds `lead` and then the draft to the file, whole or not at all. The caller holds the file's lock. */
  append(lead: Uint8Array): Promise<void>;
  /** Removes what is left of the draft. Call it last, whatever has happened. */
  discard(): Promise<void>;
}

export interface WaitOptions {
  signal?: AbortSignal;
  /** Called once, if the lock is not free within a few seconds. */
  onWait?(): void;
}

/** All that steps, entries and formats know of where files are kept. */
export interface FileSystem {
  /** What is at a location, if anything is. Links are followed. */
  stat(location: Location): Promise<FileInfo | undefined>;
  /** What a folder holds, in the order of the names, without drafts and locks. What that tells of each is put in `known`. */
  list(folder: Location, known?: Map<Location, FileInfo>): Promise<Location[]>;
  open(file: FileInfo): Promise<OpenFile>;
  /** Starts a new version of a file. Missing folders are made. */
  draft(location: Location, signal?: AbortSignal): Promise<Draft>;
  /**
   * Waits until no other thread, process or host holds the file's lock, and undoes what a killed holder left half done.
   * Gives the function that unlocks.
   */
  lock(location: Location, options?: WaitOptions): Promise<() => Promise<void>>;
  /** Clears up after the killed runs that wrote in a folder. */
  removeLeftovers(folder: Location): Promise<void>;
  /** Renames a file. Gives false, and does nothing, where it would have to be copied. */
  rename(from: Location, to: Location): Promise<boolean>;
  /** Removes a file, a link, or a folder with all in it. One that is missing is no error. */
  remove(location: Location): Promise<void>;
  /** Makes a folder and those above it, unless it is there. */
  makeFolder(location: Location): Promise<void>;
  /** Where a location is, or would be, once the links on the way to it are followed. */
  realPath(location: Location): Promise<Location>;
  isLink(location: Location): Promise<boolean>;
  allows(location: Location, access: "read" | "write"): Promise<boolean>;
  /** Whether `publish` can give a file a time there. */
  setsTimes(location: Location): boolean;
  /** The location of what a folder holds under a name, which may have `/` in it. */
  join(folder: Location, name: string): Location;
  /** Equal for spellings that name one file, such as those that differ in letter case where that does not count. */
  nameKey(location: Location): string;
  /** Why no file can have this location, as in `is too long for a file name`. It looks at nothing. */
  nameFault(location: Location): string | undefined;
}

/** The files of all servers. */
export const serverFiles = new Provided<FileSystem>();

export class FileChanged extends Error {
  constructor(path: Location) {
    super(
      `${path} was changed or replaced while the run was reading it. Run again once the file is complete, or read a copy`,
    );
  }
}
