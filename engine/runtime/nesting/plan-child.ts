import type { z } from "zod";
import type { Field } from "../../../shared/fields.ts";
import { findField } from "../../../shared/fields.ts";
import type { Flow, Step } from "../../../shared/flow.ts";
import { MAIN } from "../../../shared/flow.ts";
import type { Batch } from "../../data/batch.ts";
import { messageOf, SettingError } from "../../base/errors.ts";
import { openChild } from "../planning/child-flow.ts";
import type { Environment } from "../../sdk/environment/environment.ts";
import { createEnvironment } from "../../sdk/environment/environment.ts";
import type { Feed } from "../planning/plan.ts";
import { planFlow } from "../planning/plan.ts";
import { Unanswered } from "../planning/plan-step.ts";
import { setting } from "../../sdk/settings.ts";
import type { PlanContext } from "../../sdk/step.ts";
import { passParametersSetting } from "./child-settings.ts";
import { throwProblems } from "./inner-transformation.ts";

const advanced = true;
const only = { advanced, placeholder: "The only one" };

export const subTransformationSettings = setting.object({
  file: setting.flow("Transformation"),
  renameIn: setting
    .list(
      "Rename on the way in",
      setting.object({
        field: setting.field(),
        to: setting.text("Its name inside", { description: "What the sub-transformation calls the field." }).min(1),
        back: setting.flag("Rename back", { description: "It has its first name again on the way out." }).default(true),
        input: setting.text("Of the input", { advanced, placeholder: "The main one" }).optional(),
      }),
      { description: "For incoming fields that the sub-transformation knows by other names." },
    )
    .default([]),
  renameOut: setting
    .list(
      "Rename on the way out",
      setting.object({
        field: setting.text("Its name inside", { description: "What the sub-transformation calls the field." }).min(1),
        to: setting.newField("New name"),
        output: setting.text("Of the output", { advanced, placeholder: "The main one" }).optional(),
        optional: setting
          .flag("May be missing", {
            advanced,
            description: "Otherwise it is an error if the sub-transformation gives no such field.",
          })
          .default(false),
      }),
      { description: "For fields of the sub-transformation that are to have other names here." },
    )
    .default([]),
  parameters: setting
    .list(
      "Parameters",
      setting.object({
        name: setting.parameter("Name", { description: "As the sub-transformation declares it." }),
        value: setting.text("Value", { description: "A fixed text, which may use this flow's variables." }).default(""),
      }),
      { description: "Values for the parameters of the sub-transformation." },
    )
    .default([]),
  passParameters: passParametersSetting,
  inputStep: setting.text("Its step that takes the main input", only).optional(),
  outputStep: setting.text("Its step that gives the main output", only).optional(),
  moreInputs: setting
    .list("More inputs", setting.text("Step").min(1), {
      advanced,
      description: "Its other Rows from parent steps. Each gets an input of its name.",
    })
    .default([]),
  moreOutputs: setting
    .list("More outputs", setting.text("Step").min(1), {
      advanced,
      description: "Its other Rows to parent steps. Each gets an output of its name.",
    })
    .default([]),
});

type Settings = z.output<typeof subTransformationSettings>;

const runsWithin = (environment: Environment | undefined, file: string): boolean =>
  environment !== undefined && (environment.data.file === file || runsWithin(environment.parent, file));

/** By port, the child's step at the other end of it. */
export function endsOf(
  flow: Flow,
  side: "input" | "output",
  main: string | undefined,
  more: string[],
): Map<string, Step> {
  const [type, label, key] =
    side === "input"
      ? ["rows-from-parent", "Rows from parent", "moreInputs"]
      : ["rows-to-parent", "Rows to parent", "moreOutputs"];
  const steps = flow.steps.filter((step) => step.type === type && !step.disabled);
  const named = (name: string, path: string) => {
    const step = steps.find((each) => each.name === name);
    if (step) return step;
    throw new SettingError(path, `${flow.name} has no ${label} step called "${name}"`);
  };
  const ends = new Map(more.map((name) => [name, named(name, key)]));
  const others = main ? [named(main, `${side}Step`)] : steps.filter(({ name }) => !ends.has(name));
  if (others.length > 1) {
    const names = others.map(({ name }) => `"${name}"`).join(", ");
    throw new SettingError(`${side}Step`, `${flow.name} has several ${label} steps (${names}). Name the main one`);
  }
  return others.length > 0 ? ends.set(MAIN, others[0]) : ends;
}

/** Plans the child against the fields that arrive. `rowsOf` is asked for each input's rows when the child runs. */
export async function planChild(
  given: Settings,
  context: PlanContext,
  rowsOf: (port: string) => Iterable<Batch> | AsyncIterable<Batch>,
) {
  const parameters = Object.fromEntries(given.parameters.map(({ name, value }) => [name, value]));
  const { loaded, inputs } = await openChild(context.environment, given.file, { ...given, parameters }).catch(
    (error: unknown) => Promise.reject(new SettingError("file", messageOf(error))),
  );
  const { flow } = loaded;
  if (flow.kind === "job") throw new SettingError("file", `${flow.name} is a job. Run it with Run flow`);
  if (runsWithin(context.environment, loaded.file)) throw new SettingError("file", `${flow.name} would contain itself`);
  const entrances = endsOf(flow, "input", given.inputStep, given.moreInputs);
  const exits = endsOf(flow, "output", given.outputStep, given.moreOutputs);
  if (context.inputs[MAIN] && !entrances.has(MAIN))
    throw new SettingError("file", `${flow.name} has no Rows from parent step to take these rows`);

  const feeds = new Map<string, Feed>();
  for (const [port, step] of entrances) {
    if (!context.inputs[port]) continue;
    const fields = [...context.inputs[port]];
    given.renameIn.forEach(({ field, to, input = MAIN }, at) => {
      if (input !== port) return;
      const index = context.field(field, ["renameIn", at, "field"], port);
      fields[index] = { ...fields[index], name: to };
    });
    const twice = fields.find(({ name }, at) => findField(fields, name) !== at);
    if (twice) throw new SettingError("renameIn", `Two fields would be called "${twice.name}" inside`);
    const batches = async function* () {
      yield* rowsOf(port);
    };
    feeds.set(step.name, { fields, batches: { [Symbol.asyncIterator]: batches }, through: true });
  }

  const environment = createEnvironment(loaded, inputs, context.environment);
  // It is a part of its parent's run, so both have the same `now()` and the same stamp in their files' names.
  environment.data.startedAt = context.environment.data.startedAt;
  const { preview, batchRows } = context;
  const plan = await planFlow(flow, { environment, feeds, preview, batchRows, ask: (_, look) => context.ask(look) });
  throwProblems(flow, plan, (message) => context.warn(message, "file"));
  if ([...plan.steps.values()].some((step) => step.active && !step.plan)) throw new Unanswered();

  const fieldsOf = (port: string, { name }: Step): Field[] => {
    const inside = plan.steps.get(name)!.outputFields[MAIN] ?? [];
    const names = inside.map((field) => field.name);
    for (const { field, to } of given.renameIn.filter(({ back }) => back)) names[findField(inside, to)] = field;
    given.renameOut.forEach(({ field, to, output = MAIN, optional }, at) => {
      if (output !== port) return;
      const index = [findField(inside, field), names.indexOf(field)].find((found) => found >= 0);
      if (index === undefined) {
        if (optional) return;
        const message = `${flow.name} gives no field "${field}" (it gives: ${names.join(", ")})`;
        throw new SettingError(["renameOut", at, "field"], message);
      }
      names[index] = to;
    });
    return inside.map((field, at) => ({ ...field, name: names[at] }));
  };
  const outputs = [...exits].map(([port, step]) => ({ port, step: step.name, fields: fieldsOf(port, step) }));
  return { flow, environment, plan, feeds, outputs };
}
