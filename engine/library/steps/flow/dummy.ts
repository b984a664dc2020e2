import { setting } from "../../../sdk/settings.ts";
import type { ExampleTable } from "../../../sdk/step.ts";
import { defineStep } from "../../../sdk/step.ts";

const orders: ExampleTable = { fields: { id: "integer" }, rows: [[1], [2]] };

export default defineStep({
  label: "Dummy",
  icon: "circle-dashed",
  help: "Passes rows on unchanged. Use it to end a branch, or to append several: their rows arrive hop by hop.",
  keywords: ["do nothing", "append", "union", "blocking step"],
  settings: setting.object({}),
  caption: () => "",
  plan: (_, { input }) => ({ kind: "stateless", fields: input, open: () => ({ process: (batch) => batch }) }),
  examples: [{ title: "Rows pass through", settings: {}, input: orders, output: orders }],
});
