import { mkdirSync, statSync } from "node:fs";
import { isAbsolute, relative, sep } from "node:path";

export const statOf = (path: string) => statSync(path, { throwIfNoEntry: false });

export const isFolder = (path: string) => statOf(path)?.isDirectory() ?? false;

/** Makes a folder and those above it. It looks first, as Windows refuses to make a drive's root although it is there. */
export function makeFolder(path: string): void {
  if (!isFolder(path)) mkdirSync(path, { recursive: true });
}

/** The way from a folder to a path, divided by `/` on every system. */
export const pathWithin = (folder: string, path: string) => relative(folder, path).replaceAll(sep, "/");

/** Whether a path is the folder or lies under it. Links are not followed. */
export function isWithin(folder: string, path: string): boolean {
  const way = pathWithin(folder, path);
  return way.split("/")[0] !== ".." && !isAbsolute(way);
}
