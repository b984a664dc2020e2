import type { z } from "zod";
import type { Field } from "../../../../shared/fields.ts";
import { findField, isNumeric, withUniqueNames } from "../../../../shared/fields.ts";
import { MAIN } from "../../../../shared/flow.ts";
import { counted } from "../../../../shared/run-words.ts";
import { variablesIn } from "../../../../shared/variables.ts";
import type { Failure } from "../../../../shared/run.ts";
import { SettingError } from "../../../base/errors.ts";
import type { Batch } from "../../../data/batch.ts";
import { codeTexts, isCode } from "../../../data/codes.ts";
import type { Column } from "../../../data/column.ts";
import { asNumbers, columnOf } from "../../../data/column.ts";
import { converter, valueConverter } from "../../../data/convert.ts";
import { KeyTable } from "../../../data/key-table.ts";
import { compareKeys, keysOf } from "../../../data/keys.ts";
import { NumberColumn } from "../../../data/number-column.ts";
import type { Reject, Value } from "../../../data/value.ts";
import { aggregateLabels } from "../../../compute/rows/aggregates/functions.ts";
import {
  fieldIndexes,
  groupSetting,
  keyPartOf,
  neighboursSetting,
  totalsOf,
  wholeGroupsSetting,
  wholeAveragesSetting,
} from "../../../compute/rows/key-fields.ts";
import type { Source } from "../../../compute/rows/plan-summary.ts";
import { planAggregate, planSummary } from "../../../compute/rows/plan-summary.ts";
import { positions } from "../../../compute/rows/batches.ts";
import { fieldFormatSettings, onSetting } from "../../../sdk/field-settings.ts";
import { setting } from "../../../sdk/settings.ts";
import type { PlanContext, Remedy, StepAction } from "../../../sdk/step.ts";
import { defineStep } from "../../../sdk/step.ts";

const functionSetting = (placeholder: string) =>
  setting
    .choice(
      "If repeated",
      aggregateLabels(({ running, needsPercent }) => !running && !needsPercent),
      { placeholder },
    )
    .optional();

const column = setting.object({
  name: setting.newField(),
  key: setting.text("For key", { description: "The value of the key field whose rows fill this column." }),
  field: setting.field("Value from", { placeholder: "As above" }).optional(),
  function: functionSetting("As above"),
  separator: setting
    .text("Separator", { when: { function: ["concatenate"] }, description: "Put between the values that are joined." })
    .default(", "),
  type: setting.type("Convert to", { advanced: true, placeholder: "Same type" }).optional(),
  ...fieldFormatSettings,
  mask: fieldFormatSettings.mask.meta({ advanced: true }),
});

const settings = setting.object({
  by: groupSetting,
  keyField: setting.field("Key field"),
  valueField: setting
    .field("Values from", { description: "For the columns that name no field of their own." })
    .optional(),
  function: functionSetting("One value"),
  columns: setting
    .list("Columns", column, {
      description: "The fields to make, each from the rows that have one key.",
    })
    .default([]),
  repeats: setting
    .choice("A repeat in a column for one value", { fail: "Fails its row", last: "Replaces the value" })
    .default("fail"),
  otherKeys: setting
    .choice("A key that has no column", { fail: "Fails its row", ignore: "Is left out" })
    .default("fail"),
  keepOtherFields: setting.flag("Keep the other fields", { description: "From one row of the group." }).default(false),
  neighbours: neighboursSetting,
  wholeGroups: wholeGroupsSetting,
  wholeAverages: wholeAveragesSetting,
});

const REPEATED_KEY = "REPEATED_KEY";
const OTHER_KEY = "OTHER_KEY";
const MOST_FETCHED = 1000;

/** Numbers the keys of the columns, and finds the number of each row's key. */
function planKeys(texts: string[], position: number, refusesOthers: boolean, context: PlanContext) {
  const arriving = context.input[position];
  const field: Field = isCode(arriving) ? { name: arriving.name, type: "text" } : arriving;
  const codes = new WeakMap<Batch, Column>();
  function keysIn(batch: Batch): Column {
    if (field === arriving) return batch.column(position);
    if (!codes.has(batch)) codes.set(batch, codeTexts(batch.column(position)));
    return codes.get(batch)!;
  }
  const read = valueConverter({ name: field.name, type: "text" }, field, context.conventions);
  const values = texts.map((text, index) => onSetting(["columns", index, "key"], () => read(text)));
  const parts = [keyPartOf(field, context, { ignoreCase: false })];
  const table = new KeyTable();
  const numbers = table.add(keysOf([columnOf(field.type, values)], parts, values.length, false));
  const found = new WeakMap<Batch, NumberColumn>();
  const spell = valueConverter(field, { ...field, type: "text" }, context.conventions);
  function failure(batch: Batch, row: number, code: string, reason: string, detail: string): Failure {
    const value = (spell(keysIn(batch).get(row)) as string | null) ?? undefined;
    return { code, field: field.name, value, reason: value === undefined ? `is null, and ${reason}` : reason, detail };
  }
  const source: Source = {
    id: "key",
    values(batch, reject) {
      if (!found.has(batch)) {
        const ofRows = table.find(keysOf([keysIn(batch)], parts, batch.length));
        found.set(batch, new NumberColumn("integer", new Float64Array(ofRows)));
        for (let row = refusesOthers ? ofRows.indexOf(-1) : -1; row >= 0; row = ofRows.indexOf(-1, row + 1)) {
          const advice = keysIn(batch).isNull(row)
            ? 'fill the nulls in an earlier step, as with "none", and add a column for that key'
            : 'add one, or set "A key that has no column"';
          reject(row, failure(batch, row, OTHER_KEY, "has no column", advice));
        }
      }
      return found.get(batch)!;
    },
  };
  /** The keys that have no column, in their order, as they are written in the settings. */
  function unlisted(batches: Batch[]) {
    const distinct = new Set<Value>();
    for (const batch of batches) {
      const keys = keysIn(batch);
      table
        .find(keysOf([keys], parts, batch.length))
        .forEach((number, row) => number < 0 && distinct.add(keys.get(row)));
      if (distinct.size > MOST_FETCHED)
        throw new Error(`${field.name} has more than ${counted(MOST_FETCHED, "value")}. Is it the right key field?`);
    }
    const sorted = [...distinct].sort((one, other) => compareKeys(keyOf(one), 0, keyOf(other), 0));
    const spelt = sorted.map((value) => spell(value) as string | null);
    const writable = spelt.filter((text): text is string => text !== null && variablesIn(text).length === 0);
    return { found: [...new Set(writable)], unwritable: writable.length < spelt.length };
  }
  const keyOf = (value: Value) => keysOf([columnOf(field.type, [value])], parts, 1);
  return { numbers: Array.from(numbers, (number) => (number < 0 ? NaN : number)), source, failure, unlisted };
}

/** Columns for these keys, set up like those of the first key that is listed. */
function columnsFor(keys: string[], listed: z.input<typeof column>[]) {
  const firsts = listed.filter(({ key }) => key === listed[0].key);
  return keys.flatMap((key) => {
    const name = key.trim() || "empty";
    if (firsts.length <= 1) return { ...firsts[0], name, key };
    return firsts.map((each) => ({ ...each, name: `${name}_${each.field ?? each.function ?? "value"}`, key }));
  });
}

function remedies(given: z.output<typeof settings>, failures: Failure[], context: PlanContext): Remedy[] {
  const { columns } = given;
  const repeated = { message: "repeat a key within their group", cures: ({ code }: Failure) => code === REPEATED_KEY };
  const unlisted = { message: "have no column", cures: ({ code }: Failure) => code === OTHER_KEY };
  const isSummable = ({
    field = given.valueField ?? "",
    type,
    function: chosen = given.function,
  }: (typeof columns)[number]) =>
    !chosen && isNumeric(type ?? context.input[findField(context.input, field)]?.type ?? "text");
  const summed = columns.map((each) => (isSummable(each) ? { ...each, function: "sum" } : each));
  const others = new Set(failures.filter(unlisted.cures).flatMap(({ value }) => value || []));
  const added = columnsFor([...others], columns);
  const all: (Remedy | false)[] = [
    columns.some(isSummable) && { ...repeated, label: "Add them up", settings: { columns: summed } },
    { ...repeated, label: "Keep the last", settings: { repeats: "last" } },
    added.length > 0 && { ...unlisted, label: "Add their columns", settings: { columns: [...columns, ...added] } },
    { ...unlisted, label: "Leave them out", settings: { otherKeys: "ignore" } },
  ];
  return all.flatMap((remedy) => (remedy && failures.some((failure) => remedy.cures(failure)) ? remedy : []));
}

/** Adds a column for each key that has none. */
const fetchColumns: StepAction<z.output<typeof settings>>["run"] = async (given, context, written, read) => {
  const keyAt = context.field(given.keyField, "keyField");
  const by = fieldIndexes(given.by, "by", context);
  const others = context.input.filter((_, at) => at !== keyAt && !by.includes(at));
  const listed = (written.columns ?? []) as z.input<typeof column>[];
  const amounts = others.filter(({ name, type }) => isNumeric(type) && !/(^|[\W_])id(_\d+)?$/i.test(name));
  const guessed = listed.length === 0 && !given.valueField ? (amounts.at(-1) ?? others.at(-1)) : undefined;

  const { batches, length, isSample } = (await read())[MAIN];
  const texts = given.columns.map(({ key }) => key);
  const { found, unwritable } = planKeys(texts, keyAt, false, context).unlisted(batches);
  const added = columnsFor(found, listed);
  const taken = [...(given.keepOtherFields ? context.input : by.map((at) => context.input[at])), ...listed];
  const sentences = [
    `Added ${counted(added.length, "column")} from ${isSample ? "a sample of" : "all"} ${counted(length, "row")}.`,
    isSample && "Later rows may have other keys.",
    unwritable &&
      "Some keys are null or look like a variable, and can have no column. Fill or replace them in an earlier step, and fetch again.",
    guessed && `The values come from ${guessed.name}.`,
  ];
  const columns = [...listed, ...withUniqueNames([...taken, ...added]).slice(taken.length)];
  return {
    settings: { ...(guessed && { valueField: guessed.name }), columns },
    message: sentences.filter(Boolean).join(" "),
  };
};

export default defineStep({
  label: "Pivot",
  icon: "table-columns-split",
  help: "Turns rows of keys and values into one row for each group, with a column for each key. The rows need not be sorted.",
  keywords: ["row denormaliser", "crosstab", "spread", "rows to columns"],
  settings,
  remedies,
  actions: { fetch: { label: "Fetch from the data", at: "columns", run: fetchColumns } },
  caption: ({ keyField }) => keyField,
  plan({ columns, keepOtherFields, neighbours, wholeAverages, ...given }, context) {
    const by = fieldIndexes(given.by, "by", context);
    const keyAt = context.field(given.keyField, "keyField");
    if (columns.length === 0) context.warn('There are no columns yet. Press "Fetch from the data"', "columns");
    const keys = planKeys(
      columns.map(({ key }) => key),
      keyAt,
      given.otherKeys === "fail",
      context,
    );
    const used = new Set([keyAt]);
    const aggregates = columns.map(
      ({ key: _key, field: own, function: chosen = given.function ?? "last-or-null", separator, ...target }, index) => {
        const path = own === undefined ? ["valueField"] : ["columns", index, "field"];
        const fieldName = own ?? given.valueField;
        if (fieldName === undefined) throw new SettingError(path, "Choose the field that the values come from");
        const position = context.field(fieldName, path);
        used.add(position);
        const from = context.input[position];
        const isCount = chosen.startsWith("count");
        const type = isCount ? from.type : (target.type ?? from.type);
        const to: Field = { ...(target.type ? {} : from), ...target, type, name: from.name };
        const convert =
          type !== from.type && onSetting(["columns", index, "mask"], () => converter(from, to, context.conventions));
        const options = { name: target.name, function: chosen, separator, wholeAverages };
        const planned = planAggregate(options, to, path, context);
        const key = keys.numbers[index];
        function values(batch: Batch, reject: Reject) {
          if (!convert) return planned.values(batch.column(position), reject);
          const { values: numbers } = asNumbers(keys.source.values(batch, reject));
          const rows = new Int32Array(batch.length).map((_zero, row) => (numbers[row] === key ? row : -1));
          return planned.values(convert(batch.column(position).take(rows), reject), reject);
        }
        const id = convert ? `column ${index}` : `field ${position} ${planned.type}`;
        return { ...planned, key, source: { id, values } };
      },
    );
    const kept = keepOtherFields ? positions(0, context.input.length).filter((index) => !used.has(index)) : by;
    const single = columns.map((_, slot) =>
      columns.some((each, at) => !(each.function ?? given.function) && keys.numbers[at] === slot),
    );
    const advice = 'choose a function under "If repeated"';
    const repeats = {
      source: keys.source,
      single,
      failure: (batch: Batch, row: number) =>
        keys.failure(batch, row, REPEATED_KEY, "comes twice in its group", advice),
    };
    const refuses = given.repeats === "fail" && single.includes(true);
    const summarised = {
      by,
      kept,
      aggregates,
      splitBy: keys.source,
      neighbours,
      repeats: refuses ? repeats : undefined,
    };
    return { ...planSummary(summarised, context), totals: totalsOf(given, by, columns, context) };
  },
  examples: [
    {
      title: "A column for each quarter",
      settings: {
        by: ["shop"],
        keyField: "quarter",
        valueField: "sales",
        function: "sum",
        columns: [
          { name: "q1", key: "1" },
          { name: "q2", key: "2" },
          { name: "largest q1", key: "1", field: "sales", function: "maximum" },
        ],
      },
      input: {
        fields: { shop: "text", quarter: "integer", sales: "integer" },
        rows: [
          ["A", 1, 10],
          ["B", 2, 5],
          ["A", 2, 7],
          ["A", 1, 1],
        ],
      },
      output: {
        fields: { shop: "text", q1: "integer", q2: "integer", "largest q1": "integer" },
        rows: [
          ["A", 11, 7, 10],
          ["B", null, 5, null],
        ],
      },
    },
  ],
});
