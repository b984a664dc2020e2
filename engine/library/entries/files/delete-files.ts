import { lstatSync, realpathSync } from "node:fs";
import { rm } from "node:fs/promises";
import { homedir, tmpdir } from "node:os";
import { basename, dirname } from "node:path";
import { setting } from "../../../sdk/settings.ts";
import { isFolder, isWithin, statOf } from "../../../base/system/paths.ts";
import { defineEntry } from "../../../sdk/entry.ts";
import { changeResultFiles } from "../../common/files/result-files.ts";
import {
  baseOf,
  checkSelection,
  choicesOf,
  countFiles,
  distinct,
  selectFiles,
  selectionCaption,
  selectionSettings,
} from "../../common/files/selection.ts";

/** An empty variable turns `${FOLDER}/` into the root, and `./${FOLDER}` into the project. */
function refusePrecious(folder: string, project: string): void {
  const real = realpathSync(folder);
  if (
    dirname(real) === real ||
    [project, homedir(), tmpdir()].some((precious) => statOf(precious) && isWithin(real, realpathSync(precious)))
  )
    throw new Error(`${folder} holds the project, or the home or temporary folder, so it is not emptied or deleted`);
}

export default defineEntry({
  label: "Delete files",
  icon: "trash-2",
  help: "Deletes files, or whole folders. It never follows a link to another folder, and refuses to delete or empty the project, the home folder or one above them.",
  keywords: ["remove", "clean up", "folder", "result filenames"],
  settings: setting.object({
    ...selectionSettings,
    folders: setting.list("Folders, with all in them", setting.folder()).default([]),
    mustExist: setting.flag("Fail if a file or folder is missing", { advanced: true }).default(false),
  }),
  check(given) {
    if (given.folders.length === 0) checkSelection(given);
  },
  caption: (given) =>
    [selectionCaption(given), ...given.folders.map((folder) => basename(folder))].filter(Boolean).join(", "),
  async run(given, context) {
    const { environment, log, signal, results } = context;
    if (given.file && isFolder(environment.path(given.file)))
      throw new Error(
        `${environment.path(given.file)} is a folder. List it under Folders, or add /* to delete the files in it`,
      );
    const choices = choicesOf(given, context).map((choice) => ({
      ...choice,
      optional: choice.optional || !given.mustExist,
    }));
    for (const { path, match } of choices) {
      const whole = environment.path(path);
      const takesAll = (!match || match === ".*") && (isFolder(whole) || /^\*(\.\*)?$/.test(basename(whole)));
      if (takesAll && statOf(baseOf(whole))) refusePrecious(baseOf(whole), environment.folder);
    }
    if (!given.mustExist && given.fromResult) results.files = results.files.filter(statOf);
    const files = distinct(selectFiles({ ...given, file: undefined, fromRows: false, files: choices }, context));
    const folders = given.folders
      .map((folder) => environment.path(folder))
      .filter((folder) => given.mustExist || statOf(folder));
    for (const folder of folders) {
      if (lstatSync(folder).isFile()) throw new Error(`${folder}: it is a file, not a folder`);
      refusePrecious(folder, environment.folder);
    }
    for (const path of [...files.map((file) => file.path), ...folders]) {
      signal.throwIfAborted();
      await rm(path, { recursive: true, force: true });
      log.detailed(`Deleted ${path}`);
    }
    const inFolders = results.files.filter((path) => folders.some((folder) => isWithin(folder, path)));
    changeResultFiles(context, [], [...files.map(({ path }) => path), ...inFolders]);
    context.figures.files = files.length;
    log.basic(`Deleted ${[countFiles(files.length), ...folders].join(", ")}`);
  },
  examples: [
    {
      title: "Backups in all subfolders, and a whole folder",
      settings: { file: "data/**/*.bak", folders: ["work"] },
      files: { "data/a.bak": "", "data/old/b.bak": "", "data/c.csv": "c", "work/d.csv": "" },
      removes: ["data/a.bak", "data/old/b.bak", "work"],
      writes: { "data/c.csv": "c" },
    },
    {
      title: "An empty variable does not cost the project",
      settings: { folders: ["./${WORK}"] },
      variables: { WORK: "" },
      files: { "a.csv": "a" },
      outcome: "failure",
      writes: { "a.csv": "a" },
    },
  ],
});
