import type { Flow, Hop, Step } from "../../../shared/flow.ts";
import { isNotImported, REJECTED } from "../../../shared/flow.ts";
import { reachable } from "../../../shared/graph.ts";
import { addStepsBefore } from "./added-steps.ts";
import { chainDifferences } from "./chain-differences.ts";
import { decimalAggregates } from "./decimal-aggregates.ts";
import type { Importing } from "./import-step.ts";
import { importStep } from "./import-step.ts";
import { asOneTransaction, isParked } from "./running.ts";
import { positionOf } from "./layout.ts";
import type { MappedStep } from "../mapping/mapping.ts";
import type { XmlNode } from "../mapping/xml.ts";
import { ownValue } from "../../../shared/names.ts";
import { feedIdleOutputs } from "./idle-outputs.ts";
import { readLazily } from "./lazy-fields.ts";
import { giveNotANumber } from "./not-a-number.ts";
import { roundedOperands } from "./rounded-operands.ts";
import { scriptDifferences } from "./script-differences.ts";
import { shownZeros } from "./shown-zeros.ts";
import { typesBefore } from "./stated-types.ts";
import { writtenDifferences } from "./written-differences.ts";

function errorHandling(node: XmlNode): Pick<Step, "errorFields" | "errorLimit"> {
  const [rows, percent, afterRows] = ["max_errors", "max_pct_errors", "min_pct_rows"].map(
    (tag) =>
      Math.round(Math.min(Math.max(0, node.number(tag) ?? 0), tag === "max_pct_errors" ? 100 : 2 ** 52)) || undefined,
  );
  const named = (tag: string) => node.text(tag) ?? "";
  return {
    errorFields: {
      count: named("nr_valuename"),
      description: named("descriptions_valuename"),
      field: named("fields_valuename"),
      code: named("codes_valuename"),
    },
    ...((rows || percent) && { errorLimit: { rows, percent, afterRows: percent && afterRows } }),
  };
}

function noteErrorHop(handler: XmlNode, node: XmlNode, step: string, hops: Hop[], { report }: Importing): void {
  const type = node.text("type") ?? "";
  const differs = (reason: string) => report.differences.push({ step, type, reason });
  if (type !== "Validator" && handler.text("descriptions_valuename", "codes_valuename"))
    differs("Its rejected rows carry Samovar's descriptions and codes");
  if (!hops.some(({ to }) => to === step)) differs("Its rejected rows keep all their values, as text");
}

function withPorts(hop: Hop, from: MappedStep, to: MappedStep, named: (text: string) => string | undefined): Hop[] {
  const input = Object.entries(to.inputs ?? {}).find(([step]) => named(step) === hop.from)?.[1];
  const outputs = hop.output ?? ownValue(from.outputs, hop.to);
  if (outputs === null) return [{ ...hop, input, disabled: true }];
  return [outputs].flat().map((output) => ({ ...hop, output, input }));
}

/** Puts the hops into one step in the order that its mapping asks for, leaving the other hops where they are. */
function reorder(hops: Hop[], to: string, order: string[]): void {
  const rank = ({ from }: Hop) => (order.includes(from) ? order.indexOf(from) : order.length);
  const sorted = hops.filter((hop) => hop.to === to).toSorted((one, other) => rank(one) - rank(other));
  hops.forEach((hop, index) => hop.to === to && (hops[index] = sorted.shift()!));
}

/** Hops cannot tell two steps of one name apart. As in Kettle, the later one counts. */
function stepsByName(root: XmlNode, { report }: Importing): Map<string, XmlNode> {
  const nodes = new Map<string, XmlNode>();
  root.all("step", "transform", "steps/step", "transforms/transform").forEach((node, index) => {
    const name = node.text("name") ?? `Step ${index + 1}`;
    const type = nodes.get(name)?.text("type");
    if (type) report.differences.push({ step: name, type, reason: "A later step of the same name replaces it" });
    nodes.set(name, node);
  });
  return nodes;
}

export async function importTransformation(
  root: XmlNode,
  importing: Importing,
): Promise<Pick<Flow, "steps" | "hops" | "layout">> {
  const nodes = stepsByName(root, importing);
  const spellings = new Map([...nodes.keys()].map((name) => [name.toLowerCase(), name]));
  const named = (text = "") => (nodes.has(text) ? text : spellings.get(text.toLowerCase()));
  const handlers = new Map(
    root
      .all("step_error_handling/error", "transform_error_handling/error")
      .filter((node) => node.flag("is_enabled"))
      .map((node) => [named(node.text("source_step", "source_transform")), node]),
  );
  const links = new Map<string, Hop>();
  for (const node of root.all("order/hop")) {
    const [from, to] = [named(node.text("from")), named(node.text("to"))];
    const key = JSON.stringify([from, to]);
    if (from === undefined || to === undefined || (links.has(key) && !links.get(key)!.disabled)) continue;
    const output = named(handlers.get(from)?.text("target_step", "target_transform")) === to ? REJECTED : undefined;
    links.set(key, { from, to, output, disabled: !node.flag("enabled", true) || undefined });
  }
  const drawn = [...links.values()];
  const enabled = drawn.filter((hop) => !hop.disabled);

  const mapped = new Map<string, Awaited<ReturnType<typeof importStep>>>();
  for (const [name, node] of nodes) {
    const neighbours = {
      heading: root.child("info"),
      previous: enabled.filter((hop) => hop.to === name).map((hop) => hop.from),
      next: enabled.filter((hop) => hop.from === name && hop.output !== REJECTED).map((hop) => hop.to),
      routesErrors: enabled.some((hop) => hop.from === name && hop.output === REJECTED),
      upstream: () => [...reachable(enabled, name, "upstream")],
    };
    mapped.set(name, await importStep(node, name, neighbours, importing));
  }
  // Kettle lets a hop lead to a step that reads no rows from it. People draw one to say what comes first.
  const waits = enabled.filter((hop) => hop.output !== REJECTED && mapped.get(hop.to)!.unread?.includes(hop.from));
  for (const { from, to } of waits) {
    const reason = `It reads no rows from "${from}", so it waits for that step to finish, in place of a hop`;
    importing.report.differences.push({ step: to, type: nodes.get(to)!.text("type") ?? "", reason });
  }
  const hops = drawn
    .filter((hop) => !waits.includes(hop))
    .flatMap((hop) => withPorts(hop, mapped.get(hop.from)!, mapped.get(hop.to)!, named));

  const steps = [...nodes].map(([name, node]): Step => {
    const { type, settings, common, order, copies } = mapped.get(name)!;
    if (order) reorder(hops, name, order);
    const ports = hops.filter((hop) => hop.from === name && !hop.disabled).map((hop) => hop.output);
    const handler = handlers.get(name);
    const waitFor = waits.filter(({ to }) => to === name).map(({ from }) => from);
    if (handler && ports.includes(REJECTED) && !isNotImported(type))
      noteErrorHop(handler, node, name, enabled, importing);
    return {
      name,
      type,
      settings,
      description: node.text("description"),
      disabled: isParked(node, name, type, drawn) || undefined,
      copies,
      ...(waitFor.length > 0 && { waitFor }),
      roundRobin: (node.flag("distribute", true) && new Set(ports).size < ports.length) || undefined,
      ...(handler && errorHandling(handler)),
      ...common,
    };
  });
  const flow = { steps, hops, layout: Object.fromEntries([...nodes].map(([name, node]) => [name, positionOf(node)])) };
  for (const [name, { before = [] }] of mapped) addStepsBefore(flow, name, before);
  feedIdleOutputs(flow);
  const chain = { nodes, hops: enabled };
  const concatenations = [...nodes.keys()].filter((name) => nodes.get(name)!.text("type") === "ConcatFields");
  for (const step of steps.filter(({ name }) => nodes.has(name))) {
    const node = nodes.get(step.name)!;
    const type = node.text("type") ?? "";
    const differs = (reason: string) => importing.report.differences.push({ step: step.name, type, reason });
    const isLazy = step.type === "text-file-input" && node.flag("lazy_conversion");
    const respelt = isLazy ? readLazily({ ...flow, concatenations }, step).join(", ") : "";
    if (respelt)
      differs(`A text file gets ${respelt} by the mask, where lazy conversion copies the text that was read`);
    if (step.type === "javascript" && root.name === "transformation")
      scriptDifferences(step, typesBefore(flow, step)).forEach(differs);
    if (/^(Calculator|FilterRows)$/.test(type) && !isNotImported(step.type))
      roundedOperands(node, typesBefore(flow, step)).forEach(differs);
    if (step.type !== "placeholder") chainDifferences(step.name, step.type === "kettle", chain).forEach(differs);
    if (step.type !== "placeholder")
      shownZeros(step.name, chain, (name) => typesBefore(flow, { name })).forEach(differs);
    if (step.type === "text-file-output") writtenDifferences(step.name, chain).forEach(differs);
    if (step.type === "group-by") decimalAggregates(step.name, chain, typesBefore(flow, step)).forEach(differs);
    if (/^(Calculator|(Memory)?GroupBy)$/.test(type)) giveNotANumber(flow, step).forEach(differs);
  }
  if (root.flag("info/unique_connections")) asOneTransaction(steps, importing);
  return flow;
}
