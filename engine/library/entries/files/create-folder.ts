import { basename } from "node:path";
import { fileSystemOf, statFile } from "../../../connectors/file-systems/file-systems.ts";
import { setting } from "../../../sdk/settings.ts";
import { defineEntry } from "../../../sdk/entry.ts";

export default defineEntry({
  label: "Create folder",
  icon: "folder-plus",
  help: "Makes a folder, and any that are missing above it.",
  keywords: ["directory", "mkdir"],
  settings: setting.object({
    folder: setting.folder(),
    mustBeNew: setting
      .flag("Fail if it is there", { description: "Otherwise a folder that exists counts as success." })
      .default(false),
  }),
  caption: ({ folder }) => basename(folder),
  async run({ folder, mustBeNew }, { environment }) {
    const path = environment.path(folder);
    const found = await statFile(path);
    if (found && (mustBeNew || !found.folder))
      throw new Error(`${path} is already there${found.folder ? "" : ", as a file"}`);
    await fileSystemOf(path).makeFolder(path);
  },
  examples: [
    {
      title: "For the day's files",
      settings: { folder: "out/${DAY}" },
      variables: { DAY: "2024-02-29" },
      folders: ["out/2024-02-29"],
    },
  ],
});
