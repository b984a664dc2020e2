import { basename, extname, isAbsolute, relative } from "node:path";
import { setTimeout as wait } from "node:timers/promises";
import { messageOf, SettingError } from "../../../base/errors.ts";
import type { Environment } from "../../../sdk/environment/environment.ts";
import type { Location } from "../../../sdk/file-system.ts";
import type { StepRun } from "../../../sdk/step.ts";
import { fileKey, inFolder, isFolder, listFolder, removeFile, statFile } from "../../file-systems/file-systems.ts";
import { moveWhole } from "../../files/copy-file.ts";
import type { ListedFile } from "../../files/list-files.ts";
import { noSuchFile } from "../../files/list-files.ts";
import { wildcardPattern } from "../../files/wildcards.ts";
import type { Ledger } from "./ledger.ts";
import type { DropSettings } from "./settings.ts";

/** A file in a drop folder. Its label is its path from there. */
export interface Arrival extends ListedFile {
  /** The file that says that it is complete. */
  marker?: Location;
  /** It was loaded and archived, and may have been written to since. */
  isArchived?: boolean;
}

/** What programs call a file while they write it, and what systems keep in folders for themselves. */
const NO_DELIVERY =
  /^(\.|~\$)|\.(part|partial|filepart|tmp|temp|crdownload|download|uploading)$|^(thumbs\.db|desktop\.ini)$/i;

/** The files that a run would look at. `text` gives a setting with its variables replaced. */
export const arrivalPattern = (text: (setting: string) => string | undefined) => ({
  path: text("folder") ?? "",
  match: wildcardPattern(text("pattern") ?? "*").source,
  except: `(?i).*(?:${NO_DELIVERY.source}).*`,
  subfolders: text("subfolders") === "true",
});

/** The folders of a step. One that it moves no files to is missing. */
export function foldersOf({ folder, afterLoad, archive, failedFolder }: DropSettings, environment: Environment) {
  const drop = environment.path(folder);
  const kept = archive === undefined ? inFolder(drop, "archive") : environment.path(archive);
  return {
    drop,
    archive: afterLoad === "archive" ? kept : undefined,
    failed: failedFolder === undefined ? undefined : environment.path(failedFolder),
    /** Files that were loaded stay out of sight, even after the step has stopped archiving. */
    kept,
  };
}

/** The same however the folder is spelt and, for one within the project, wherever the project is. */
export function folderIdentity(folder: string, environment: Environment): string {
  const location = environment.path(folder);
  const inProject = isAbsolute(location) ? relative(environment.projectFolder, location) : undefined;
  const isInside = inProject !== undefined && !isAbsolute(inProject) && !/^\.\.([\\/]|$)/.test(inProject);
  return (isInside ? inProject : location).replaceAll("\\", "/").replace(/\/+$/, "");
}

/** The files that have been delivered, whether complete or not, the oldest first. */
export async function listArrivals(settings: DropSettings, environment: Environment): Promise<Arrival[]> {
  const { drop, kept, failed } = foldersOf(settings, environment);
  if (!(await isFolder(drop))) throw new SettingError("folder", noSuchFile(drop, "folder").message);
  const seen = new Set([await fileKey(drop)]);
  for (const [key, folder] of Object.entries({ archive: kept, failedFolder: failed ?? kept })) {
    if ((await fileKey(folder)) === (await fileKey(drop)))
      throw new SettingError(key, "Files cannot be moved to the folder that they arrive in");
    seen.add(await fileKey(folder));
  }
  const all = new Map<string, Arrival>();
  async function add(folder: Location, before: string): Promise<void> {
    for (const path of await listFolder(folder)) {
      const file = NO_DELIVERY.test(basename(path)) ? undefined : await statFile(path);
      const label = before + basename(path);
      if (file?.regular) all.set(label, { ...file, label });
      if (!file?.folder || !settings.subfolders || seen.has(await fileKey(path))) continue;
      seen.add(await fileKey(path));
      await add(path, `${label}/`);
    }
  }
  await add(drop, "");
  const { readyEnding: ending, pattern = "*" } = settings;
  const markerOf = (label: string) =>
    (all.get(label + ending) ?? all.get(label.slice(0, label.length - extname(label).length) + ending))?.path;
  const names = wildcardPattern(pattern);
  return [...all.values()]
    .filter(({ label }) => names.test(basename(label)) && !(ending && label.endsWith(ending)))
    .map((file) => (ending ? { ...file, marker: markerOf(file.label) } : file))
    .sort((one, other) => one.modified - other.modified);
}

export const isUnchanged = async ({ path, version }: ListedFile) => (await statFile(path))?.version === version;

/** Those of the files that nobody seems to be writing. The log names the others. */
export async function completeFiles(files: Arrival[], settings: DropSettings, { log, signal }: StepRun) {
  const { quietSeconds, readyEnding } = settings;
  const now = Date.now();
  // The age of a file from a clock that is far ahead says nothing, so it is watched.
  const isAhead = ({ modified }: Arrival) => modified > now + quietSeconds * 1000;
  if (!readyEnding && files.some(isAhead)) await wait(quietSeconds * 1000, undefined, { signal });
  async function whyLeft(file: Arrival): Promise<string | undefined> {
    if (readyEnding)
      return file.marker || file.isArchived ? undefined : `there is no ${basename(file.label)}${readyEnding} yet`;
    if (file.size === 0) return "it is still empty";
    const isQuiet = isAhead(file) ? await isUnchanged(file) : now - file.modified >= quietSeconds * 1000;
    if (isQuiet || quietSeconds === 0) return undefined;
    return `it changed in the last ${quietSeconds} s (quietSeconds) and may still be being written`;
  }
  const complete: Arrival[] = [];
  for (const file of files) {
    const reason = await whyLeft(file);
    if (reason) log.warn(`${file.label} is left for a later run, as ${reason}`);
    else complete.push(file);
  }
  return complete;
}

/** Where a file goes in a folder: under its own name or, if that is taken, with a part of its hash. */
export function placesIn(folder: Location | undefined, label: string, digest: string): Location[] {
  const marked = label.replace(/(\.[^./]+(\.gz)?)?$/i, (ending) => `-${digest.slice(0, 8)}${ending}`);
  return folder === undefined ? [] : [label, marked].map((name) => inFolder(folder, name));
}

/** The archived files that are longer than when they were loaded. An open file goes on growing wherever it is moved. */
export async function grownInArchive(ledger: Ledger, archive: Location | undefined): Promise<Arrival[]> {
  const grown = new Map<Location, Arrival>();
  for (const loaded of archive === undefined ? [] : ledger.mayHaveGrown()) {
    const { label, digest, size } = loaded;
    const [plain, marked] = placesIn(archive, label, digest);
    const file = (await statFile(marked)) ?? (await statFile(plain));
    if (file && file.size > size && !ledger.isFollowedBy(loaded, file.size))
      grown.set(file.path, { ...file, label, isArchived: true });
  }
  return [...grown.values()];
}

/** Moves a file unless it has changed. If that fails the log says so, and the next run tries again. */
export async function putAway(file: Arrival, [plain, marked]: Location[], { log }: StepRun): Promise<void> {
  try {
    const to = (await statFile(plain)) ? marked : plain;
    async function beforePublishing() {
      if (!(await isUnchanged(file))) throw new Error("it has changed since it was read");
    }
    if (!(await statFile(file.path))) return;
    await moveWhole(file.path, to, { beforePublishing });
    log.detailed(`Moved ${file.label} to ${to}`);
    if (file.marker) await removeFile(file.marker);
  } catch (error) {
    log.warn(`${file.label} was not moved: ${messageOf(error)}`);
  }
}
