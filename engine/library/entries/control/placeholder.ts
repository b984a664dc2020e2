import step from "../../steps/flow/placeholder.ts";
import { defineEntry } from "../../../sdk/entry.ts";

function refuse({ originalType, reasons }: { originalType: string; reasons: string[] }): never {
  throw new Error(`This ${originalType} entry could not be imported: ${reasons.join("; ")}`);
}

export default defineEntry({
  label: step.label,
  icon: step.icon,
  help: "Stands for a Kettle or Hop entry that could not be carried over. A run that may reach it is refused: replace it, or disable its hops.",
  hidden: true,
  settings: step.settings,
  caption: ({ originalType }) => originalType,
  check: refuse,
  run: refuse,
  examples: [],
});
