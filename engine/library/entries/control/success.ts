import { setting } from "../../../sdk/settings.ts";
import { defineEntry } from "../../../sdk/entry.ts";

export default defineEntry({
  label: "Success",
  icon: "circle-check",
  help: "Marks a good end of a branch, even one that a failure hop leads to.",
  keywords: ["end", "finish"],
  settings: setting.object({}),
  caption: () => "",
  run() {},
  examples: [{ title: "It always succeeds", settings: {} }],
});
