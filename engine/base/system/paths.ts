import { statSync } from "node:fs";
import { isAbsolute, relative, sep } from "node:path";

export const statOf = (path: string) => statSync(path, { throwIfNoEntry: false });

export const isFolder = (path: string) => statOf(path)?.isDirectory() ?? false;

/** The way from a folder to a path, divided by `/` on every system. */
export const pathWithin = (folder: string, path: string) => relative(folder, path).replaceAll(sep, "/");

/** Whether a path is the folder or lies under it. Links are not followed. */
export function isWithin(folder: string, path: string): boolean {
  const way = pathWithin(folder, path);
  return way.split("/")[0] !== ".." && !isAbsolute(way);
}
