import { readdirSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { javaRegex } from "../../base/java-regex.ts";
import type { z } from "zod";
import { messageOf, SettingError } from "../../base/errors.ts";
import type { Environment } from "../../sdk/environment/environment.ts";
import { setting } from "../../sdk/settings.ts";
import { isFolder, pathWithin, statOf } from "../../base/system/paths.ts";
import { isDraft } from "./leftovers.ts";

const fileChoice = setting.object({
  path: setting.file("File or folder"),
  match: setting.regex("Names that match", { description: "A regular expression for the whole name." }).optional(),
  except: setting.regex("Except").optional(),
  subfolders: setting.flag("Subfolders").default(false),
  optional: setting.flag("May be missing").default(false),
});

export type FileChoice = z.output<typeof fileChoice>;

/** The settings that choose the files of a step which reads. */
export const fileListSettings = {
  file: setting
    .file("File", { description: "In a name, * stands for any characters and ? for one; ** for any folders." })
    .optional(),
  files: setting.list("More files", fileChoice, { advanced: true }).default([]),
  fileField: setting
    .field("File names from field", { advanced: true, description: "Reads the file that each incoming row names." })
    .optional(),
};

export interface FileListSettings {
  file?: string;
  files: FileChoice[];
  fileField?: string;
}

export interface ListedFile {
  path: string;
  /** As messages name it: the file's name, with its folders where two have the same. */
  label: string;
  size: number;
  /** Milliseconds since 1970. */
  modified: number;
  /** False for a pipe or device, which can only be read once, from its start. */
  regular: boolean;
}

export const hasWildcard = (path: string) => /[*?]/.test(path);

/** The pattern for one name with `*` and `?`. As in a shell, they do not match a leading dot. */
export function wildcardPattern(name: string): RegExp {
  const escaped = name.replace(/[.+^${}()|[\]\\]/g, "\\$&");
  return new RegExp(
    `^${name.startsWith(".") ? "" : "(?!\\.)"}${escaped.replace(/\*+/g, ".*").replaceAll("?", ".")}$`,
    "is",
  );
}

const inside = (folder: string) =>
  (isFolder(folder) ? readdirSync(folder).sort() : [])
    .filter((name) => !isDraft(name))
    .map((name) => join(folder, name));

/** A folder and all those under it. Links are followed, each folder once. */
function foldersUnder(folder: string, seen = new Set<string>()): string[] {
  if (!isFolder(folder) || seen.has(realpathSync(folder))) return [];
  seen.add(realpathSync(folder));
  return [folder, ...inside(folder).flatMap((path) => foldersUnder(path, seen))];
}

/** The files and folders that a path with wildcards stands for, in the order of their names. */
export function expandWildcards(path: string): string[] {
  if (!hasWildcard(path)) return statOf(path) ? [path] : [];
  const name = basename(path);
  const parents = expandWildcards(dirname(path));
  if (name === "**") return parents.flatMap((parent) => foldersUnder(parent));
  const pattern = wildcardPattern(name);
  return parents.flatMap(inside).filter((each) => pattern.test(basename(each)));
}

const wholeName = (source?: string) => (source === undefined ? undefined : javaRegex(source, { whole: true }));

/** The paths of one choice, files and folders alike. A folder stands for what it holds. */
export function choosePaths(choice: Omit<FileChoice, "optional">, environment: Environment): string[] {
  const path = environment.path(choice.path);
  const [match, except] = [wholeName(choice.match), wholeName(choice.except)];
  const found = isFolder(path)
    ? (choice.subfolders ? foldersUnder(path) : [path]).flatMap(inside)
    : expandWildcards(path);
  return found.filter((each) => (match?.test(basename(each)) ?? true) && !except?.test(basename(each)));
}

export function describeFile(path: string): ListedFile {
  const stats = statSync(path);
  if (stats.isDirectory()) throw new Error(`${path}: it is a folder, not a file`);
  return { path, label: basename(path), size: stats.size, modified: stats.mtimeMs, regular: stats.isFile() };
}

function chooseFiles(choice: FileChoice, environment: Environment): ListedFile[] {
  const paths = choosePaths(choice, environment).filter((path) => statOf(path)?.isDirectory() === false);
  if (paths.length > 0 || choice.optional) return paths.map(describeFile);
  const path = environment.path(choice.path);
  if (isFolder(path)) throw new Error(`No file in ${path} matches ${choice.match ?? "*"}`);
  throw new Error(hasWildcard(path) ? `No file matches ${path}` : `${path}: there is no such file`);
}

/** Throws unless the settings name files in exactly one way. It looks at none. */
export function checkFileList({ file, files, fileField }: FileListSettings): void {
  const listed = file !== undefined || files.length > 0;
  if (!listed && !fileField) throw new SettingError("file", "File needs a value");
  if (listed && fileField) throw new SettingError("fileField", "Choose files or a field that names them, not both");
}

/** The files of `file` and `files`, in that order. One that is missing is an error, unless it is optional. */
export function listFiles({ file, files }: FileListSettings, environment: Environment): ListedFile[] {
  const first = file === undefined ? [] : [{ path: file, subfolders: false, optional: false }];
  const listed = [...first, ...files].flatMap((choice, index) => {
    try {
      if (index < first.length && isFolder(environment.path(choice.path))) describeFile(environment.path(choice.path));
      return chooseFiles(choice, environment);
    } catch (error) {
      throw new SettingError(index < first.length ? "file" : ["files", index - first.length], messageOf(error));
    }
  });
  if (new Set(listed.map(({ label }) => label)).size === listed.length) return listed;
  return listed.map((each) => ({ ...each, label: pathWithin(environment.folder, each.path) }));
}
