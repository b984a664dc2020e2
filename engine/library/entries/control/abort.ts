import { setting } from "../../../sdk/settings.ts";
import { defineEntry } from "../../../sdk/entry.ts";

export default defineEntry({
  label: "Abort",
  icon: "octagon-x",
  help: "Ends the job as failed, and stops any branches that are still running.",
  settings: setting.object({
    message: setting
      .text("Message", { description: "Given as the reason why the job failed." })
      .default("The job was aborted"),
  }),
  outputs: [],
  caption: ({ message }) => message,
  run: ({ message }, context) => context.abort(message),
  examples: [{ title: "With a message", settings: { message: "No input" }, outcome: "failure", logs: "No input" }],
});
