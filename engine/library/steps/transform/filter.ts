import { rowRange } from "../../../data/batch.ts";
import { partByCondition } from "../../../compute/expression/branches.ts";
import { compileCondition } from "../../../compute/expression/compile.ts";
import { setting } from "../../../sdk/settings.ts";
import { defineStep } from "../../../sdk/step.ts";

const fields = { id: "integer", status: "text" } as const;
const paid = [1, "paid"];
const cancelled = [2, "cancelled"];
const unknown = [3, null];

export default defineStep({
  label: "Filter",
  icon: "funnel",
  help:
    "Sends the rows for which a condition holds to `true`, and all others to `false`. " +
    "Null differs from every value, so `status <> 'cancelled'` keeps a row that has no status.",
  keywords: ["filter rows", "java filter", "where", "if", "condition"],
  settings: setting.object({
    condition: setting.expression("Condition", { placeholder: "status <> 'cancelled' and quantity > 0" }),
  }),
  outputs: [{ name: "true" }, { name: "false" }],
  caption: ({ condition }) => condition,

  plan({ condition }, context) {
    const test = compileCondition(condition, context.input, context, ["condition"]);
    return {
      kind: "stateless",
      fields: context.input,
      open: () => ({
        process(batch, reject) {
          const [kept, others] = partByCondition(test, batch, rowRange(0, batch.length), reject);
          return others.length === 0 ? batch : { true: batch.select(kept), false: batch.select(others) };
        },
      }),
    };
  },

  examples: [
    {
      title: "Leave out cancelled orders",
      settings: { condition: "status <> 'cancelled'" },
      input: { fields, rows: [paid, cancelled, unknown] },
      output: { fields, rows: [paid, unknown] },
      otherOutputs: { false: [cancelled] },
    },
  ],
});
