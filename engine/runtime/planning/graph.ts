import type { Port, Problem } from "../../../shared/analysis.ts";
import type { Flow, Hop, Step } from "../../../shared/flow.ts";
import { MAIN, REJECTED } from "../../../shared/flow.ts";
import { defaultPort, dependencies, inFlowOrder, reachable } from "../../../shared/graph.ts";
import { parseSettings } from "../../sdk/parse-settings.ts";
import { stepRegistry } from "../../sdk/registry.ts";
import type { StepDefinition } from "../../sdk/step.ts";

/** A hop that runs, with both its ports named. */
export type Link = Required<Omit<Hop, "disabled">>;

export interface GraphStep {
  step: Step;
  /** Missing for a type that is not installed. */
  definition?: StepDefinition;
  /** Its settings with their defaults and with no variable replaced, if they are valid so. */
  asWritten?: unknown;
  caption: string;
  inputs: Port[];
  outputs: Port[];
  active: boolean;
  incoming: Link[];
  outgoing: Link[];
}

export interface Graph {
  /** Every step, each after those that it depends on. */
  steps: Map<string, GraphStep>;
  problems: Problem[];
}

/** Gives the hops that leave from or arrive at a step. */
function hopsByStep(hops: Hop[]): (name: string) => Hop[] {
  const byStep = new Map<string, Hop[]>();
  for (const hop of hops)
    for (const name of [hop.from, hop.to]) if (!byStep.get(name)?.push(hop)) byStep.set(name, [hop]);
  return (name) => byStep.get(name) ?? [];
}

async function describe(step: Step, hops: Hop[], expand: (text: string) => string): Promise<GraphStep> {
  const definition = await stepRegistry.get(step.type)?.load();
  const written = definition && parseSettings(definition.settings, step.settings);
  const parsed = definition && written?.errors ? parseSettings(definition.settings, step.settings, expand) : written;
  const settings = parsed?.errors ? undefined : parsed?.settings;

  // Without valid settings, the ports that depend on them are taken from the hops, so that the canvas keeps its shape.
  const ports = (declared: StepDefinition["inputs"], used: (string | undefined)[]): Port[] => {
    if (definition && typeof declared !== "function") return declared ?? [{ name: MAIN }];
    if (settings && typeof declared === "function") return declared(settings);
    const names = new Set(used.map((name) => name ?? MAIN).filter((name) => name !== REJECTED));
    return names.size > 0 ? [...names].map((name) => ({ name })) : [{ name: MAIN, optional: true }];
  };
  const usedInputs = hops.filter((hop) => hop.to === step.name).map((hop) => hop.input);
  const usedOutputs = hops.filter((hop) => hop.from === step.name).map((hop) => hop.output);
  return {
    step,
    definition,
    asWritten: written?.errors ? undefined : written?.settings,
    caption: settings && definition ? definition.caption(settings) : "",
    inputs: ports(definition?.inputs, usedInputs),
    outputs: ports(definition?.outputs, usedOutputs),
    active: false,
    incoming: [],
    outgoing: [],
  };
}

/**
 * A step runs unless it is disabled, no running step feeds its main input, or it has hops and none of them can carry
 * rows.
 */
function markActive(steps: Map<string, GraphStep>, hops: Hop[], fed: ReadonlySet<string>): void {
  const usable = (hop: Hop) => !hop.disabled && !steps.get(hop.to)!.step.disabled;
  const hopsOf = hopsByStep(hops);
  for (const [name, current] of steps) {
    const own = hopsOf(name);
    const main = current.inputs.find((port) => port.name === defaultPort(current.inputs));
    const arriving = own.filter((hop) => hop.to === name && usable(hop) && (hop.input ?? main?.name) === main?.name);
    const standsAlone = (!main || main.optional) && (own.length === 0 || own.some(usable));
    const supplied = arriving.length > 0 ? arriving.some((hop) => steps.get(hop.from)!.active) : standsAlone;
    current.active = fed.has(name) || (!current.step.disabled && Boolean(supplied));
  }
}

function connect({ steps, problems }: Graph, hop: Hop): void {
  const from = steps.get(hop.from)!;
  const to = steps.get(hop.to)!;
  if (hop.disabled || !from.active || !to.active) return;
  const link = {
    from: hop.from,
    to: hop.to,
    output: hop.output ?? defaultPort(from.outputs),
    input: hop.input ?? defaultPort(to.inputs),
  };
  const has = (ports: Port[], name: string) => ports.some((port) => port.name === name);
  const refuse = (step: string, message: string) => void problems.push({ severity: "error", step, message });
  if (link.output !== REJECTED && !has(from.outputs, link.output)) {
    return refuse(
      hop.from,
      `The hop to "${hop.to}" leaves from an output "${link.output}", which this step does not have`,
    );
  }
  if (!has(to.inputs, link.input)) {
    const lack = to.inputs.length > 0 ? `has no input "${link.input}"` : "takes no rows";
    return refuse(hop.to, `A hop arrives from "${hop.from}", but this step ${lack}`);
  }
  from.outgoing.push(link);
  to.incoming.push(link);
}

/** Finds each step's ports, which steps run, and their order. Steps in `fed` are given their rows, and always run. */
export async function resolveGraph(
  flow: Flow,
  expand: (text: string) => string,
  fed: ReadonlySet<string> = new Set(),
): Promise<Graph> {
  const hopsOf = hopsByStep(flow.hops);
  const described = await Promise.all(flow.steps.map((step) => describe(step, hopsOf(step.name), expand)));
  const byName = new Map(described.map((each) => [each.step.name, each]));
  const hops = flow.hops.filter((hop) => byName.has(hop.from) && byName.has(hop.to) && !fed.has(hop.to));
  const links = dependencies({ steps: flow.steps, hops });
  const order = new Set(inFlowOrder([...byName.keys()], links));
  const graph: Graph = {
    steps: new Map([...order, ...byName.keys()].map((name) => [name, byName.get(name)!])),
    problems: [],
  };

  for (const [step, { step: given }] of byName) {
    if (!order.has(step) && reachable(links, step, "downstream").has(step)) {
      graph.problems.push({
        severity: "error",
        step,
        message: "This step is in a loop: it would wait for its own rows",
      });
    }
    for (const missing of given.waitFor?.filter((name) => !byName.has(name)) ?? []) {
      graph.problems.push({ severity: "error", step, message: `It waits for "${missing}", but there is no such step` });
    }
  }
  markActive(graph.steps, hops, fed);
  for (const hop of hops) connect(graph, hop);
  return graph;
}
