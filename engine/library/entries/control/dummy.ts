import { setting } from "../../../sdk/settings.ts";
import { defineEntry } from "../../../sdk/entry.ts";

export default defineEntry({
  label: "Dummy",
  icon: "circle-dashed",
  help: "Does nothing, and answers as the entry before it did. Use it to gather hops, or to launch branches in parallel.",
  keywords: ["do nothing", "fork"],
  settings: setting.object({}),
  caption: () => "",
  run(_, { previous, figures }) {
    Object.assign(figures, previous.figures);
    return previous.success;
  },
  examples: [{ title: "After a success", settings: {} }],
});
