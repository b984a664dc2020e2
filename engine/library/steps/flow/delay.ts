import { millisecondsIn, waitFor } from "../../../base/system/wait.ts";
import { setting } from "../../../sdk/settings.ts";
import type { ExampleTable } from "../../../sdk/step.ts";
import { defineStep } from "../../../sdk/step.ts";
import { nounFor } from "../../../../shared/run-words.ts";

const ids: ExampleTable = { fields: { id: "integer" }, rows: [[1], [2]] };

export default defineStep({
  label: "Delay",
  icon: "hourglass",
  help: "Waits before it passes each row on, so as to spare a service. A preview does not wait.",
  keywords: ["delay row", "throttle", "rate limit", "sleep"],
  settings: setting.object({
    wait: setting
      .number("Wait", { inline: true, description: "How long to hold each row, in the unit beside it." })
      .min(0)
      .default(1),
    unit: setting
      .choice(
        "Unit",
        { milliseconds: "Milliseconds", seconds: "Seconds", minutes: "Minutes", hours: "Hours" },
        { inline: true },
      )
      .default("seconds"),
  }),
  caption: ({ wait, unit }) => `${wait} ${nounFor(wait, unit.slice(0, -1))} a row`,
  plan({ wait, unit }, { input, preview }) {
    const time = preview ? 0 : wait * millisecondsIn[unit];
    return {
      kind: "ordered",
      fields: input,
      independentRows: true,
      copies: true,
      mostRows: time > 0 ? 1 : undefined,
      open: ({ signal }) => ({
        async process(batch) {
          await waitFor(time, signal);
          return batch;
        },
      }),
    };
  },
  examples: [{ title: "A row each millisecond", settings: { unit: "milliseconds" }, input: ids, output: ids }],
});
