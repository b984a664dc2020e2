import { basename } from "node:path";
import { statFile } from "../../../connectors/file-systems/file-systems.ts";
import { setting } from "../../../sdk/settings.ts";
import { defineEntry } from "../../../sdk/entry.ts";
import { countFiles, nameSettings, selectFiles } from "../../common/files/selection.ts";

export default defineEntry({
  label: "Folder is empty",
  icon: "folder-open",
  help: "Answers yes if a folder holds no files. A folder that is missing is an error.",
  keywords: ["check", "directory"],
  settings: setting.object({
    folder: setting.folder("Folder", { listed: true }),
    ...nameSettings,
    subfolders: setting
      .flag("Look in subfolders", { description: "Files in the folders below it count too." })
      .default(false),
  }),
  caption: ({ folder }) => basename(folder),
  async run({ folder, ...choice }, context) {
    const path = context.environment.path(folder);
    if ((await statFile(path))?.folder === false) throw new Error(`${path}: it is a file, not a folder`);
    const { length } = await selectFiles(
      { files: [{ ...choice, path: folder, optional: false }], fromResult: false, fromRows: false },
      context,
    );
    context.log.basic(`${path} holds ${countFiles(length)}`);
    context.figures.files = length;
    return length === 0;
  },
  examples: [
    {
      title: "No CSV file is left",
      settings: { folder: "in", match: String.raw`.*\.csv` },
      files: { "in/notes.txt": "" },
    },
    {
      title: "One is in a subfolder",
      settings: { folder: "in", subfolders: true },
      files: { "in/late/a.csv": "" },
      outcome: "no",
    },
  ],
});
