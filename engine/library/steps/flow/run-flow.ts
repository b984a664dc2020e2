import type { Field } from "../../../../shared/fields.ts";
import { MAIN } from "../../../../shared/flow.ts";
import type { StepCounts } from "../../../../shared/run.ts";
import { Batch } from "../../../data/batch.ts";
import type { Value } from "../../../data/value.ts";
import { keyOf } from "../../../compute/expression/comparing.ts";
import { runChild } from "../../../runtime/nesting/run-child.ts";
import { flowCaption, parametersSetting, passParametersSetting } from "../../../runtime/nesting/child-settings.ts";
import { SettingError } from "../../../base/errors.ts";
import { fieldSettings } from "../../../sdk/field-settings.ts";
import { textOfField } from "../../../sdk/row-by-row.ts";
import { setting } from "../../../sdk/settings.ts";
import type { Routed, StepRun } from "../../../sdk/step.ts";
import { defineStep } from "../../../sdk/step.ts";
import { fitted } from "../../../runtime/nesting/fitted-rows.ts";

type Ended = Awaited<ReturnType<typeof runChild>>;

const advanced = true;

const most = (counter: keyof StepCounts) => (end: Ended) =>
  Math.max(0, ...end.record.metrics.map((metrics) => metrics[counter]));

const facts = {
  success: ["Succeeded", "boolean", ({ failure }) => failure === undefined],
  error: ["Its error", "text", ({ failure }) => failure ?? null],
  milliseconds: ["Milliseconds", "integer", ({ record }) => Math.round(record.elapsed)],
  errors: ["Number of errors", "integer", ({ failure }) => (failure === undefined ? 0 : 1)],
  read: ["Rows read", "integer", most("read")],
  written: ["Rows written", "integer", most("written")],
  input: ["Rows in from outside", "integer", most("input")],
  output: ["Rows out to outside", "integer", most("output")],
  rejected: ["Rows rejected", "integer", most("rejected")],
  updated: ["Rows updated", "integer", most("updated")],
  zero: ["Always 0", "integer", () => 0],
  exitStatus: ["Exit status", "integer", ({ exitStatus }) => exitStatus],
  log: ["Its log", "text", ({ log }) => log],
  id: ["The run's id", "text", ({ record }) => record.id],
} satisfies Record<string, [label: string, type: Field["type"], read: (end: Ended) => Value]>;

const factLabels = Object.fromEntries(Object.entries(facts).map(([key, [label]]) => [key, label])) as Record<
  keyof typeof facts,
  string
>;

export default defineStep({
  label: "Run flow",
  icon: "repeat",
  help: "Runs a transformation or job for each row, or each group of rows, which it gets as its result rows. Each run commits by itself. The outputs give the incoming rows, the result rows that the runs leave, a row about each run, and their result files.",
  keywords: ["transformation executor", "job executor", "pipeline executor", "loop", "for each"],
  settings: setting.object({
    file: setting.flow().optional(),
    flowField: setting
      .field("Or the flow that a field names", { advanced, description: "Its value in the group's first row." })
      .optional(),
    parameters: parametersSetting(setting.field("Or field", { description: "Its value in the group's first row." })),
    rowsPerRun: setting.count("Rows for each run", { description: "With 0, there is no limit." }).default(1),
    groupField: setting.field("Start another run when this changes").optional(),
    rowFields: setting
      .list("Fields of its result rows", setting.object(fieldSettings), {
        description: "What the `rows` output gives of the rows that each run leaves.",
      })
      .default([]),
    ifItFails: setting
      .choice("If a run fails", { reject: "Its rows fail", report: "Go on, and only report it" })
      .default("reject"),
    runFields: setting
      .list(
        "Fields about each run",
        setting.object({ name: setting.newField(), value: setting.choice("Value", factLabels) }),
        { advanced, description: "The facts that the `runs` output gives, in one row for each run." },
      )
      .default((["success", "error", "milliseconds"] as const).map((value) => ({ name: value, value }))),
    fileField: setting.newField("Field for its result files", { advanced }).default("file"),
    groupMilliseconds: setting
      .count("Start another run after milliseconds", {
        advanced,
        minimum: 1,
        description: "A row that arrives this long after the first of its group begins a new group.",
      })
      .optional(),
    passParameters: passParametersSetting,
  }),
  outputs: [MAIN, "rows", "runs", "files"].map((name) => ({ name })),
  caption: ({ file, flowField = "" }) => (file ? flowCaption(file) : flowField),
  plan(given, context) {
    const { input, conventions } = context;
    const { flowField, rowsPerRun, passParameters, groupMilliseconds = Infinity } = given;
    if (!given.file === !flowField) throw new SettingError("file", "Choose either a flow or a field that names one");
    const flowOf = flowField ? textOfField(flowField, ["flowField"], context) : () => given.file;
    const parameters = given.parameters.map(({ name, value = "", field }, at) => {
      const read = field ? textOfField(field, ["parameters", at, "field"], context) : () => null;
      return (first: Batch) => [name, read(first) || value] as const;
    });
    const keyAt = given.groupField ? context.field(given.groupField, "groupField") : undefined;
    const runFields = given.runFields.map(({ name, value }): Field => ({ name, type: facts[value][1] }));
    const fileFields: Field[] = [{ name: given.fileField, type: "text" }];
    const keepLog = given.runFields.some(({ value }) => value === "log");

    async function* runFor(parts: Batch[], run: StepRun): AsyncGenerator<Routed> {
      const group = Batch.join(parts);
      const results = { fields: input, batches: [group], files: [] };
      const values = Object.fromEntries(parameters.map((read) => read(group)));
      const file = flowOf(group);
      if (!file) throw new Error(`The field ${flowField} is empty, so it names no flow`);
      const end = await runChild({ file, parameters: values, passParameters, results, keepLog }, context, run);
      const [origin] = group.origins;
      const made = (fields: Field[], rows: Value[][]) =>
        Batch.fromRows(fields, rows, new Float64Array(rows.length).fill(origin));
      if (end.failure !== undefined && given.ifItFails === "reject") {
        const reject = run.rejecter(group);
        for (let row = 0; row < group.length; row++)
          reject(row, { code: "FLOW_FAILED", reason: "made the flow fail", message: end.failure });
      }
      yield { [MAIN]: group, runs: made(runFields, [given.runFields.map(({ value }) => facts[value][2](end))]) };
      if (end.rows && given.rowFields.length > 0)
        for (const rows of fitted(end.rows, given.rowFields, origin, conventions)) yield { rows };
      yield {
        files: made(
          fileFields,
          end.files.map((path) => [path]),
        ),
      };
    }

    return {
      kind: "ordered",
      rows: "expands",
      fields: input,
      portFields: { rows: given.rowFields, runs: runFields, files: fileFields },
      effects: true,
      writes: ["unknown"],
      ...(rowsPerRun === 1 && { copies: true, independentRows: true, mostRows: 1 }),
      open(run) {
        let group = { parts: [] as Batch[], rows: 0, key: null as Value, since: 0 };
        async function* flush(last?: Batch) {
          const parts = last?.length ? [...group.parts, last] : group.parts;
          group = { ...group, parts: [], rows: 0 };
          if (parts.length > 0) yield* runFor(parts, run);
        }
        return {
          async *process(batch) {
            let start = 0;
            for (let row = 0; row < batch.length; row++) {
              const key = keyAt === undefined ? null : batch.column(keyAt).get(row);
              if (group.rows > 0 && (keyOf(key) !== keyOf(group.key) || Date.now() - group.since > groupMilliseconds)) {
                yield* flush(batch.slice(start, row));
                start = row;
              }
              if (group.rows === 0) Object.assign(group, { key, since: Date.now() });
              group.rows++;
              if (group.rows === rowsPerRun) {
                yield* flush(batch.slice(start, row + 1));
                start = row + 1;
              }
            }
            if (start < batch.length) group.parts.push(batch.slice(start));
          },
          finish: () => flush(),
        };
      },
    };
  },
  whyNoRename: "hands its rows to another flow, which finds the fields by name",
  examples: [
    {
      title: "A file for each shop",
      settings: { file: "report.job.yaml", parameters: [{ name: "SHOP", field: "shop" }] },
      files: {
        "report.job.yaml": `samovar: 1
name: report
entries:
  - { name: Start, type: start }
  - { name: Write, type: write-file, file: "\${SHOP}.txt", text: "Report for \${SHOP}" }
hops:
  - { from: Start, to: Write }
`,
      },
      input: { fields: { shop: "text" }, rows: [["north"], ["south"]] },
      output: { fields: { shop: "text" }, rows: [["north"], ["south"]] },
      writes: { "north.txt": "Report for north", "south.txt": "Report for south" },
    },
  ],
});
