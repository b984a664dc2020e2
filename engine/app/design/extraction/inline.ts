import { isDeepStrictEqual } from "node:util";
import type { Inlining } from "../../../../shared/api/extraction.ts";
import type { Field } from "../../../../shared/fields.ts";
import type { Flow, Hop, Settings, Step } from "../../../../shared/flow.ts";
import { MAIN, REJECTED } from "../../../../shared/flow.ts";
import { hopKey } from "../../../../shared/graph.ts";
import { settleGroups } from "../../../../shared/groups.ts";
import { unusedName } from "../../../../shared/names.ts";
import { mapSettings } from "../../../../shared/settings.ts";
import type { PlannedStep } from "../../../runtime/planning/plan.ts";
import { planFlow } from "../../../runtime/planning/plan.ts";
import type { PlanOptions } from "../../../runtime/planning/plan-step.ts";
import type { Environment } from "../../../sdk/environment/environment.ts";
import { describeSettings } from "../../../sdk/parse-settings.ts";
import type { Child } from "./boundary.ts";
import {
  childOf,
  demandAlike,
  demandPlanned,
  demandSeparable,
  demandUnnamed,
  demandWritersApart,
  Refusal,
} from "./boundary.ts";
import { joinedConnections, takenUp } from "./variables.ts";

/** Gives the environment and the way of asking for a flow that would be in the same file. */
export type OptionsFor = (flow: Flow) => Promise<PlanOptions>;

function demandPlainCall(flow: Flow, { step, active }: PlannedStep): void {
  if (step.type !== "sub-transformation") throw new Refusal(`"${step.name}" is no Sub-transformation step`);
  if (!active) throw new Refusal(`"${step.name}" does not run`);
  if (
    String(step.settings.file)
      .replace(/^\$\{(FLOW_FOLDER|PROJECT_FOLDER|Internal\.[\w.]+)\}/, "")
      .includes("${")
  )
    throw new Refusal(`a variable chooses the flow that "${step.name}" runs`);
  const failing = flow.hops.find(({ from, output }) => from === step.name && output === REJECTED);
  if (failing) throw new Refusal(`"${failing.to}" takes the rejected rows of "${step.name}"`);
}

function demandSameSurroundings({ flow, environment: inner }: Child, outer: Environment): void {
  if (!isDeepStrictEqual(inner.conventions, outer.conventions))
    throw new Refusal(`${flow.name} has other conventions, such as its time zone or conversion rules`);
  if (inner.folder !== outer.folder) throw new Refusal(`the relative paths of ${flow.name} start in another folder`);
}

/** What stands in for one of a child's ends: it gives the fields that arrive the names and order that they left with. */
function standIn(name: string, arriving: Field[], leaving: Field[], order = [...arriving.keys()]): Step {
  const fields = order.map((from, at) => ({
    field: arriving[from].name,
    ...(arriving[from].name !== leaving[at].name && { rename: leaving[at].name }),
  }));
  if (order.some((from, at) => from !== at)) return { name, type: "select-fields", settings: { fields } };
  const renames = fields.filter(({ rename }) => rename !== undefined);
  if (renames.length === 0) return { name, type: "dummy", settings: {} };
  return { name, type: "select-fields", settings: { fields: renames, others: "keep" } };
}

/** Takes a Dummy step out, unless that could change which rows go where, or their order. */
function dissolve(flow: Flow, { name, type, roundRobin }: Step): void {
  const into = flow.hops.filter(({ to }) => to === name);
  const onward = flow.hops.filter(({ from }) => from === name);
  const isDealt = into.some(({ from }) => flow.steps.find((step) => step.name === from)!.roundRobin);
  if (type !== "dummy" || roundRobin || isDealt || into.length === 0) return;
  if ([...into, ...onward].some(({ disabled }) => disabled)) return;
  if (onward.length === 0 && into.some(({ output }) => output === REJECTED)) return;
  const isJoined = (hop: Hop) =>
    flow.hops.some((other) => other !== hop && other.to === hop.to && (other.input ?? MAIN) === (hop.input ?? MAIN));
  if (into.length > 1 && onward.some(isJoined)) return;
  const bridged = ({ to, input }: Hop) =>
    into.map(({ from, output }) => ({ from, ...(output && { output }), to, ...(input && { input }) }));
  const hops = flow.hops.flatMap((hop) => (onward.includes(hop) ? bridged(hop) : into.includes(hop) ? [] : [hop]));
  if (new Set(hops.map(hopKey)).size < hops.length) return;
  flow.hops = hops;
  flow.steps = flow.steps.filter((step) => step.name !== name);
}

/** By port, the child's steps at its ends, each as the step that will stand in for it. */
function endsOf({ inputFields, step }: PlannedStep, child: Child, renamed: (name: string) => string) {
  const { given, plan, feeds, outputs } = child;
  const dealing = (name: string) => plan.steps.get(name)!.step.roundRobin && { roundRobin: true };
  const entrances = [...feeds].map(([name, { fields }]): [string, Step] => {
    const port = given.moreInputs.includes(name) ? name : MAIN;
    const leaving = plan.steps.get(name)!.outputFields[MAIN];
    const order = leaving.map((field) => fields.findIndex((each) => each.name === field.name));
    return [port, { ...standIn(renamed(name), inputFields[port], leaving, order), ...dealing(name) }];
  });
  const exits = outputs.map(({ port, step: name, fields }): [string, Step] => {
    const { outputFields, outgoing } = plan.steps.get(name)!;
    if (outgoing.length > 0) throw new Refusal(`rows go on from "${name}" within ${child.flow.name}`);
    return [
      port,
      { ...standIn(renamed(name), outputFields[MAIN] ?? [], fields), ...(step.roundRobin && { roundRobin: true }) },
    ];
  });
  return { entrances: new Map(entrances), exits: new Map(exits) };
}

function joinedHops(flow: Flow, caller: string, inner: Hop[], { entrances, exits }: ReturnType<typeof endsOf>): Hop[] {
  const endAt = (ends: Map<string, Step>, port: string, { from, to }: Hop) => {
    if (!ends.has(port))
      throw new Refusal(`the hop from "${from}" to "${to}" carries no rows now. Enable or delete it`);
    return ends.get(port)!.name;
  };
  const outer = flow.hops.map((hop): Hop => {
    const { input = MAIN, ...start } = hop;
    const { output = MAIN, ...end } = hop;
    if (hop.to === caller) return { ...start, to: endAt(entrances, input, hop) };
    return hop.from === caller ? { ...end, from: endAt(exits, output, hop) } : hop;
  });
  return outer.toSpliced(flow.hops.findLastIndex(({ to }) => to === caller) + 1, 0, ...inner);
}

/** Puts the steps of the flow that a Sub-transformation step runs in that step's place. They keep the places that they have there. */
export async function inlineStep(flow: Flow, name: string, optionsFor: OptionsFor): Promise<Inlining> {
  const options = await optionsFor(flow);
  const nested = await planFlow(flow, options);
  const caller = nested.steps.get(name)!;
  demandPlainCall(flow, caller);
  demandPlanned(nested, "the flow has a problem");
  await demandUnnamed(flow, new Set([name]));
  const child = await childOf(caller, options);
  demandSameSurroundings(child, options.environment);
  const { parameters, rewrite, demandSameValues } = await takenUp(flow, caller.step, child, options.environment);

  const kept = flow.steps.filter((step) => step.name !== name);
  const clashes = (each: string) => kept.some((step) => step.name === each);
  const taken = new Set([...kept, ...child.flow.steps].map((step) => step.name));
  const newNames = new Map(child.flow.steps.map((step) => [step.name, step.name]));
  for (const own of [...newNames.keys()].filter(clashes)) {
    newNames.set(own, unusedName(own, taken));
    taken.add(newNames.get(own)!);
  }
  const renamed = (each: string) => newNames.get(each) ?? each;
  const ends = endsOf(caller, child, renamed);
  const standIns = new Map([...ends.entrances.values(), ...ends.exits.values()].map((step) => [step.name, step]));

  function adopted(step: Step): Step {
    const { definition } = child.plan.steps.get(step.name)!;
    const settings = mapSettings(
      definition ? describeSettings(definition.settings) : {},
      rewrite(step.settings),
      (value, { control }) => (control === "step" && typeof value === "string" ? renamed(value) : value),
    ) as Settings;
    return { ...step, name: renamed(step.name), settings, ...(step.waitFor && { waitFor: step.waitFor.map(renamed) }) };
  }
  const added = child.flow.steps.map((step) => standIns.get(renamed(step.name)) ?? adopted(step));
  const innerHops = child.flow.hops.map((hop) => ({ ...hop, from: renamed(hop.from), to: renamed(hop.to) }));
  const flat: Flow = {
    ...flow,
    ...joinedConnections(flow, child, options.environment, rewrite),
    parameters,
    steps: structuredClone(kept).toSpliced(flow.steps.indexOf(caller.step), 0, ...added),
    hops: joinedHops(flow, name, innerHops, ends),
    groups: joinedGroups(flow, name, child.flow, renamed),
  };
  const awaited = added.flatMap(({ waitFor = [] }) => waitFor);
  for (const step of standIns.values()) if (!awaited.includes(step.name)) dissolve(flat, step);
  const steps = added.filter((step) => flat.steps.includes(step)).map((step) => step.name);
  const innerPlaces = Object.entries(child.flow.layout).map(([each, place]) => [renamed(each), place] as const);
  flat.layout = Object.fromEntries([
    ...Object.entries(flow.layout).filter(([each]) => each !== name),
    ...innerPlaces.filter(([each]) => steps.includes(each)),
  ]);
  settleGroups(flat);

  const flatOptions = await optionsFor(flat);
  demandSameValues(flatOptions.environment);
  const plan = await planFlow(flat, flatOptions);
  await demandSeparable(flat, plan, new Set(steps));
  demandPlanned(plan, "the flow would have a problem");
  demandWritersApart(plan, nested);
  demandAlike([
    ...kept.map((step): [PlannedStep, PlannedStep] => [plan.steps.get(step.name)!, nested.steps.get(step.name)!]),
    ...[...child.plan.steps]
      .filter(([each]) => !standIns.has(renamed(each)))
      .map(([each, planned]): [PlannedStep, PlannedStep] => [plan.steps.get(renamed(each))!, planned]),
  ]);
  return { flow: flat, steps, notes: child.flow.notes };
}

/** The child's groups come along. Its other steps join the group that the Sub-transformation step was in. */
function joinedGroups(flow: Flow, caller: string, child: Flow, renamed: (name: string) => string) {
  const grouped = (child.groups ?? []).flatMap(({ steps }) => steps);
  const loose = child.steps.filter(({ name }) => !grouped.includes(name)).map(({ name }) => renamed(name));
  const groups = (flow.groups ?? []).map((group) => ({
    ...group,
    steps: group.steps.flatMap((name) => (name === caller ? loose : name)),
  }));
  for (const group of child.groups ?? [])
    groups.push({
      ...group,
      name: unusedName(
        group.name,
        groups.map(({ name }) => name),
      ),
      steps: group.steps.map(renamed),
    });
  return groups;
}
