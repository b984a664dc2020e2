import { basename } from "node:path";
import { flatMapInTurn } from "../../../base/in-turn.ts";
import { expandWildcards } from "../../../connectors/files/wildcards.ts";
import { setting } from "../../../sdk/settings.ts";
import { defineEntry } from "../../../sdk/entry.ts";

export default defineEntry({
  label: "Files exist",
  icon: "file-check",
  help: "Answers yes if every one of the files or folders is there. A name with * or ? needs at least one that fits.",
  keywords: ["check", "file exists", "folder"],
  settings: setting.object({
    files: setting
      .list("Files or folders", setting.file(), { description: "All of them must be there for a yes." })
      .min(1),
  }),
  caption: ({ files }) => files.map((file) => basename(file)).join(", "),
  async run({ files }, { environment, log }) {
    const paths = files.map((file) => environment.path(file));
    const missing = await flatMapInTurn(paths, async (path) =>
      (await expandWildcards(path)).length === 0 ? [path] : [],
    );
    for (const path of missing) log.basic(`${path} is not there`);
    return missing.length === 0;
  },
  examples: [
    { title: "Any order file", settings: { files: ["in/orders-*.csv"] }, files: { "in/orders-1.csv": "" } },
    {
      title: "One is missing",
      settings: { files: ["a.csv", "b.csv"] },
      files: { "a.csv": "" },
      outcome: "no",
      logs: "b.csv is not there",
    },
  ],
});
