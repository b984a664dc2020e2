import { setting } from "../../../sdk/settings.ts";
import { millisecondsIn, waitFor } from "../../../base/system/wait.ts";
import { defineEntry } from "../../../sdk/entry.ts";
import { nounFor } from "../../../../shared/run-words.ts";

export default defineEntry({
  label: "Wait",
  icon: "hourglass",
  help: "Pauses this branch of the job, as between two tries of a loop. Stop ends the pause at once.",
  keywords: ["delay", "sleep", "pause"],
  settings: setting.object({
    time: setting
      .number("Time", { inline: true, description: "How long to wait, in the unit beside it." })
      .min(0)
      .default(1),
    unit: setting
      .choice("Unit", { seconds: "Seconds", minutes: "Minutes", hours: "Hours" }, { inline: true })
      .default("seconds"),
  }),
  caption: ({ time, unit }) => `${time} ${nounFor(time, unit.slice(0, -1))}`,
  run: ({ time, unit }, { signal }) => waitFor(time * millisecondsIn[unit], signal),
  examples: [{ title: "A moment", settings: { time: 0.01 } }],
});
