import { join, sep } from "node:path";

export const isWindowsPath = (path: string) => /^(\/?[a-z]:[\\/]|\\\\)/i.test(path);

/** Text with each `%20` or the like replaced. A `%` that starts no escape stays. */
export const withoutEscapes = (text: string) =>
  text.replace(/(%[\da-f]{2})+/gi, (escapes) => Buffer.from(escapes.replaceAll("%", ""), "hex").toString());

/** The path in a `file:` URL as people write them: with any number of slashes, and with or without escapes. */
export function withoutFileScheme(text: string): string {
  const [, slashes, rest] = /^file:(?:\/\/localhost(?=\/))?([\\/]*)(.*)$/is.exec(text) ?? [];
  if (rest === undefined) return text;
  const start = !slashes || isWindowsPath(rest) ? "" : slashes.length > 4 || slashes.endsWith("\\\\") ? "\\\\" : "/";
  return start + withoutEscapes(rest);
}

/** The folder that stands for the longest prefix of a path, and what follows that prefix. */
export function mappedPath(path: string, folders: Record<string, string> = {}) {
  const plain = (spelling: string) => `${spelling.replaceAll("\\", "/").replace(/\/$/, "")}/`;
  const [mapped] = Object.entries(folders)
    .filter(([prefix]) => plain(path).toLowerCase().startsWith(plain(prefix).toLowerCase()))
    .toSorted(([one], [other]) => other.length - one.length);
  return mapped
    ? { folder: mapped[1], rest: plain(path).slice(plain(mapped[0]).length).replace(/^\/+/, "") }
    : undefined;
}

export interface Place {
  file: string;
  project?: { folder: string; repository?: string };
}

/** Where a flow would be if its repository were a folder. The files that it keeps beside itself are there. */
export function placeOnDisk({ file, project }: Place): string {
  const isInside = project?.repository !== undefined && file.startsWith(project.repository + sep);
  return isInside ? join(project.folder, file.slice(project.repository!.length)) : file;
}
