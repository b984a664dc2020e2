import type { Field } from "../../../../shared/fields.ts";
import { isNumeric } from "../../../../shared/fields.ts";
import type { Batch } from "../../../data/batch.ts";
import { columnOf, constantColumn, joinColumns } from "../../../data/column.ts";
import type { Reject } from "../../../data/value.ts";
import { SettingError } from "../../../base/errors.ts";
import { commonField, widener } from "../../../compute/rows/common-field.ts";
import { inPieces } from "../../../compute/rows/pieces.ts";
import { positions } from "../../../compute/rows/batches.ts";
import { setting } from "../../../sdk/settings.ts";
import { defineStep } from "../../../sdk/step.ts";
import { counted } from "../../../../shared/run-words.ts";

export default defineStep({
  label: "Unpivot",
  icon: "table-rows-split",
  help: "Turns columns into rows: one for each key, with the key and its value in place of the columns. Numbers of unlike types become decimals if any is one, dates among datetimes become datetimes, and other mixtures become text.",
  keywords: ["row normaliser", "melt", "gather", "columns to rows"],
  settings: setting.object({
    keyField: setting.newField("Key field").default("key"),
    columns: setting
      .list(
        "Columns",
        setting.object({
          field: setting.field(),
          key: setting.text("Key", { placeholder: "Same name", sameAs: "field" }).optional(),
          into: setting.newField("Value field").default("value"),
        }),
        { description: "The fields to turn into rows. Those with the same key share a row." },
      )
      .min(1),
  }),
  caption: ({ columns }) => counted(columns.length, "column"),
  plan({ keyField, columns: given }, context) {
    const columns = given.map(({ field, key, into }, index) => {
      const position = context.field(field, ["columns", index, "field"]);
      return { position, field: context.input[position], key: key ?? context.input[position].name, into };
    });
    const keys = [...new Set(columns.map(({ key }) => key))];
    const repeated = columns.findIndex(
      ({ key, into }, index) => index > columns.findIndex((each) => each.key === key && each.into === into),
    );
    if (repeated >= 0) {
      const { key, into } = columns[repeated];
      throw new SettingError(
        ["columns", repeated, "key"],
        `An earlier column already fills "${into}" for the key "${key}"`,
      );
    }
    const likeKettle = context.conventions.defaultMasks === "kettle";
    const targets = [...new Set(columns.map(({ into }) => into))].map((name) => {
      const own = columns.filter(({ into }) => into === name);
      const fields = own.map((each) => each.field);
      const [first] = fields;
      // Where a number's length is a part of its spelling, the first column's holds for all.
      const speltAsFirst = likeKettle && fields.every(({ type }) => isNumeric(type) && type === first.type);
      const field: Field = {
        ...commonField(fields, context.conventions),
        ...(speltAsFirst && { length: first.length }),
        name,
      };
      const readers = keys.map((key) => {
        const source = own.find((each) => each.key === key);
        if (!source) return (batch: Batch) => constantColumn(field.type, null, batch.length);
        const widen = widener(source.field, field, context);
        return (batch: Batch, reject: Reject) => widen(batch.column(source.position), reject);
      });
      return { field, readers };
    });
    const kept = positions(0, context.input.length).filter(
      (index) => !columns.some(({ position }) => position === index),
    );
    const keyColumn = joinColumns([columnOf("text", keys)]);
    // Kettle's text files pad the keys to the longest.
    const keySize = likeKettle && { length: Math.max(...keys.map((key) => key.length)) || undefined };
    const step = Math.ceil(context.batchRows / keys.length);
    function* process(batch: Batch, reject: Reject) {
      const stacks = targets.map(({ readers }) => joinColumns(readers.map((read) => read(batch, reject))));
      for (let from = 0; from < batch.length; from += step) {
        const size = Math.min(step, batch.length - from) * keys.length;
        const rows = new Int32Array(size);
        const keyRows = new Int32Array(size);
        const stackRows = new Int32Array(size);
        for (let at = 0, row = from; at < size; row++) {
          for (let key = 0; key < keys.length; key++, at++) {
            rows[at] = row;
            keyRows[at] = key;
            stackRows[at] = key * batch.length + row;
          }
        }
        yield* inPieces(
          batch.select(rows).with([...kept, keyColumn.take(keyRows), ...stacks.map((stack) => stack.take(stackRows))]),
        );
      }
    }
    return {
      kind: "stateless",
      rows: "expands",
      fields: [
        ...kept.map((index) => context.input[index]),
        { name: keyField, type: "text", ...keySize },
        ...targets.map(({ field }) => field),
      ],
      open: () => ({ process }),
    };
  },
  examples: [
    {
      title: "A row for each month",
      settings: {
        keyField: "month",
        columns: [
          { field: "jan", into: "sales" },
          { field: "feb", into: "sales" },
        ],
      },
      input: { fields: { shop: "text", jan: "integer", feb: "integer" }, rows: [["A", 10, null]] },
      output: {
        fields: { shop: "text", month: "text", sales: "integer" },
        rows: [
          ["A", "jan", 10],
          ["A", "feb", null],
        ],
      },
    },
  ],
});
