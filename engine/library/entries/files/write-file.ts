import { basename } from "node:path";
import { encodingOf, encodingSetting } from "../../../connectors/files/encoding.ts";
import { writeWhole } from "../../../connectors/files/write-whole.ts";
import { setting } from "../../../sdk/settings.ts";
import { defineEntry } from "../../../sdk/entry.ts";
import { existingLabels, placed, placer } from "../../common/files/placing.ts";
import { addToResultSetting, changeResultFiles } from "../../common/files/result-files.ts";

export default defineEntry({
  label: "Write file",
  icon: "file-pen",
  help: "Writes some text to a file, or creates an empty one. Missing folders are made.",
  keywords: ["create file", "touch", "append", "marker"],
  settings: setting.object({
    file: setting.outputFile(),
    text: setting.longText("Text", { placeholder: "None" }).optional(),
    existing: setting.choice("If the file is there", { ...existingLabels, append: "Add to it" }).default("replace"),
    encoding: encodingSetting,
    addToResult: addToResultSetting,
  }),
  caption: ({ file }) => basename(file),
  async run({ file, text = "", existing, addToResult, ...given }, context) {
    const { environment } = context;
    const append = existing === "append";
    const choice = append ? "replace" : existing;
    const path = await placer(choice)(environment.path(file));
    const encoding = await encodingOf(given.encoding, environment);
    if (!encoding.holds(Buffer.from(text)))
      throw new Error(`The text has characters that ${encoding.name} cannot hold`);
    if (path) {
      const write = () =>
        writeWhole(path, (draft) => draft.write(encoding.encode(Buffer.from(text))), {
          ...placed(choice, path, context),
          append,
        });
      await environment.commits.attempt(append ? [{ what: path, effect: "adds" }] : [], write);
    }
    if (addToResult) changeResultFiles(context, [path ?? environment.path(file)]);
  },
  examples: [
    {
      title: "A line for each run",
      settings: { file: "runs.txt", text: "${DAY}\n", existing: "append" },
      variables: { DAY: "Tuesday" },
      files: { "runs.txt": "Monday\n" },
      writes: { "runs.txt": "Monday\nTuesday\n" },
    },
    { title: "An empty marker", settings: { file: "out/ready" }, writes: { "out/ready": "" } },
  ],
});
