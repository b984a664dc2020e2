import { isDeepStrictEqual } from "node:util";
import type { Flow } from "../../../../shared/flow.ts";
import { reachable } from "../../../../shared/graph.ts";
import { mapSettings } from "../../../../shared/settings.ts";
import { planChild, subTransformationSettings } from "../../../runtime/nesting/plan-child.ts";
import type { FlowPlan, PlannedStep } from "../../../runtime/planning/plan.ts";
import type { PlanOptions } from "../../../runtime/planning/plan-step.ts";
import { withPlanContext } from "../../../runtime/planning/plan-step.ts";
import { linksOf } from "../../../runtime/planning/delete-order.ts";
import { tablesOf } from "../../../runtime/planning/planned-writes.ts";
import { loggingSettings } from "../../../sdk/logging-settings.ts";
import { describeSettings } from "../../../sdk/parse-settings.ts";
import { openingOf, positionOf } from "../../../sdk/plan-traits.ts";
import { settingsWith } from "../called-flows.ts";

// What extracting steps and putting them back both demand. The same steps are "flat" in one flow or "nested" in two.

/** Says why the results would not stay the same. */
export class Refusal extends Error {}

const BOUND_TO_FLOW: Record<string, string> = {
  "rows-from-parent": "takes the rows of the flow that runs its own",
  "rows-to-parent": "hands its rows to the flow that runs its own",
  "rows-from-result": "reads what the entry before its flow has left",
  "files-from-result": "reads what the entry before its flow has left",
  "rows-to-result": "hands its rows to the job that runs its flow",
  "set-variables": "sets variables for the job that runs its flow",
  "drop-folder": "keeps the record of its files with its flow",
  kettle: "runs in Kettle, from the file that its flow was imported from",
};

function whyBound({ step, plan }: PlannedStep): string | undefined {
  if (!plan) return undefined;
  if (Object.hasOwn(BOUND_TO_FLOW, step.type)) return BOUND_TO_FLOW[step.type];
  if (positionOf(plan)) return "reads only what is new, which a sub-transformation cannot do";
  if (openingOf(plan)) return "starts before all the other steps of its flow";
  const readsName = /get(Transformation|Pipeline)Name|_TransformationName_|getTransMeta|getTrans\(/;
  return readsName.test(JSON.stringify(step.settings)) ? "reads the name of its flow" : undefined;
}

/** A step can name another only within its own flow. */
export async function demandUnnamed(flow: Flow, names: Set<string>): Promise<void> {
  for (const step of flow.steps) {
    const isAcross = (other: string) => names.has(other) !== names.has(step.name);
    const awaited = step.waitFor?.find(isAcross);
    if (awaited) throw new Refusal(`"${step.name}" waits for "${awaited}", so both must be in the same flow`);
    const watched = (await settingsWith("step", step, flow.kind)).find(({ text }) => isAcross(text));
    if (watched) throw new Refusal(`"${step.name}" watches "${watched.text}", so both must be in the same flow`);
  }
  mapSettings(describeSettings(loggingSettings), flow.logging, (name, { control }) => {
    if (control === "step" && names.has(name as string))
      throw new Refusal(`the flow's log table counts the rows of "${name as string}"`);
  });
}

/** Refuses steps of a flat flow that would work differently on the other side of a sub-transformation's boundary. */
export async function demandSeparable(flow: Flow, { steps }: FlowPlan, names: Set<string>): Promise<void> {
  const all = [...steps.values()];
  const inside = all.filter(({ step }) => names.has(step.name));
  const outside = all.filter(({ step }) => !names.has(step.name));
  for (const planned of inside) {
    const reason = whyBound(planned);
    if (reason) throw new Refusal(`"${planned.step.name}" ${reason}`);
  }
  await demandUnnamed(flow, names);
  const links = all.flatMap(({ outgoing }) => outgoing);
  for (const source of outside.filter(({ plan }) => positionOf(plan))) {
    const after = reachable(links, source.step.name, "downstream");
    const target = inside.find(({ step, plan }) => plan?.effects && after.has(step.name));
    if (target)
      throw new Refusal(
        `"${source.step.name}" keeps its position with "${target.step.name}", so both must be in the same flow`,
      );
  }
  // Deletes come before inserts, and a table before those that refer to it, but only among the steps of one flow.
  for (const planned of inside) {
    for (const { connection } of tablesOf(planned)) {
      const other = outside.find((each) => tablesOf(each).some((write) => write.connection === connection));
      if (!other) continue;
      const pair = `"${planned.step.name}" and "${other.step.name}"`;
      throw new Refusal(`${pair} both write to "${connection}", in an order that is kept only within one flow`);
    }
  }
}

/** The runtime orders writers that stand side by side. Two separate branches through one step would no longer seem to. */
export function demandWritersApart(flat: FlowPlan, nested: FlowPlan): void {
  const [flatLinks, nestedLinks] = [flat, nested].map(({ steps }) => linksOf([...steps.values()]));
  const writers = [...nested.steps].filter(([, { plan }]) => plan?.tableRows).map(([name]) => name);
  for (const writer of writers) {
    const [inFlat, inNested] = [flatLinks, nestedLinks].map((links) => reachable(links, writer, "downstream"));
    const other = writers.find((name) => inNested.has(name) !== inFlat.has(name));
    if (other) throw new Refusal(`"${writer}" and "${other}" could write in another order`);
  }
}

/** Nothing can be promised of a flow whose fields are not all known. */
export function demandPlanned({ steps, problems }: FlowPlan, lead: string): void {
  const error = problems.find(({ severity }) => severity === "error");
  if (error) throw new Refusal(`${lead}${error.step === undefined ? "" : ` at "${error.step}"`}: ${error.message}`);
  const unknown = [...steps.values()].find(({ active, plan }) => active && !plan);
  if (unknown)
    throw new Refusal(
      `the fields of "${unknown.step.name}" are not known yet. The project must be trusted, and its sources must answer`,
    );
}

/** The flow that a Sub-transformation step runs, planned for the rows that the step gets. */
export async function childOf({ step, inputFields }: PlannedStep, options: PlanOptions) {
  const definition = { settings: subTransformationSettings };
  const { result, problems } = await withPlanContext(
    step,
    definition,
    inputFields,
    options,
    async (settings, context) => {
      const given = settings as Parameters<typeof planChild>[0];
      return { ...(await planChild(given, context, () => [])), given };
    },
  );
  if (!result) throw new Refusal(problems[0]?.message ?? `the fields of "${step.name}" are not known`);
  return result;
}

export type Child = Awaited<ReturnType<typeof childOf>>;

/** Each pair is one step in the flat flow and in the nested ones. It must run in both or neither, on the same fields. */
export function demandAlike(pairs: [PlannedStep, PlannedStep][]): void {
  for (const [one, other] of pairs) {
    const { name } = one.step;
    if (one.active !== other.active) throw new Refusal(`"${name}" would run in only one of the two forms of the flow`);
    if (!isDeepStrictEqual([one.inputFields, one.outputFields], [other.inputFields, other.outputFields]))
      throw new Refusal(`"${name}" would have other fields`);
  }
}
