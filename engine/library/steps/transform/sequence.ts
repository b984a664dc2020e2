import type { z } from "zod";
import type { SettingHints } from "../../../../shared/settings.ts";
import type { Batch } from "../../../data/batch.ts";
import { addIntegers, narrow } from "../../../data/exact.ts";
import { compareKeys, keyBytes } from "../../../data/keys.ts";
import { NumberColumn } from "../../../data/number-column.ts";
import type { Slices } from "../../../data/slices.ts";
import { setting } from "../../../sdk/settings.ts";
import type { PlanContext, StepPlan } from "../../../sdk/step.ts";
import { defineStep } from "../../../sdk/step.ts";

const advanced = true;
const whole = (title: string, hints: SettingHints) =>
  setting.count(title, { minimum: Number.MIN_SAFE_INTEGER, ...hints });

const settings = setting.object({
  field: setting.newField().default("id"),
  start: whole("Start", { inline: true, description: "The first row's number." }).default(1),
  increment: whole("Increment", {
    inline: true,
    description: "Added for each further row. It may be negative.",
  }).default(1),
  restartWhen: setting
    .list("Start again when these change", setting.field(), {
      description: "A row that differs in one of these from the row before gets the first number.",
    })
    .default([]),
  maximum: whole("Start again after", {
    advanced,
    description: "The numbers go back to the start when they would pass this one.",
  }).optional(),
  counter: setting
    .text("Counter name", { advanced, description: "Steps with the same name here never give the same number." })
    .optional(),
});

function plan(
  { field, start, increment, maximum, restartWhen, counter }: z.output<typeof settings>,
  context: PlanContext,
): StepPlan {
  const watched = restartWhen.map((name, index) => context.field(name, ["restartWhen", index]));
  const parts = watched.map((index) => context.input[index]);
  // A maximum that the numbers move away from is never reached.
  const limit = maximum !== undefined && (maximum - start) * increment > 0 ? maximum : NaN;
  return {
    kind: "ordered",
    fields: [...context.input, { name: field, type: "integer" }],
    whyNoRetry: "numbers rows in their order",
    resumesByCount: watched.length === 0 && Number.isNaN(limit) && counter === undefined,
    async open(run) {
      const begin = () => ({ next: narrow(BigInt(start) + BigInt(increment) * BigInt(run.rowsBefore ?? 0)) });
      const state = counter === undefined ? begin() : await run.shared(`counter ${counter}`, begin);
      let before: Slices | undefined;
      function process(batch: Batch) {
        const keys =
          watched.length > 0
            ? keyBytes(
                watched.map((index) => batch.column(index)),
                parts,
                batch.length,
              )
            : undefined;
        const numbers = new NumberColumn("integer", new Float64Array(batch.length));
        for (let row = 0; row < batch.length; row++) {
          const changed =
            keys &&
            (row > 0
              ? compareKeys(keys, row, keys, row - 1)
              : before && compareKeys(keys, 0, before, before.starts.length - 1));
          if (changed || (increment > 0 ? state.next > limit : state.next < limit)) state.next = start;
          numbers.set(row, state.next);
          state.next = addIntegers(state.next, increment);
        }
        before = keys;
        return batch.append([numbers]);
      }
      return { process };
    },
  };
}

export default defineStep({
  label: "Sequence",
  icon: "list-ordered",
  help: "Numbers the rows in their order.",
  keywords: ["add sequence", "row number", "surrogate key", "counter", "value fields changing sequence"],
  settings,
  caption: ({ field }) => field,
  plan,
  examples: [
    {
      title: "Number the lines of each order",
      settings: { field: "line", start: 10, increment: 10, restartWhen: ["order"] },
      input: { fields: { order: "text" }, rows: [["A"], ["A"], ["B"], ["B"], ["B"]] },
      output: {
        fields: { order: "text", line: "integer" },
        rows: [
          ["A", 10],
          ["A", 20],
          ["B", 10],
          ["B", 20],
          ["B", 30],
        ],
      },
    },
  ],
});
