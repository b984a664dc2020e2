import type { Facts, FileServer } from "./file-server.ts";

/** One connection to an SFTP or FTP server. A relative path starts at the user's folder. All throw `Dropped` if it is lost. */
export interface Session extends Pick<FileServer, "stat" | "list" | "read"> {
  /** It takes many requests at once. */
  shared: boolean;
  isLost(): boolean;
  /** Goes on after the bytes that `progress` counts, and keeps that up to date. */
  write(
    localFile: string,
    path: string,
    progress: { sent: number },
    options: Pick<Facts, "mode"> & { signal?: AbortSignal },
  ): Promise<void>;
  /** Some servers replace a file that is there, and others refuse. */
  rename(from: string, to: string): Promise<unknown>;
  remove(path: string): Promise<unknown>;
  /** It fails if the folder is there, or if the one above it is not. */
  makeFolder(path: string): Promise<unknown>;
  /** It must be empty. */
  removeFolder(path: string): Promise<unknown>;
  /** Of something that is there. */
  realPath(path: string): Promise<string>;
  isLink(path: string): Promise<boolean>;
  setTime?(path: string, modified: number): Promise<unknown>;
}
