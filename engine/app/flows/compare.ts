import { isDeepStrictEqual } from "node:util";
import { stringify } from "yaml";
import type { ChangedSetting, Comparison } from "../../../shared/api/repositories.ts";
import type { Flow, FlowKind, Hop, Step } from "../../../shared/flow.ts";
import { flowSuffix } from "../../../shared/flow.ts";
import { hopKey } from "../../../shared/graph.ts";
import { registries, tidyFlow } from "../../sdk/catalog.ts";
import { describeSettings } from "../../sdk/parse-settings.ts";
import { formatFlow, parseFlow } from "../../storage/repositories/flow-file.ts";
import { orderedBranches } from "../../../shared/job.ts";

const oneLine = (value: unknown) =>
  typeof value === "string" ? value : stringify(value, { collectionStyle: "flow", lineWidth: 0 }).trim();

/** One line for each item of a list or map, so that the line that differs can be found. */
function linesOf(value: unknown): string {
  if (value === undefined) return "";
  if (value === "") return '""';
  if (Array.isArray(value)) return value.map(oneLine).join("\n");
  if (typeof value !== "object" || value === null) return oneLine(value);
  return Object.entries(value)
    .map(([key, item]) => `${key}: ${oneLine(item)}`)
    .join("\n");
}

const inWords = (key: string) =>
  key[0].toUpperCase() + key.slice(1).replace(/[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`);

type Values = Record<string, unknown>;

const changedSettings = (before: Values, after: Values, titleOf?: (key: string) => string | undefined) =>
  [...new Set([...Object.keys(after), ...Object.keys(before)])]
    .filter((key) => !isDeepStrictEqual(before[key], after[key]))
    .map((key): ChangedSetting => ({
      label: titleOf?.(key) ?? inWords(key),
      before: linesOf(before[key]),
      after: linesOf(after[key]),
    }));

function valuesOf(step?: Step): Values {
  const { settings, ...common } = step ?? {};
  return { ...common, ...settings };
}

/** A job follows the hops out of an entry in their order, and a step reads the hops into one of its inputs in theirs. */
function compareOrder(name: string, before: Flow, after: Flow): ChangedSetting[] {
  const isJob = after.kind === "job";
  const [earlier, later] = [before, after].map((flow) =>
    isJob
      ? orderedBranches(flow, name)
      : flow.hops
          .filter(({ to, disabled }) => to === name && !disabled)
          .sort((one, other) => (one.input ?? "").localeCompare(other.input ?? "")),
  );
  const shared = (hops: Hop[], others: Hop[]) => hops.map(hopKey).filter((key) => others.map(hopKey).includes(key));
  if (isDeepStrictEqual(shared(earlier, later), shared(later, earlier))) return [];
  const lines = (hops: Hop[]) => hops.map(({ from, to }) => (isJob ? to : from)).join("\n");
  return [{ label: isJob ? "Order of branches" : "Order of inputs", before: lines(earlier), after: lines(later) }];
}

async function compareStep(
  kind: FlowKind,
  before: Step | undefined,
  after: Step | undefined,
  order: ChangedSetting[] = [],
) {
  const { name, type } = (after ?? before)!;
  const definition = await registries[kind].get(type)?.load();
  const titles = definition && describeSettings(definition.settings).properties;
  const settings = [...changedSettings(valuesOf(before), valuesOf(after), (key) => titles?.[key]?.title), ...order];
  const difference = before ? (after ? "changed" : "removed") : "added";
  return settings.length > 0 ? [{ name, difference, settings } as const] : [];
}

/** The later name of each earlier step that is still there. One that went was renamed if a new one is its only twin. */
export function laterNames(before: Flow, after: Flow): Map<string, string> {
  const [earlier, later] = [before, after].map(({ steps }) => new Set(steps.map(({ name }) => name)));
  const gone = before.steps.filter(({ name }) => !later.has(name));
  const come = after.steps.filter(({ name }) => !earlier.has(name));
  const twins = (step: Step, others: Step[]) =>
    others.filter((other) => other.type === step.type && isDeepStrictEqual(other.settings, step.settings));
  const names = new Map([...earlier].filter((name) => later.has(name)).map((name) => [name, name]));
  for (const step of gone) {
    const found = twins(step, come);
    if (found.length === 1 && twins(step, gone).length === 1) names.set(step.name, found[0].name);
  }
  return names;
}

function compareHops(before: Hop[], after: Hop[]): Comparison["hops"] {
  const [earlier, later] = [before, after].map((hops) => new Map(hops.map((hop) => [hopKey(hop), hop])));
  return [...new Map([...earlier, ...later])].flatMap(([key, hop]): Comparison["hops"] => {
    if (!later.has(key)) return [{ hop, difference: "removed" }];
    if (!earlier.has(key)) return [{ hop, difference: "added" }];
    return earlier.get(key)!.disabled === hop.disabled ? [] : [{ hop, difference: "changed" }];
  });
}

/** As it would be after a save, where a default is the same as nothing. */
const asSaved = async (flow: Flow): Promise<Flow> => ({
  ...parseFlow(formatFlow(await tidyFlow(flow)), flow.name + flowSuffix[flow.kind]).flow,
  kind: flow.kind,
});

export async function compareFlows(...versions: [before: Flow, after: Flow]): Promise<Comparison> {
  const [before, after] = await Promise.all(versions.map(asSaved));
  const names = laterNames(before, after);
  const earlier = new Map(before.steps.map((step) => [names.get(step.name), step]));
  const removed = before.steps.filter(({ name }) => !names.has(name));
  const laterName = (name: string) => names.get(name) ?? name;
  const renamed = {
    ...before,
    steps: before.steps.map((step) => ({ ...step, name: laterName(step.name) })),
    hops: before.hops.map((hop) => ({ ...hop, from: laterName(hop.from), to: laterName(hop.to) })),
  };
  const steps = await Promise.all([
    ...after.steps.map((step) =>
      compareStep(after.kind, earlier.get(step.name), step, compareOrder(step.name, renamed, after)),
    ),
    ...removed.map((step) => compareStep(before.kind, step, undefined)),
  ]);
  const hops = compareHops(renamed.hops, after.hops);
  const own = ({ steps: _steps, hops: _hops, layout: _layout, notes, groups, ...rest }: Flow) => ({
    ...rest,
    groups: groups?.map(({ collapsed: _collapsed, ...group }) => group),
    notes: notes.map(({ text }) => text),
  });
  const drawing = {
    ...after,
    steps: [...after.steps, ...removed],
    hops: [...after.hops, ...hops.filter(({ difference }) => difference === "removed").map(({ hop }) => hop)],
    notes: [],
    layout: { ...before.layout, ...after.layout },
  };
  return { drawing, steps: steps.flat(), hops, settings: changedSettings(own(before), own(after)) };
}
