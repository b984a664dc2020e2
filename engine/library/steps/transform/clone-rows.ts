import type { Field } from "../../../../shared/fields.ts";
import { isNumeric } from "../../../../shared/fields.ts";
import type { Batch } from "../../../data/batch.ts";
import { asNumbers } from "../../../data/column.ts";
import { NumberColumn } from "../../../data/number-column.ts";
import type { Reject } from "../../../data/value.ts";
import { SettingError } from "../../../base/errors.ts";
import { inPieces } from "../../../compute/rows/pieces.ts";
import { setting } from "../../../sdk/settings.ts";
import { defineStep } from "../../../sdk/step.ts";

/** A thread holds all that it makes of a batch, so more clones than this are made on the main thread. */
const MOST_ON_THREADS = 8;

export default defineStep({
  label: "Clone rows",
  icon: "copy-plus",
  help: "Follows each row with a number of clones of it.",
  keywords: ["clone row", "repeat", "duplicate", "multiply"],
  settings: setting.object({
    clones: setting
      .count("Clones of each row", { description: "How many more times each row is passed on." })
      .default(1),
    clonesField: setting.field("Or as many as this field says", { placeholder: "No field" }).optional(),
    numberField: setting
      .newField("Field for the clone's number", { placeholder: "No field", description: "The row itself is 0." })
      .optional(),
    flagField: setting
      .newField("Field that marks clones", { placeholder: "No field", description: "False for the row itself." })
      .optional(),
  }),
  caption: ({ clones, clonesField }) => `+ ${clonesField ?? clones}`,
  plan({ clones, clonesField, numberField, flagField }, context) {
    const position = clonesField === undefined ? -1 : context.field(clonesField, "clonesField");
    if (position >= 0 && !isNumeric(context.input[position].type)) {
      throw new SettingError("clonesField", `"${clonesField}" is not a number`);
    }
    const added: Field[] = [];
    if (flagField) added.push({ name: flagField, type: "boolean" });
    if (numberField) added.push({ name: numberField, type: "integer" });

    function countsOf(batch: Batch, reject: Reject): Float64Array {
      if (position < 0) return new Float64Array(batch.length).fill(clones);
      return asNumbers(batch.column(position)).values.map((count, row) => {
        if (Number.isSafeInteger(count) && count >= 0) return count;
        const value = Number.isNaN(count) ? undefined : String(count);
        reject(row, { reason: "is not a number of clones", code: "NOT_A_COUNT", field: clonesField, value });
        return 0;
      });
    }
    function* process(batch: Batch, reject: Reject) {
      const counts = countsOf(batch, reject);
      let left = counts.reduce((sum, count) => sum + count + 1, 0);
      for (let row = 0, number = 0; left > 0; left -= context.batchRows) {
        const rows = new Int32Array(Math.min(left, context.batchRows));
        const numbers = new Float64Array(rows.length);
        for (let at = 0; at < rows.length; at++) {
          rows[at] = row;
          numbers[at] = number++;
          if (number > counts[row]) [row, number] = [row + 1, 0];
        }
        const flags = () => new NumberColumn("boolean", numbers.map(Math.sign));
        yield* inPieces(
          batch
            .select(rows)
            .append(added.map(({ type }) => (type === "boolean" ? flags() : new NumberColumn("integer", numbers)))),
        );
      }
    }
    return {
      kind: position < 0 && clones <= MOST_ON_THREADS ? "stateless" : "ordered",
      rows: "expands",
      independentRows: true,
      fields: [...context.input, ...added],
      open: () => ({ process }),
    };
  },
  examples: [
    {
      title: "A ticket for the buyer and for each guest",
      settings: { clonesField: "guests", numberField: "guest" },
      input: {
        fields: { buyer: "text", guests: "integer" },
        rows: [
          ["Ana", 2],
          ["Bo", 0],
        ],
      },
      output: {
        fields: { buyer: "text", guests: "integer", guest: "integer" },
        rows: [
          ["Ana", 2, 0],
          ["Ana", 2, 1],
          ["Ana", 2, 2],
          ["Bo", 0, 0],
        ],
      },
    },
  ],
});
