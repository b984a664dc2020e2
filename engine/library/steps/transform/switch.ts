import { REJECTED } from "../../../../shared/flow.ts";
import type { Batch } from "../../../data/batch.ts";
import { rowRange } from "../../../data/batch.ts";
import type { Reject } from "../../../data/value.ts";
import { SettingError } from "../../../base/errors.ts";
import { partByCondition } from "../../../compute/expression/branches.ts";
import { matcher } from "../../../compute/expression/comparing.ts";
import { compileCondition, compileExpression, typedValue } from "../../../compute/expression/compile.ts";
import { quoteText } from "../../../compute/expression/references.ts";
import { onSetting } from "../../../sdk/field-settings.ts";
import { setting } from "../../../sdk/settings.ts";
import type { PlanContext } from "../../../sdk/step.ts";
import { defineStep } from "../../../sdk/step.ts";

const OTHERWISE = "otherwise";

/** For each row, the position of the first of `parts` that the value contains; -1 if there is none. */
function containing(value: string, parts: (string | undefined)[], context: PlanContext) {
  const tests = parts.map((part) => {
    const test = part === undefined ? `(${value}) is null` : `contains(to_text(${value}), ${quoteText(part)})`;
    return compileCondition(test, context.input, context, ["value"]);
  });
  return (batch: Batch, reject: Reject) => {
    const found = new Int32Array(batch.length).fill(-1);
    tests.reduce(
      (open, test, position) => {
        const [chosen, others] = partByCondition(test, batch, open, reject);
        for (const row of chosen) found[row] = position;
        return others;
      },
      rowRange(0, batch.length),
    );
    return found;
  };
}

const fields = { id: "integer", country: "text" } as const;
const norway = [1, "NO"];
const sweden = [2, "SE"];
const unknown = [3, null];
const peru = [4, "PE"];

export default defineStep({
  label: "Switch",
  icon: "split",
  help: "Sends each row to the output that its value chooses, and rows that fit no case to `otherwise`.",
  keywords: ["switch / case", "route", "branch"],
  settings: setting.object({
    value: setting.expression("Value", { placeholder: "A field, or an expression" }),
    match: setting.choice("Match", { equals: "Equals the case", contains: "Contains the case" }).default("equals"),
    cases: setting
      .list(
        "Cases",
        setting.object({
          value: setting.text("Value", { placeholder: "null" }).optional(),
          output: setting
            .text("Output", {
              verbatim: true,
              description: "The name by which a hop takes this case's rows. Several cases may share one.",
            })
            .min(1),
        }),
        { description: "The first value that fits wins. List a value twice to send its rows to two outputs." },
      )
      .default([]),
  }),
  outputs: ({ cases }) => [...new Set([...cases.map(({ output }) => output), OTHERWISE])].map((name) => ({ name })),
  caption: ({ value }) => value,

  plan({ value, match, cases }, context) {
    const taken = cases.findIndex(({ output }) => output === REJECTED);
    if (taken >= 0)
      throw new SettingError(
        ["cases", taken, "output"],
        `"${REJECTED}" is the output of failing rows. Choose another name`,
      );
    const term = compileExpression(value, context.input, context, ["value"]);
    const values = [...new Set(cases.map((each) => each.value))];
    const find =
      match === "contains"
        ? containing(value, values, context)
        : onSetting("cases", () => matcher([term, ...values.map(typedValue)], context));
    const outputs = [...new Set([OTHERWISE, ...cases.map(({ output }) => output)])];
    const targets = [
      [0],
      ...values.map((one) => [
        ...new Set(cases.filter((each) => each.value === one).map(({ output }) => outputs.indexOf(output))),
      ]),
    ];
    function process(batch: Batch, reject: Reject) {
      const found = find(batch, reject);
      const rows = outputs.map((): number[] => []);
      for (let row = 0; row < found.length; row++) for (const target of targets[found[row] + 1]) rows[target].push(row);
      return Object.fromEntries(outputs.map((name, index) => [name, batch.select(new Int32Array(rows[index]))]));
    }
    const rows = targets.some((each) => each.length > 1) ? "expands" : "keeps";
    return { kind: "stateless", rows, fields: context.input, open: () => ({ process }) };
  },

  examples: [
    {
      title: "Route by country",
      settings: {
        value: "country",
        cases: [{ value: "NO", output: "nordic" }, { value: "SE", output: "nordic" }, { output: "unknown" }],
      },
      input: { fields, rows: [norway, sweden, unknown, peru] },
      output: { fields, rows: [norway, sweden] },
      otherOutputs: { unknown: [unknown], otherwise: [peru] },
    },
  ],
});
