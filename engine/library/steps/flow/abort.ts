import { quoted } from "../../../base/secrets.ts";
import { toJson } from "../../../data/json.ts";
import { setting } from "../../../sdk/settings.ts";
import type { ExampleTable } from "../../../sdk/step.ts";
import { defineStep } from "../../../sdk/step.ts";
import { counted } from "../../../../shared/run-words.ts";

const orders = (...ids: number[]): ExampleTable => ({ fields: { id: "integer" }, rows: ids.map((id) => [id]) });

export default defineStep({
  label: "Abort",
  icon: "octagon-x",
  help: "Fails the run when a row arrives, or when more arrive than are allowed. Nothing that waits to be committed is kept.",
  keywords: ["fail", "stop", "error", "assert", "safe stop"],
  settings: setting.object({
    message: setting
      .text("Message", { description: "Given as the reason, followed by the row's number and values." })
      .default("The run was aborted"),
    allowedRows: setting
      .count("Rows that may pass first", { description: "The run is aborted by the next row after these." })
      .default(0),
    ending: setting
      .choice("Then", { fail: "Fail the run", finish: "Take no more rows, and let the run finish" }, { advanced: true })
      .default("fail"),
  }),
  caption: ({ message, allowedRows }) => (allowedRows > 0 ? `After ${counted(allowedRows, "row")}` : message),
  plan: ({ message, allowedRows, ending }, { input }) => ({
    kind: "ordered",
    rows: "filters",
    fields: input,
    open(run) {
      let seen = 0;
      return {
        process(batch) {
          const room = allowedRows - seen;
          seen += batch.length;
          if (batch.length <= room) return batch;
          const values = batch.row(room).map((value, at) => `${input[at].name} = ${toJson(value, input[at])}`);
          const said = `${message} (row ${allowedRows + 1}: ${quoted(values.join(", "), 500)})`;
          if (ending === "fail") throw new Error(said);
          run.log.warn(said);
          run.enough();
          run.dropped(batch.length - room);
          return batch.slice(0, room);
        },
      };
    },
  }),
  examples: [
    { title: "Few enough rows pass", settings: { allowedRows: 2 }, input: orders(1, 2), output: orders(1, 2) },
  ],
});
