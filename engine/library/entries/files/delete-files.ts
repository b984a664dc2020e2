import { homedir, tmpdir } from "node:os";
import { basename, dirname } from "node:path";
import { rootOf } from "../../../../shared/addresses.ts";
import { flatMapInTurn } from "../../../base/in-turn.ts";
import { fileKey, isFolder, removeFile, statFile } from "../../../connectors/file-systems/file-systems.ts";
import { noSuchFile } from "../../../connectors/files/list-files.ts";
import type { Location } from "../../../sdk/file-system.ts";
import { setting } from "../../../sdk/settings.ts";
import { isWithin } from "../../../base/system/paths.ts";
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
import { rowTexts } from "../../../sdk/result-rows.ts";
import { unreadFileGuard } from "../../common/files/unread-files.ts";

/** An empty variable turns `${FOLDER}/` into the root, and `./${FOLDER}` into the project. */
async function refusePrecious(folder: Location, project: string): Promise<void> {
  const real = await fileKey(folder);
  const precious = await Promise.all([project, homedir(), tmpdir()].map(fileKey));
  if (
    dirname(real) === real ||
    [rootOf(folder), `${rootOf(folder)}/~`].includes(folder) ||
    precious.some((each) => isWithin(real, each))
  )
    throw new Error(`${folder} holds the project, or the home or temporary folder, so it is not emptied or deleted`);
}

const onlyExisting = (paths: Location[]) =>
  flatMapInTurn(paths, async (path) => ((await statFile(path)) ? [path] : []));

export default defineEntry({
  label: "Delete files",
  icon: "trash-2",
  effects: true,
  help: "Deletes files, or whole folders. It never follows a link to another folder, and refuses to delete or empty the project, the home folder or one above them.",
  keywords: ["remove", "clean up", "folder", "result filenames"],
  settings: setting.object({
    ...selectionSettings,
    folders: setting
      .list("Folders, with all in them", setting.folder(), {
        description: "Each is deleted with its files and subfolders.",
      })
      .default([]),
    foldersFromRows: setting
      .flag("The folders in the result rows' first field", {
        advanced: true,
        description: "Each of them is deleted with all that is in it.",
      })
      .default(false),
    mustExist: setting
      .flag("Fail if a file or folder is missing", {
        advanced: true,
        description: "Otherwise what is not there is passed over.",
      })
      .default(false),
  }),
  check(given) {
    if (given.folders.length === 0 && !given.foldersFromRows) checkSelection(given);
  },
  caption: (given) =>
    [selectionCaption(given), ...given.folders.map((folder) => basename(folder))].filter(Boolean).join(", "),
  async run(given, context) {
    const { environment, log, signal, results } = context;
    if (given.file && (await isFolder(environment.path(given.file))))
      throw new Error(
        `${environment.path(given.file)} is a folder. List it under Folders, or add /* to delete the files in it`,
      );
    const choices = choicesOf(given, context).map((choice) => ({
      ...choice,
      optional: choice.optional || !given.mustExist,
    }));
    for (const { path, match } of choices) {
      const whole = environment.path(path);
      const takesAll = (!match || match === ".*") && ((await isFolder(whole)) || /^\*(\.\*)?$/.test(basename(whole)));
      const base = await baseOf(whole);
      if (takesAll && (await statFile(base))) await refusePrecious(base, environment.folder);
    }
    if (!given.mustExist && given.fromResult) results.files = await onlyExisting(results.files);
    const files = distinct(await selectFiles({ ...given, file: undefined, fromRows: false, files: choices }, context));
    const rows = given.foldersFromRows ? [...rowTexts(results, environment.conventions)] : [];
    if (rows.some(([folder]) => !folder)) throw new Error("A result row names no folder");
    const named = [...given.folders, ...rows.map(([folder]) => folder)].map((folder) => environment.path(folder));
    const folders = given.mustExist ? named : await onlyExisting(named);
    for (const folder of folders) {
      const found = await statFile(folder);
      if (!found) throw noSuchFile(folder);
      if (!found.folder) throw new Error(`${folder}: it is a file, not a folder`);
      await refusePrecious(folder, environment.folder);
    }
    const guard = await unreadFileGuard(context);
    const remove = (path: string) =>
      guard.take(path, async () => {
        signal.throwIfAborted();
        await removeFile(path);
        log.detailed(`Deleted ${path}`);
      });
    const deleted = await flatMapInTurn(files, async ({ path }) => ((await remove(path)) ? [path] : []));
    const emptied = await flatMapInTurn(folders, async (folder) => {
      const inside = guard.watched.filter((path) => isWithin(folder, path));
      for (const path of inside) if (!(await guard.mayTake(path))) return [];
      await remove(folder);
      for (const path of inside) environment.readFiles.forget(path);
      return [folder];
    });
    const inFolders = results.files.filter((path) => emptied.some((folder) => isWithin(folder, path)));
    changeResultFiles(context, [], [...deleted, ...inFolders]);
    context.figures.files = deleted.length;
    log.basic(`Deleted ${[countFiles(deleted.length), ...emptied].join(", ")}`);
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
    {
      title: "Folders from the result rows",
      settings: { foldersFromRows: true },
      input: { fields: { folder: "text" }, rows: [["old"]] },
      files: { "old/a.csv": "" },
      removes: ["old"],
    },
  ],
});
