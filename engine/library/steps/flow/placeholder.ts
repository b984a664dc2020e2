import { setting } from "../../../sdk/settings.ts";
import { defineStep } from "../../../sdk/step.ts";

export default defineStep({
  label: "Not imported",
  icon: "triangle-alert",
  help: "Stands for a Kettle or Hop step that could not be carried over. A run that would reach it is refused: replace it, or disable its hops.",
  hidden: true,
  settings: setting.object({
    originalType: setting.text("Original type", { verbatim: true }),
    reasons: setting.list("Why", setting.text("Reason"), { verbatim: true }).default([]),
    original: setting.longText("Original settings", { verbatim: true }).optional(),
  }),
  inputs: [{ name: "main", optional: true }],
  caption: ({ originalType }) => originalType,
  plan({ originalType, reasons }) {
    throw new Error(`This ${originalType} step could not be imported: ${reasons.join("; ")}`);
  },
  examples: [],
});
