import { basename } from "node:path";
import { setTimeout } from "node:timers/promises";
import { formatDuration } from "../../../../shared/run-words.ts";
import { flatMapInTurn } from "../../../base/in-turn.ts";
import { statFile } from "../../../connectors/file-systems/file-systems.ts";
import { expandWildcards } from "../../../connectors/files/wildcards.ts";
import { setting } from "../../../sdk/settings.ts";
import { defineEntry } from "../../../sdk/entry.ts";
import { changeResultFiles } from "../../common/files/result-files.ts";

export default defineEntry({
  label: "Wait for file",
  icon: "file-clock",
  help: "Waits until a file is there and has stopped growing. If the time runs out first, it answers no.",
  keywords: ["poll", "watch", "arrive"],
  settings: setting.object({
    file: setting.file("File", { description: "In a name, * stands for any characters and ? for one." }),
    mostSeconds: setting.number("Most seconds", { placeholder: "For ever" }).positive().optional(),
    checkSeconds: setting
      .number("Seconds between looks", { description: "The pause before the file is looked for again." })
      .positive()
      .max(86_400)
      .default(5),
    untilSteady: setting
      .flag("Wait until it is the same at two looks", {
        advanced: true,
        description: "So that a file which is still being written is not taken.",
      })
      .default(true),
    goOnAnyway: setting
      .flag("Answer yes even if the time runs out", {
        advanced: true,
        description: "The job then goes on as if the file had come.",
      })
      .default(false),
    addToResult: setting
      .flag("Add it to the result files", {
        advanced: true,
        description: "Later entries can then copy, zip or mail it.",
      })
      .default(false),
  }),
  caption: ({ file }) => basename(file),
  async run({ file, mostSeconds = Infinity, checkSeconds, untilSteady, goOnAnyway, addToResult }, context) {
    const path = context.environment.path(file);
    const deadline = Date.now() + mostSeconds * 1000;
    context.log.basic(`Waiting for ${path}`);
    for (let before = ""; ;) {
      const found = await expandWildcards(path);
      const state = (await flatMapInTurn(found, async (each) => [each, (await statFile(each))?.version])).join();
      if (found.length > 0 && (!untilSteady || state === before)) {
        changeResultFiles(context, addToResult ? found : []);
        return true;
      }
      // A file that has only just come gets its second look, even if that is late.
      const isNew = found.length > 0 && before === "";
      if (Date.now() >= deadline && !isNew) break;
      before = state;
      const wait = Math.min(checkSeconds * 1000, found.length > 0 ? Infinity : deadline - Date.now());
      await setTimeout(Math.max(1, wait), undefined, { signal: context.signal });
    }
    context.log.basic(`It was not ready within ${formatDuration(mostSeconds * 1000)}`);
    return goOnAnyway;
  },
  examples: [
    {
      title: "It is there",
      settings: { file: "in/*.csv", checkSeconds: 0.01, addToResult: true },
      files: { "in/a.csv": "a" },
      resultFiles: ["in/a.csv"],
    },
    { title: "It never comes", settings: { file: "a.csv", mostSeconds: 0.01 }, outcome: "no" },
  ],
});
