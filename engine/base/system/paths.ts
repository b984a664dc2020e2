import { mkdirSync, statSync } from "node:fs";
import { isAbsolute, posix, relative, sep } from "node:path";
import { isAddress, rootOf } from "../../../shared/addresses.ts";

export const statOf = (path: string) => statSync(path, { throwIfNoEntry: false });

export const isFolder = (path: string) => statOf(path)?.isDirectory() ?? false;

/** Makes a folder and those above it. It looks first, as Windows refuses to make a drive's root although it is there. */
export function makeFolder(path: string): void {
  if (!isFolder(path)) mkdirSync(path, { recursive: true });
}

/** The way from a folder to a path, divided by `/` on every system. None leads to another server. */
export function pathWithin(folder: string, path: string): string {
  const root = rootOf(path);
  if (root !== rootOf(folder)) return path;
  if (root) return posix.relative(`/${folder.slice(root.length)}`, `/${path.slice(root.length)}`);
  return relative(folder, path).replaceAll(sep, "/");
}

/** Whether a path is the folder or lies under it. Links are not followed. */
export function isWithin(folder: string, path: string): boolean {
  const way = pathWithin(folder, path);
  return way.split("/")[0] !== ".." && !isAbsolute(way) && !isAddress(way);
}
