import { defineEntry } from "../../../sdk/entry.ts";
import { transferEntry } from "../../common/files/transfer.ts";

export default defineEntry({
  ...transferEntry("copy"),
  label: "Copy files",
  icon: "copy",
  help: "Copies files, or all that a folder holds, to another folder. Each copy appears whole or not at all.",
  keywords: ["folder", "backup", "result filenames"],
  examples: [
    {
      title: "By wildcard, with subfolders",
      settings: { file: "in/**/*.csv", to: "backup", addToResult: true },
      files: { "in/a.csv": "a", "in/old/b.csv": "b", "in/c.txt": "c" },
      writes: { "backup/a.csv": "a", "backup/old/b.csv": "b", "in/a.csv": "a" },
      resultFiles: ["backup/a.csv", "backup/old/b.csv"],
    },
    {
      title: "A file that is there is not replaced unless you say so",
      settings: { file: "a.csv", to: "backup" },
      files: { "a.csv": "new", "backup/a.csv": "old" },
      outcome: "failure",
      writes: { "backup/a.csv": "old" },
    },
    {
      title: "Sources and targets from the result rows",
      settings: { fromRows: true, targetsInRows: true, rowSubfolders: true },
      input: { fields: { from: "text", to: "text", like: "text" }, rows: [["in", "out", ".*csv"]] },
      files: { "in/may/a.csv": "a", "in/b.txt": "b" },
      writes: { "out/may/a.csv": "a", "in/may/a.csv": "a" },
      removes: ["out/b.txt"],
    },
  ],
});
