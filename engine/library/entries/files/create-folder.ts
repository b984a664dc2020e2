import { mkdirSync } from "node:fs";
import { basename } from "node:path";
import { setting } from "../../../sdk/settings.ts";
import { statOf } from "../../../base/system/paths.ts";
import { defineEntry } from "../../../sdk/entry.ts";

export default defineEntry({
  label: "Create folder",
  icon: "folder-plus",
  help: "Makes a folder, and any that are missing above it.",
  keywords: ["directory", "mkdir"],
  settings: setting.object({ folder: setting.folder(), mustBeNew: setting.flag("Fail if it is there").default(false) }),
  caption: ({ folder }) => basename(folder),
  run({ folder, mustBeNew }, { environment }) {
    const path = environment.path(folder);
    const found = statOf(path);
    if (found && (mustBeNew || !found.isDirectory()))
      throw new Error(`${path} is already there${found.isDirectory() ? "" : ", as a file"}`);
    mkdirSync(path, { recursive: true });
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
