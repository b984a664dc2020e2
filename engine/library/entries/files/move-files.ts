import { defineEntry } from "../../../sdk/entry.ts";
import { transferEntry } from "../../common/files/transfer.ts";

export default defineEntry({
  ...transferEntry("move"),
  label: "Move files",
  icon: "folder-input",
  effects: true,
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
    {
      title: "Sources and targets from the result rows",
      settings: { fromRows: true, targetsInRows: true, rowSubfolders: true },
      input: { fields: { from: "text", to: "text", like: "text" }, rows: [["in", "out", ".*csv"]] },
      files: { "in/may/a.csv": "a", "in/b.txt": "b" },
      writes: { "out/may/a.csv": "a", "in/b.txt": "b" },
      removes: ["in/may/a.csv"],
    },
  ],
});
