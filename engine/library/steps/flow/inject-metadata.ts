import { dirname, relative, resolve } from "node:path";
import type { z } from "zod";
import type { Field } from "../../../../shared/fields.ts";
import type { Flow } from "../../../../shared/flow.ts";
import { MAIN } from "../../../../shared/flow.ts";
import { messageOf, SettingError } from "../../../base/errors.ts";
import { createOutputFile } from "../../../connectors/files/output-file.ts";
import { Batch } from "../../../data/batch.ts";
import { BatchStore } from "../../../data/batch-store.ts";
import { valueConverter } from "../../../data/convert.ts";
import type { Value } from "../../../data/value.ts";
import { flowCaption, passParametersSetting } from "../../../runtime/nesting/child-settings.ts";
import { fitted } from "../../../runtime/nesting/fitted-rows.ts";
import type { InjectedValue, Injection } from "../../../runtime/nesting/injection.ts";
import { openTemplate } from "../../../runtime/nesting/injection.ts";
import { innerRunner, throwProblems } from "../../../runtime/nesting/inner-transformation.ts";
import { ChildStream } from "../../../runtime/nesting/stream.ts";
import { openChild } from "../../../runtime/planning/child-flow.ts";
import { flowSource } from "../../../runtime/planning/flow-source.ts";
import type { Feed } from "../../../runtime/planning/plan.ts";
import { planFlow } from "../../../runtime/planning/plan.ts";
import { alwaysLook } from "../../../runtime/planning/plan-step.ts";
import type { LoadedFlow } from "../../../sdk/environment/environment.ts";
import { createEnvironment } from "../../../sdk/environment/environment.ts";
import { placeOnDisk } from "../../../sdk/environment/flow-paths.ts";
import { fieldSettings, onSetting } from "../../../sdk/field-settings.ts";
import { setting } from "../../../sdk/settings.ts";
import type { PlanContext, Routed, Runner, StepRun } from "../../../sdk/step.ts";
import { defineStep } from "../../../sdk/step.ts";

const advanced = true;
/** The input whose rows go through the template, and the output that gives the resulting flow's text. */
const DATA = "data";
const FLOW = "flow";
const MOST_ROWS = 100_000;

const injectionSettings = setting.object({
  file: setting.flow("Template"),
  injections: setting
    .list(
      "Settings to set",
      setting.object({
        step: setting
          .text("Step", { control: "template-step", description: "The name of the template's step to change." })
          .min(1),
        setting: setting
          .text("Setting", {
            control: "template-setting",
            description: "Which of that step's settings to set. A column of a list is written as in `fields.name`.",
          })
          .min(1),
        field: setting.field("From field", { portIn: "input" }).optional(),
        value: setting.text("Or value", { advanced, description: "A fixed text, in place of a field." }).optional(),
        input: setting.text("Of the input", { advanced, placeholder: "The main one" }).optional(),
      }),
      { description: "In a list, such as fields.name, each row makes one item." },
    )
    .default([]),
  outputStep: setting
    .text("Give the rows of its step", {
      control: "template-step",
      description: "The template's step whose rows leave this one.",
    })
    .optional(),
  fields: setting
    .list("Fields of those rows", setting.object(fieldSettings), {
      description: "Listed here because later steps must know them before the template is filled in.",
    })
    .default([]),
  dataStep: setting
    .text("Send the data input to its step", {
      advanced,
      control: "template-step",
      description: "Adds an input, whose rows go through the template from this Rows from parent or Dummy step.",
    })
    .optional(),
  moreInputs: setting
    .list("More inputs", setting.text("Name").min(1), { advanced, description: "For rows with other settings." })
    .default([]),
  ifNoRows: setting
    .choice(
      "If an input has no rows",
      {
        fail: "Fail",
        keep: "Keep the template's settings",
        skip: "Do nothing",
        "skip-if-all": "Do nothing if none has any",
      },
      { advanced },
    )
    .default("fail"),
  run: setting
    .flag("Run the resulting flow", { advanced, description: "When this is off, the template is only filled in." })
    .default(true),
  saveAs: setting.outputFile("Save the resulting flow as", { local: true, advanced }).optional(),
  passParameters: passParametersSetting,
  byKeys: setting
    .flag("Settings are named by Kettle's or Hop's injection keys", {
      advanced,
      importedOnly: true,
      description: "Imported flows use those keys in place of Samovar's names for settings.",
    })
    .default(false),
});

type Settings = z.output<typeof injectionSettings>;

/** Numbers are spelt plainly, as settings take them. Dates follow their masks. */
function valueReader(field: Field, { conventions }: PlanContext): (value: Value) => InjectedValue {
  if (field.type === "boolean") return (value) => value as boolean | null;
  const isNumber = ["integer", "decimal", "float"].includes(field.type);
  if (isNumber) return (value) => (value === null ? null : String(value));
  return valueConverter(field, { ...field, type: "text" }, conventions) as (value: Value) => InjectedValue;
}

/** The flow as a file in `folder`, or anywhere if none is given. An imported one must still find its original. */
function textOf(flow: Flow, template: LoadedFlow, folder?: string): Promise<string> {
  const moved = (path: string) => {
    const whole = resolve(dirname(placeOnDisk(template)), path);
    return folder === undefined ? whole : relative(folder, whole) || ".";
  };
  const { imported } = flow;
  const placed = imported && {
    ...imported,
    from: moved(imported.from),
    folder: imported.folder && moved(imported.folder),
  };
  return flowSource.get().format({ ...flow, imported: placed });
}

async function prepare(given: Settings, context: PlanContext) {
  const { template, ...child } = await openChild(context.environment, given.file, given)
    .then(async (opened) => ({ ...opened, template: await openTemplate(opened.loaded, given.byKeys) }))
    .catch((error: unknown) => Promise.reject(new SettingError("file", messageOf(error))));
  const { name, steps } = child.loaded.flow;
  for (const key of ["outputStep", "dataStep"] as const)
    if (given[key] && !steps.some((step) => step.name === given[key]))
      throw new SettingError(key, `${name} has no step "${given[key]}"`);
  if (given.outputStep && given.fields.length === 0)
    throw new SettingError("fields", `List the fields of "${given.outputStep}", which the steps after this one need`);
  const sources = given.injections.map(({ step, setting: key, field, value, input = MAIN }, at) => {
    onSetting(["injections", at, "setting"], () => template.check(step, key));
    if ((field === undefined) === (value === undefined))
      throw new SettingError(["injections", at, "field"], `Give either a field or a value for ${key}`);
    if (field === undefined) return undefined;
    const index = context.field(field, ["injections", at, "field"], input);
    return { input, index, read: valueReader(context.inputs[input][index], context) };
  });
  return { ...child, template, sources };
}

type Prepared = Awaited<ReturnType<typeof prepare>>;

function injectionRunner(given: Settings, prepared: Prepared, context: PlanContext, run: StepRun): Runner {
  const { loaded, inputs, template, sources } = prepared;
  const { conventions, preview, batchRows } = context;
  const injections = given.injections.map(({ step, setting: key, value }): Injection => {
    return { step, setting: key, values: value === undefined ? [] : [value], isConstant: value !== undefined };
  });
  const data = new BatchStore(run.memory, run.spill());
  const withRows = new Set<string>();
  let inner: Runner | undefined;

  function take(batch: Batch, port: string): void {
    if (port === DATA) return data.push(batch);
    const own = sources.flatMap((source, at) => (source?.input === port ? [{ ...source, ...injections[at] }] : []));
    for (let row = 0; row < batch.length; row++) {
      const found = own.map(({ index, read }) => read(batch.column(index).get(row)));
      // A blank row sets nothing. Keys go by position, so there it keeps its place.
      if (!given.byKeys && found.length > 0 && found.every((value) => value === null)) continue;
      withRows.add(port);
      own.forEach(({ values, setting: key }, at) => {
        if (values.push(found[at]) > MOST_ROWS) throw new Error(`More than ${MOST_ROWS} rows arrive to set ${key}`);
      });
    }
  }

  function isWanted(): boolean {
    const ports = Object.keys(context.inputs).filter((port) => port !== DATA);
    const empty = ports.filter((port) => !withRows.has(port));
    if (empty.length === 0 || given.ifNoRows === "keep") return true;
    if (given.ifNoRows !== "fail") return given.ifNoRows === "skip-if-all" && empty.length < ports.length;
    throw new Error(`No rows arrive at the ${empty[0]} input. If that may happen, set "If an input has no rows"`);
  }

  async function* runResult(flow: Flow, variables: Record<string, string>, origin: number): AsyncGenerator<Routed> {
    const child = { ...loaded, flow, variables: { ...loaded.variables, ...variables } };
    const environment = createEnvironment(child, inputs, context.environment);
    const feeds = new Map<string, Feed>();
    if (given.dataStep) feeds.set(given.dataStep, { fields: context.inputs[DATA], batches: data, through: true });
    const plan = await planFlow(flow, { environment, feeds, preview, batchRows, ask: alwaysLook });
    throwProblems(flow, plan, (message) => run.log.warn(message));
    const outputs = given.outputStep ? [{ port: MAIN, step: given.outputStep }] : [];
    const stream = new ChildStream();
    context.environment.touch(context.name).flow = flow;
    inner = innerRunner({ flow, environment, plan, feeds, outputs }, context.name, run, stream);
    const fields = plan.steps.get(given.outputStep ?? "")?.outputFields[MAIN] ?? [];
    for await (const routed of inner.finish!() as AsyncIterable<Record<string, Batch>>)
      yield* fitted(
        { fields, batches: [routed[MAIN]] },
        given.fields,
        origin,
        conventions,
        `rows of "${given.outputStep}"`,
      );
  }

  return {
    gather: take,
    process: (batch) => take(batch, MAIN),
    async *finish() {
      if (!isWanted()) return;
      const { flow, variables } = await template.inject(injections);
      const origin = run.source() + 1;
      const text = await textOf(flow, loaded);
      yield { [FLOW]: Batch.fromRows([{ name: FLOW, type: "text" }], [[text]], Float64Array.of(origin)) };
      if (given.saveAs && !preview) {
        const path = context.environment.localPath(given.saveAs);
        const file = await createOutputFile(run, path);
        await file.write(await textOf(flow, loaded, dirname(path)));
      }
      if (given.run) yield* runResult(flow, variables, origin);
    },
    close: () => inner?.close?.(),
  };
}

export default defineStep({
  label: "Metadata injection",
  icon: "syringe",
  help: "Sets the settings of a template transformation from rows, and runs it once. What that writes is committed with this one. The flow output gives the resulting flow as text.",
  keywords: ["etl metadata injection", "template", "dynamic", "generate flow"],
  settings: injectionSettings,
  inputs: ({ moreInputs, dataStep }) => [
    { name: MAIN, optional: true },
    ...[...moreInputs, ...(dataStep ? [DATA] : [])].map((name) => ({ name })),
  ],
  outputs: [{ name: MAIN }, { name: FLOW }],
  caption: ({ file }) => flowCaption(file),
  async plan(given, context) {
    const prepared = await prepare(given, context);
    return {
      kind: "gathering",
      rows: "delegates",
      fields: given.fields,
      portFields: { [FLOW]: [{ name: FLOW, type: "text" }] },
      writes: ["unknown"],
      // A preview runs the resulting flow, whose own steps with effects then do nothing.
      effects: !context.preview,
      actsAtOnce: false,
      whyNoRetry: "runs its template once, for all its rows",
      open: (run) => injectionRunner(given, prepared, context, run),
    };
  },
  actions: {
    open: {
      label: "Open the resulting flow",
      at: "injections",
      run: () => ({ flowFrom: { output: FLOW, settings: { run: false } } }),
    },
  },
  examples: [
    {
      title: "Read a file whose columns are listed in rows",
      settings: {
        file: "read.transform.yaml",
        injections: [
          { step: "Read", setting: "file", value: "stock.csv" },
          { step: "Read", setting: "fields.name", field: "column" },
          { step: "Read", setting: "fields.type", field: "type" },
        ],
        outputStep: "Read",
        fields: [
          { name: "item", type: "text" },
          { name: "count", type: "integer" },
        ],
        ifNoRows: "skip",
      },
      files: {
        "read.transform.yaml": "samovar: 1\nname: read\nsteps:\n  - { name: Read, type: text-file-input }\n",
        "stock.csv": "item,count\ntea,3\njam,5\n",
      },
      input: {
        fields: { column: "text", type: "text" },
        rows: [
          ["item", "text"],
          ["count", "integer"],
        ],
      },
      output: {
        fields: { item: "text", count: "integer" },
        rows: [
          ["tea", 3],
          ["jam", 5],
        ],
      },
    },
  ],
});
