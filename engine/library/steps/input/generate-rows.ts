import { setTimeout as sleep } from "node:timers/promises";
import type { Field } from "../../../../shared/fields.ts";
import { counted } from "../../../../shared/run-words.ts";
import { Batch, originRange } from "../../../data/batch.ts";
import { columnOf, constantColumn } from "../../../data/column.ts";
import { NumberColumn } from "../../../data/number-column.ts";
import type { Time } from "../../../data/time.ts";
import { typedInReader } from "../../../data/typed-in.ts";
import { instantNow, zoneOf } from "../../../data/zone.ts";
import { fieldFormatSettings, fieldSettings, onSetting } from "../../../sdk/field-settings.ts";
import { setting } from "../../../sdk/settings.ts";
import { defineStep } from "../../../sdk/step.ts";

const whenEndless = { when: { endless: [true] } };

export default defineStep({
  label: "Generate rows",
  icon: "rows-3",
  help: "Gives a number of rows that are all alike, or one row at a time until the run is stopped.",
  keywords: ["row generator", "constant", "start", "timer", "test data"],
  settings: setting.object({
    count: setting.count("Rows", { when: { endless: [false] }, description: "How many to give." }).default(1),
    fields: setting
      .list(
        "Fields",
        setting.object({
          name: fieldSettings.name,
          type: fieldSettings.type,
          value: setting.text("Value", { placeholder: "null" }).optional(),
          literal: setting
            .text("Or a value with ${…} as written", {
              advanced: true,
              importedOnly: true,
              verbatim: true,
              description: "Used while Value is empty. No variable is replaced in it.",
            })
            .optional(),
          ...fieldFormatSettings,
        }),
        { description: "Each has the same value in every row." },
      )
      .default([]),
    numberField: setting.newField("Number the rows in", { placeholder: "No field" }).optional(),
    endless: setting
      .flag("Go on until stopped", {
        advanced: true,
        description: "Makes rows without end, to drive a flow that polls.",
      })
      .default(false),
    intervalMilliseconds: setting
      .count("Milliseconds between rows", {
        advanced: true,
        ...whenEndless,
        description: "How long to wait before giving the next one.",
      })
      .default(5000),
    timeField: setting.newField("Field for the row's time", { advanced: true, ...whenEndless }).optional(),
    previousTimeField: setting.newField("Field for the time before", { advanced: true, ...whenEndless }).optional(),
  }),
  inputs: [],
  caption: ({ count, endless, intervalMilliseconds }) =>
    endless ? `Every ${intervalMilliseconds} ms` : counted(count, "row"),
  plan(settings, { conventions, batchRows, preview }) {
    const { count, numberField, endless } = settings;
    const constants: Field[] = settings.fields.map((given) => {
      const { value: _, literal: _literal, ...field } = given;
      return field;
    });
    const values = constants.map((field, at) =>
      onSetting(["fields", at, "value"], () =>
        typedInReader(field, conventions)(settings.fields[at].value ?? settings.fields[at].literal ?? null),
      ),
    );
    const timeNames = endless ? [settings.timeField, settings.previousTimeField] : [];
    const fields: Field[] = [
      ...timeNames.flatMap((name) => (name ? [{ name, type: "datetime" as const }] : [])),
      ...constants,
      ...(numberField ? [{ name: numberField, type: "integer" as const }] : []),
    ];
    const constantsOf = (length: number) => constants.map(({ type }, at) => constantColumn(type, values[at], length));
    return {
      kind: "source",
      fields,
      open(run) {
        const base = run.source();
        const full = constantsOf(Math.min(count, batchRows));
        const rows = (start: number, length: number, times: Time[] = []) =>
          Batch.of(
            [
              ...times.filter((_, at) => timeNames[at]).map((time) => columnOf("datetime", [time])),
              ...(length === full[0]?.length ? full : constantsOf(length)),
              ...(numberField ? [new NumberColumn("integer", originRange(start + 1, length))] : []),
            ],
            originRange(base + start + 1, length),
          );
        const readPiece = (index: number) => rows(index * batchRows, Math.min(batchRows, count - index * batchRows));
        if (!endless) return { pieces: { count: Math.ceil(count / batchRows), read: readPiece } };
        return {
          async *read() {
            const now = () => zoneOf(conventions.zone).toWall(instantNow());
            for (let row = 0, previous = now(); ; row++) {
              const time = now();
              yield rows(row, 1, [time, previous]);
              if (preview) return;
              previous = time;
              await sleep(settings.intervalMilliseconds, undefined, { signal: run.signal });
            }
          },
        };
      },
    };
  },
  examples: [
    {
      title: "Three numbered rows",
      settings: { count: 3, fields: [{ name: "rate", type: "decimal", value: "0.19" }], numberField: "n" },
      output: {
        fields: { rate: "decimal", n: "integer" },
        rows: [
          ["0.19", 1],
          ["0.19", 2],
          ["0.19", 3],
        ],
      },
    },
  ],
});
