import { lineLevelSetting } from "../../common/line-level.ts";
import { setting } from "../../../sdk/settings.ts";
import { defineEntry } from "../../../sdk/entry.ts";

export default defineEntry({
  label: "Write to log",
  icon: "scroll-text",
  help: "Writes a message to the log.",
  keywords: ["print", "message"],
  settings: setting.object({ message: setting.longText("Message"), level: lineLevelSetting }),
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
