import { lineLevelSetting } from "../../common/line-level.ts";
import { setting } from "../../../sdk/settings.ts";
import { defineEntry } from "../../../sdk/entry.ts";

export default defineEntry({
  label: "Write to log",
  icon: "scroll-text",
  help: "Puts a line of your own in the run's log, with its variables replaced, as a mark of how far the job has come.",
  keywords: ["print", "message"],
  settings: setting.object({
    message: setting.longText("Message", { description: "The text to write, with its variables replaced." }),
    level: lineLevelSetting,
  }),
  caption: ({ message }) => message.trim().split("\n")[0],
  run: ({ message, level }, { log }) => log.write(level, message),
  examples: [
    {
      title: "With a variable",
      settings: { message: "Loading ${DAY}" },
      variables: { DAY: "Monday" },
      logs: "Loading Monday",
    },
  ],
});
