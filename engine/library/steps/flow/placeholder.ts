import { setting } from "../../../sdk/settings.ts";
import { defineStep } from "../../../sdk/step.ts";

export default defineStep({
  label: "Not imported",
  icon: "triangle-alert",
  help: "Stands for a Kettle or Hop step that could not be carried over. A run that would reach it is refused: replace it, or disable its hops.",
  hidden: true,
  settings: setting.object({
    originalType: setting.text("Original type", {
      verbatim: true,
      description: "The name that Kettle or Hop has for this kind of step or entry.",
    }),
    reasons: setting
      .list("Why", setting.text("Reason"), {
        verbatim: true,
        description: "What kept the importer from converting it.",
      })
      .default([]),
    original: setting
      .longText("Original settings", {
        verbatim: true,
        description: "Kept from the imported file, to read while you replace it.",
      })
      .optional(),
  }),
  inputs: [{ name: "main", optional: true }],
  caption: ({ originalType }) => originalType,
  plan({ originalType, reasons }) {
    throw new Error(`This ${originalType} step could not be imported: ${reasons.join("; ")}`);
  },
  examples: [],
});
