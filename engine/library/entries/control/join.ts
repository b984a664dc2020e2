import { setting } from "../../../sdk/settings.ts";
import { defineEntry } from "../../../sdk/entry.ts";

export default defineEntry({
  label: "Join",
  icon: "git-merge",
  help: "Waits for every branch that may come to it, and then runs once. It fails if one of them failed with no hop to take that. The result rows that the branches made go on together.",
  keywords: ["wait", "parallel", "synchronise"],
  settings: setting.object({}),
  caption: () => "all branches",
  run() {},
  examples: [{ title: "A single branch", settings: {} }],
});
