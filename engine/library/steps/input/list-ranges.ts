import type { Field, FieldType } from "../../../../shared/fields.ts";
import { MAIN } from "../../../../shared/flow.ts";
import { SettingError } from "../../../base/errors.ts";
import { Batch, originRange } from "../../../data/batch.ts";
import { columnOf } from "../../../data/column.ts";
import type { Time } from "../../../data/time.ts";
import { addTime } from "../../../data/time.ts";
import { typedInReader } from "../../../data/typed-in.ts";
import type { Value } from "../../../data/value.ts";
import { onSetting } from "../../../sdk/field-settings.ts";
import { setting } from "../../../sdk/settings.ts";
import { defineStep } from "../../../sdk/step.ts";

const LARGEST_INTEGER = 2n ** 63n - 1n;
const units = { number: "Numbers", hour: "Hours", day: "Days", week: "Weeks", month: "Months", year: "Years" };
type Unit = keyof typeof units;
const TIMES: FieldType[] = ["date", "datetime", "instant"];

/** Each starts where the one before ends, and the last is the one that holds `last`. */
function* rangesOf(first: Time, last: Time, size: number, unit: Unit): Generator<[Value, Value]> {
  function boundary(count: number): Time {
    // Months are counted from the first, so that the 31st comes back after a shorter month.
    if (unit !== "number") return addTime(first, count * size, unit);
    const key = BigInt(first) + BigInt(count) * BigInt(size);
    if (key > LARGEST_INTEGER) throw new Error(`A range would end at ${key}, which is past the largest integer`);
    return Number.isSafeInteger(Number(key)) ? Number(key) : key;
  }
  for (let count = 1, start = first; start <= last; count++) {
    const end = boundary(count);
    yield [start, end];
    start = end;
  }
}

function* inGroups<Item>(items: Iterable<Item>, size: number): Generator<Item[]> {
  let group: Item[] = [];
  for (const item of items) {
    if (group.push(item) < size) continue;
    yield group;
    group = [];
  }
  if (group.length > 0) yield group;
}

export default defineStep({
  label: "List ranges",
  icon: "ruler",
  help: "Cuts the keys or dates from a first to a last into ranges, so that a job can run a load for each. A range holds its start and not its end.",
  keywords: ["partition", "split", "chunks", "key ranges", "date ranges", "fan out", "parallel"],
  settings: setting.object({
    first: setting.text("First", { placeholder: "1 or 2024-01-01" }).optional(),
    last: setting.text("Last", { description: "The last range is the one that holds this value." }).optional(),
    firstField: setting
      .field("Or the first from field", {
        description: "Such as a query's min(id). A row with no value gives no range.",
      })
      .optional(),
    lastField: setting.field("And the last from field").optional(),
    size: setting
      .count("Size of a range", {
        minimum: 1,
        inline: true,
        description: "How many keys, or units of time, each one spans.",
      })
      .default(1),
    unit: setting.choice("Counted in", units, { inline: true }).default("number"),
    startField: setting.newField("Field for a range's start").default("range_start"),
    endField: setting
      .newField("Field for its end", { description: "The start of the next range, so compare with < and not <=." })
      .default("range_end"),
  }),
  inputs: ({ firstField, lastField }) => (firstField || lastField ? [{ name: MAIN }] : []),
  caption: ({ size, unit }) => `Of ${size}${unit === "number" ? "" : ` ${unit}${size === 1 ? "" : "s"}`}`,

  plan(settings, context) {
    const { size, unit, startField, endField } = settings;
    const { input, batchRows, conventions } = context;
    const allowed = unit === "number" ? ["integer"] : TIMES.slice(unit === "hour" ? 1 : 0);
    const ends = (["first", "last"] as const).map((key) => {
      const fieldKey = `${key}Field` as const;
      const [text, name] = [settings[key], settings[fieldKey]];
      if (!text === !name) throw new SettingError(key, `Give the ${key} value, or else a field that has it`);
      const position = name ? context.field(name, fieldKey) : undefined;
      const type = position === undefined ? undefined : input[position].type;
      if (type && !allowed.includes(type))
        throw new SettingError(
          fieldKey,
          `"${name}" is of type ${type}, and ranges of ${unit}s need ${allowed.join(" or ")}`,
        );
      return { key, text, position, type };
    });
    const type = ends[0].type ?? ends[1].type ?? (allowed[0] as FieldType);
    if (ends[1].type && ends[1].type !== type)
      throw new SettingError("lastField", `The first value is of type ${type}, and the last must be too`);
    const typed = ends.map(({ key, text }) =>
      text ? onSetting([key], () => typedInReader({ name: key, type }, conventions)(text)) : null,
    );
    const isReversed = (first: Value, last: Value) => first !== null && last !== null && first > last;
    if (isReversed(typed[0], typed[1])) throw new SettingError("last", "The last value comes before the first");
    const added: Field[] = [startField, endField].map((name) => ({ name, type }));
    const groupsOf = (first: Value, last: Value) =>
      first === null || last === null ? [] : inGroups(rangesOf(first as Time, last as Time, size, unit), batchRows);
    const columnsOf = (ranges: Value[][]) =>
      [0, 1].map((at) =>
        columnOf(
          type,
          ranges.map((range) => range[at]),
        ),
      );

    if (ends.every(({ position }) => position === undefined)) {
      return {
        kind: "source",
        fields: added,
        open: (run) => ({
          async *read() {
            let next = run.source() + 1;
            for (const ranges of groupsOf(typed[0], typed[1])) {
              yield Batch.of(columnsOf(ranges), originRange(next, ranges.length));
              next += ranges.length;
            }
          },
        }),
      };
    }
    return {
      kind: "ordered",
      rows: "expands",
      independentRows: true,
      fields: [...input, ...added],
      open: (run) => ({
        *process(batch, reject) {
          const valuesAt = (row: number) =>
            ends.map(({ position }, at) => (position === undefined ? typed[at] : batch.column(position).get(row)));
          const sound: number[] = [];
          for (let row = 0; row < batch.length; row++) {
            const [first, last] = valuesAt(row);
            if (!isReversed(first, last)) sound.push(row);
            else reject(row, { reason: "has its last value before its first", code: "REVERSED_RANGE" });
          }
          for (const row of sound) {
            const [first, last] = valuesAt(row);
            if (first === null || last === null) run.dropped(1);
            for (const ranges of groupsOf(first, last))
              yield batch.select(new Int32Array(ranges.length).fill(row)).append(columnsOf(ranges));
          }
        },
      }),
    };
  },
  examples: [
    {
      title: "A table's keys, from its least to its greatest",
      settings: { firstField: "least", lastField: "most", size: 500 },
      input: { fields: { least: "integer", most: "integer" }, rows: [[1, 1001]] },
      output: {
        fields: { least: "integer", most: "integer", range_start: "integer", range_end: "integer" },
        rows: [
          [1, 1001, 1, 501],
          [1, 1001, 501, 1001],
          [1, 1001, 1001, 1501],
        ],
      },
    },
    {
      title: "The months of a quarter",
      settings: { first: "2024-01-01", last: "2024-03-31", unit: "month", startField: "from", endField: "until" },
      output: {
        fields: { from: "date", until: "date" },
        rows: [
          ["2024-01-01", "2024-02-01"],
          ["2024-02-01", "2024-03-01"],
          ["2024-03-01", "2024-04-01"],
        ],
      },
    },
  ],
});
