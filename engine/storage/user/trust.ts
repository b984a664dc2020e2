import { appendFileSync, existsSync, mkdirSync, readFileSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { homeFolder } from "../../base/home.ts";
import { isWithin } from "../../base/system/paths.ts";
import { foldersUpFrom } from "../repositories/called-flow.ts";
import { projectFolderOf } from "../repositories/project-file.ts";

const listFile = () => join(homeFolder(), "trusted-folders.jsonl");

/** Folders in which files from anywhere gather. Trust in one of them reaches none of its subfolders. */
const isCommonFolder = (folder: string) =>
  dirname(folder) === folder ||
  [homedir(), tmpdir(), join(homedir(), "Downloads"), join(homedir(), "Desktop")].includes(folder);

/** A line of the list that also covers the folder's subfolders. One that is only a path does not. */
const treeLine = (folder: string) => JSON.stringify({ folder, subfolders: true });

/** What trusting a file covers: its project, or failing that the folder that is open in the window, or its own. */
export function trustedUnit(file: string, opened?: string): string {
  const isInOpened = opened !== undefined && isWithin(opened, file) && !isCommonFolder(opened);
  return projectFolderOf(dirname(file)) ?? (isInOpened ? opened : dirname(file));
}

/** A project is trusted only by itself, even inside a trusted folder, since it brings its own plugins and connections. */
export function isTrusted(file: string): boolean {
  if (!existsSync(listFile())) return false;
  const lines = new Set(readFileSync(listFile(), "utf8").split("\n"));
  const project = projectFolderOf(dirname(file));
  const folders = project === undefined ? foldersUpFrom(dirname(file)) : [project];
  return lines.has(JSON.stringify(folders[0])) || folders.some((folder) => lines.has(treeLine(folder)));
}

export function trust(file: string, opened?: string): void {
  if (isTrusted(file)) return;
  const unit = trustedUnit(file, opened);
  mkdirSync(homeFolder(), { recursive: true });
  appendFileSync(listFile(), `${isCommonFolder(unit) ? JSON.stringify(unit) : treeLine(unit)}\n`);
}

/** Guards everything that runs a flow's code or connects to its servers. */
export function demandTrust(file: string): void {
  if (!isTrusted(file)) throw new Error(`${trustedUnit(file)} is not trusted yet, so nothing in it is run`);
}
