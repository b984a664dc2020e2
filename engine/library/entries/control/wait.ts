import { setting } from "../../../sdk/settings.ts";
import { millisecondsIn, waitFor } from "../../../base/system/wait.ts";
import { defineEntry } from "../../../sdk/entry.ts";

export default defineEntry({
  label: "Wait",
  icon: "hourglass",
  help: "Waits for some time.",
  keywords: ["delay", "sleep", "pause"],
  settings: setting.object({
    time: setting.number("Time", { inline: true }).min(0).default(1),
    unit: setting
      .choice("Unit", { seconds: "Seconds", minutes: "Minutes", hours: "Hours" }, { inline: true })
      .default("seconds"),
  }),
  caption: ({ time, unit }) => `${time} ${time === 1 ? unit.slice(0, -1) : unit}`,
  run: ({ time, unit }, { signal }) => waitFor(time * millisecondsIn[unit], signal),
  examples: [{ title: "A moment", settings: { time: 0.01 } }],
});
