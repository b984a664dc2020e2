import { basename } from "node:path";
import { setting } from "../../../sdk/settings.ts";
import { defineEntry } from "../../../sdk/entry.ts";
import { changeResultFiles } from "../../common/files/result-files.ts";
import {
  checkSelection,
  nameTest,
  selectFiles,
  selectionCaption,
  selectionSettings,
} from "../../common/files/selection.ts";

const { file, files, fromRows } = selectionSettings;
const whenForgetting = { advanced: true, when: { forget: [true] } };

export default defineEntry({
  label: "Result files",
  icon: "files",
  help: "Changes the list of result files, which Copy, Move, Delete, Zip, Mail and Upload can work on. It touches no file.",
  keywords: ["add filenames to result", "delete filenames from result"],
  settings: setting.object({
    forget: setting
      .flag("First forget the result files so far", {
        description: "Takes them off the list before any are added. The files themselves stay.",
      })
      .default(false),
    forgetMatch: setting.regex("Only names that match", whenForgetting).optional(),
    forgetExcept: setting.regex("Except", whenForgetting).optional(),
    file,
    files,
    fromRows,
  }),
  check(given) {
    if (!given.forget) checkSelection({ ...given, fromResult: false });
  },
  caption: (given) => selectionCaption({ ...given, fromResult: false }) || "Forget them",
  async run(given, context) {
    const fits = nameTest(given.forgetMatch, given.forgetExcept, context.deadline);
    const forgotten = context.results.files.filter((path) => given.forget && fits(basename(path)));
    const added = (await selectFiles({ ...given, fromResult: false }, context)).map(({ path }) => path);
    changeResultFiles(context, added, forgotten);
    context.figures.files = context.results.files.length;
  },
  examples: [
    {
      title: "Today's reports",
      settings: { file: "out/*.csv" },
      files: { "out/a.csv": "", "out/b.log": "" },
      resultFiles: ["out/a.csv"],
    },
  ],
});
