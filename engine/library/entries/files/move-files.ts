import { defineEntry } from "../../../sdk/entry.ts";
import { transferEntry } from "../../common/files/transfer.ts";

export default defineEntry({
  ...transferEntry("move"),
  label: "Move files",
  icon: "folder-input",
  help: "Moves files, or all that a folder holds, to another folder, or gives one file a new name.",
  keywords: ["rename", "archive", "folder", "result filenames"],
  examples: [
    {
      title: "To an archive that has one of that name",
      settings: { file: "in/*.csv", to: "done", existing: "number" },
      files: { "in/a.csv": "new", "done/a.csv": "old" },
      writes: { "done/a.csv": "old", "done/a_2.csv": "new" },
      removes: ["in/a.csv"],
    },
    {
      title: "A new name",
      settings: { file: "a.part", to: "a.csv", toFile: true },
      files: { "a.part": "a" },
      writes: { "a.csv": "a" },
      removes: ["a.part"],
    },
  ],
});
