import type { Field } from "../../../../shared/fields.ts";
import { findField, isNumeric } from "../../../../shared/fields.ts";
import { MAIN } from "../../../../shared/flow.ts";
import { describeFailure } from "../../../../shared/run.ts";
import { Batch } from "../../../data/batch.ts";
import type { Column } from "../../../data/column.ts";
import { asText, columnOf, constantColumn, joinColumns } from "../../../data/column.ts";
import { batchToJson } from "../../../data/json.ts";
import type { KeyPart } from "../../../data/keys.ts";
import { commonKeyType, compareKeys, keyBytes } from "../../../data/keys.ts";
import { toRecords } from "../../../data/records.ts";
import { TextColumn } from "../../../data/text-column.ts";
import type { Reject } from "../../../data/value.ts";
import { SettingError } from "../../../base/errors.ts";
import { commonField, widener } from "../../../compute/rows/common-field.ts";
import { fieldIndexes, keyPartOf } from "../../../compute/rows/key-fields.ts";
import type { Half } from "../../../compute/rows/pair-sorted.ts";
import { pairSorted } from "../../../compute/rows/pair-sorted.ts";
import { positions } from "../../../compute/rows/batches.ts";
import { resourcesOf } from "../../../compute/rows/resources.ts";
import { Sorter } from "../../../compute/rows/sorter.ts";
import { setting } from "../../../sdk/settings.ts";
import type { ExampleTable, PlanContext } from "../../../sdk/step.ts";
import { defineStep } from "../../../sdk/step.ts";
import { keepingConverter, throwFailure } from "../../../data/convert.ts";

const OLD = "old";
const flags = ["identical", "changed", "new", "deleted"];

/** Without the row, its partner would pass for new or deleted. So this ends the run. */
const refuse: Reject = (_, failure) => {
  throw new Error(`${describeFailure(failure)}. Give the field the same type in both inputs`);
};

/** The fields of both inputs, matched by name, and for each input what gives its rows those fields. */
function planLayout(context: PlanContext) {
  const old = context.inputs[OLD] ?? [];
  const main = context.input;
  const fields = [...old, ...main.filter(({ name }) => findField(old, name) < 0)].map((field) => {
    const other = main[findField(main, field.name)] ?? field;
    if (!commonKeyType(field.type, other.type)) {
      throw new SettingError(
        "keys",
        `"${field.name}" is of type ${field.type} in the old rows, but ${other.type} in the new`,
      );
    }
    return { ...commonField([field, other], context.conventions), ...(other.ignoreCase && { ignoreCase: true }) };
  });
  const aligner = (own: Field[]) => {
    const readers = fields.map((field) => {
      const index = findField(own, field.name);
      if (index < 0) return (batch: Batch) => constantColumn(field.type, null, batch.length);
      const widen = widener(own[index], field, context);
      return (batch: Batch) => widen(batch.column(index), refuse);
    });
    return (batch: Batch) => batch.with(readers.map((read) => read(batch)));
  };
  return { fields, alignOld: aligner(old), alignNew: aligner(main) };
}

const taken = ({ batch, rows }: Half, indexes: number[]) => indexes.map((index) => batch.column(index).take(rows));

/** Says for each pair whether the halves differ in these columns. */
function differences(old: Half, fresh: Half, indexes: number[], parts: KeyPart[]) {
  const own = indexes.map((index) => parts[index]);
  const [before, after] = [old, fresh].map((half) => keyBytes(taken(half, indexes), own, half.rows.length));
  return (pair: number) => old.rows[pair] >= 0 && fresh.rows[pair] >= 0 && compareKeys(before, pair, after, pair) !== 0;
}

/** The new rows, and the old ones that have no new one. */
function latest(old: Half, fresh: Half): Batch {
  if (!fresh.rows.includes(-1)) return fresh.batch.select(fresh.rows);
  const kept = fresh.batch.select(fresh.rows.filter((row) => row >= 0));
  const deleted = old.batch.select(old.rows.filter((_, pair) => fresh.rows[pair] < 0));
  let nextKept = 0;
  let nextDeleted = kept.length;
  return Batch.join([kept, deleted]).select(fresh.rows.map((row) => (row < 0 ? nextDeleted++ : nextKept++)));
}

function describeChanges(old: Half, fresh: Half, indexes: number[], fields: Field[], parts: KeyPart[]): Column {
  const changes = Array.from(old.rows, (): string[] => []);
  for (const index of indexes) {
    const { name, type } = fields[index];
    const differs = differences(old, fresh, [index], parts);
    const pairs = Int32Array.from(changes.keys()).filter(differs);
    const [from, to] = [old, fresh].map(({ batch, rows }) =>
      batchToJson(batch.with([index]).select(pairs.map((pair) => rows[pair])), [fields[index]]).map(([value]) =>
        isNumeric(type) && /^-?\d/.test(String(value)) ? String(value) : JSON.stringify(value),
      ),
    );
    pairs.forEach((pair, at) => changes[pair].push(`{${JSON.stringify(name)}:{"from":${from[at]},"to":${to[at]}}}`));
  }
  return columnOf(
    "text",
    changes.map((list) => `{"changes":[${list.join(",")}]}`),
  );
}

const prices = (...rows: ExampleTable["rows"]): ExampleTable => ({ fields: { item: "text", price: "integer" }, rows });

export default defineStep({
  label: "Compare",
  icon: "git-compare-arrows",
  help: "Compares the main rows with the old rows of the same key, and marks each as identical, changed, new or deleted. Neither input need be sorted; rows come out in the order of their keys.",
  keywords: ["merge rows", "diff", "changes", "delta"],
  settings: setting.object({
    keys: setting.list("Key fields", setting.field(), {
      description: "A main row and an old row are the same record if these are equal. Both inputs must have them.",
    }),
    compare: setting.choice("Compare", { all: "All fields that both have", chosen: "Chosen fields" }).default("all"),
    values: setting
      .list("Fields", setting.field(), {
        when: { compare: ["chosen"] },
        description: "A row counts as changed if one of these differs.",
      })
      .default([]),
    flagField: setting.newField("Field for the result").default("change"),
    changesField: setting
      .newField("Field that lists the changes", { placeholder: "No field", advanced: true, description: "As JSON." })
      .optional(),
    also: setting
      .list(
        "Also add",
        setting.object({
          name: setting.newField(),
          from: setting.choice("From", { old: "The old row", new: "The new row" }).default("old"),
          field: setting.text("Field", { description: "Its name in that row." }),
        }),
        { advanced: true, description: "Further fields, each with a value of the old or the new row." },
      )
      .default([]),
  }),
  inputs: [{ name: MAIN }, { name: OLD }],
  caption: ({ keys }) => keys.join(", "),
  plan({ flagField, changesField, ...given }, context) {
    const { fields, alignOld, alignNew } = planLayout(context);
    const inBoth = (path: "keys" | "values") => {
      fieldIndexes(given[path], path, context);
      return fieldIndexes(given[path], path, context, OLD);
    };
    const keys = inBoth("keys");
    const shared = positions(0, context.inputs[OLD]?.length ?? 0).filter(
      (at) => findField(context.input, fields[at].name) >= 0,
    );
    const values = given.compare === "chosen" ? inBoth("values") : shared.filter((index) => !keys.includes(index));
    const also = given.also.map(({ name, from, field }, index) => {
      context.field(field, ["also", index, "field"], from === "old" ? OLD : MAIN);
      return { name, from, index: findField(fields, field) };
    });
    const parts = fields.map((field) => keyPartOf(field, context));
    const types = fields.map(({ type }) => type);
    // A key that is a decimal only by detection, on both sides, is matched as it is written.
    const asWritten = keys.map((index) => {
      const { name } = fields[index];
      const mayBeCode = [context.input, context.inputs[OLD]].every((own) => own[findField(own, name)].mayBeCode);
      return mayBeCode ? keepingConverter(fields[index], { name, type: "text" }, context.conventions) : undefined;
    });
    const keyParts = keys.map((index, at) => (asWritten[at] ? { type: "text" as const } : parts[index]));
    function recordsOf(batch: Batch) {
      const columns = batch.with(keys).columns.map((column, at) => asWritten[at]?.(column, throwFailure) ?? column);
      return toRecords(batch, keyBytes(columns, keyParts, batch.length));
    }
    const flagColumn = joinColumns([columnOf("text", flags)]);

    function answer(old: Half, fresh: Half): Batch {
      const differs = differences(old, fresh, values, parts);
      const marks = fresh.rows.map((row, pair) => (row < 0 ? 3 : old.rows[pair] < 0 ? 2 : differs(pair) ? 1 : 0));
      return latest(old, fresh).append([
        flagColumn.take(marks),
        ...(changesField ? [describeChanges(old, fresh, values, fields, parts)] : []),
        ...also.flatMap(({ from, index }) => taken(from === "old" ? old : fresh, [index])),
      ]);
    }
    return {
      kind: "gathering",
      rows: "expands",
      fields: [
        ...fields,
        ...[flagField, changesField].flatMap((name): Field[] => (name ? [{ name, type: "text" }] : [])),
        ...also.map(({ name, index }) => ({ ...fields[index], name })),
      ],
      preparedOnly: true,
      prepare: (batch) => [TextColumn.fromSlices(recordsOf(alignNew(batch)), "binary")],
      open(run) {
        const olds = new Sorter(resourcesOf(run, context));
        const news = new Sorter(resourcesOf(run, context));
        return {
          gather: (batch) => olds.addRecords(recordsOf(alignOld(batch)), types),
          process: (_batch, _reject, [records]) => news.addRecords(asText(records).slices, types),
          *finish() {
            const none = Batch.fromRows(fields, [], new Float64Array(0));
            for (const [old, fresh] of pairSorted(olds.sorted(), news.sorted(), none)) yield answer(old, fresh);
          },
        };
      },
    };
  },
  examples: [
    {
      title: "What changed in a price list",
      settings: { keys: ["item"] },
      input: prices(["tea", 4], ["jam", 3], ["oil", 9]),
      sideInputs: { old: prices(["jam", 3], ["rye", 2], ["tea", 5]) },
      output: {
        fields: { item: "text", price: "integer", change: "text" },
        rows: [
          ["jam", 3, "identical"],
          ["oil", 9, "new"],
          ["rye", 2, "deleted"],
          ["tea", 4, "changed"],
        ],
      },
    },
  ],
});
