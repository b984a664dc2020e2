import type { Flow, Hop, Step } from "../../../../shared/flow.ts";
import { MAIN, REJECTED } from "../../../../shared/flow.ts";
import { defaultPort, dependencies, reachable } from "../../../../shared/graph.ts";
import type { Graph } from "../../../runtime/planning/graph.ts";
import type { Feed } from "../../../runtime/planning/plan.ts";
import { Sources } from "../../../runtime/transformations/sources.ts";
import type { StepSample } from "../sample-step.ts";
import { SampleTable } from "../sample-table.ts";
import type { Kept } from "./store.ts";
import { readKept } from "./store.ts";
import { describeFailures } from "../../../runtime/planning/rejections.ts";

/** The first rows of each output, in place of the step's preview. */
export function sampleOfKept(kept: Kept, rows: number, sources: Sources): StepSample {
  const sample: StepSample = {
    tables: new Map(),
    notRun: kept.notRun.includes(kept.step),
    messages: [],
    gathers: false,
  };
  for (const port of kept.ports) {
    const parts = [];
    let room = rows;
    for (const { batch, failures } of readKept(kept, port.name, sources)) {
      parts.push({ batch: batch.slice(0, room), failures: failures.slice(0, room) });
      room -= batch.length;
      if (room <= 0) break;
    }
    const batches = parts.map(({ batch }) => batch);
    const failures = parts.flatMap((part) => part.failures);
    sample.tables.set(port.name, new SampleTable(port.fields, batches, failures, failures[0] && kept.step));
    if (failures[0]) sample.firstFailure = describeFailures(failures[0]);
    if (port.rows > rows) sample.cutTo = rows;
  }
  return sample;
}

/** The step that gives the rows of one output of a kept step. No step of the user's has such a name. */
export const feedName = (step: string, port: string) => `${step}\u200b${port}`;

export const isStandIn = (name: string) => name.includes("\u200b");

/**
 * The part of a flow that it takes to give the rows of the `wanted` steps, where each kept step is a source of its rows.
 * A hop to a step that is left out ends in one that does nothing, so that rows are dealt and rejected as before.
 */
export function fromKept(flow: Flow, graph: Graph, all: Map<string, Kept>, wanted: string[]) {
  const links = dependencies(flow).filter(({ to }) => !all.has(to));
  const needed = new Set(wanted.flatMap((name) => [name, ...reachable(links, name, "upstream")]));
  const used = [...all.values()].filter(({ step }) => needed.has(step));
  const sources = new Sources(used.flatMap((kept) => kept.sources));
  const feeds = new Map<string, Feed>();
  if (used.length === 0) return { flow, feeds, sources: sources.list, used };

  const runs = (name: string) => needed.has(name) && !all.has(name);
  const steps = flow.steps
    .filter(({ name }) => runs(name))
    .map((step): Step => ({ ...step, waitFor: step.waitFor?.filter(runs) }));
  for (const kept of used) {
    const { roundRobin } = graph.steps.get(kept.step)!.step;
    for (const { name: port, fields } of kept.ports) {
      const name = feedName(kept.step, port);
      const batches = function* () {
        for (const { batch } of readKept(kept, port, sources)) yield batch;
      };
      steps.push({ name, type: "dummy", settings: {}, roundRobin });
      feeds.set(name, { fields, batches: { [Symbol.iterator]: batches }, rejected: port === REJECTED });
    }
  }
  const hops = flow.hops.flatMap((hop): Hop[] => {
    if (hop.disabled || !needed.has(hop.from) || !graph.steps.get(hop.to)!.active) return [];
    const port = hop.output ?? defaultPort(graph.steps.get(hop.from)!.outputs);
    const start = all.has(hop.from)
      ? { from: feedName(hop.from, port), output: MAIN }
      : { from: hop.from, output: hop.output };
    if (runs(hop.to)) return [{ ...hop, ...start }];
    const to = feedName(hop.to, String(steps.length));
    steps.push({ name: to, type: "dummy", settings: {} });
    return [{ ...start, to }];
  });
  return { flow: { ...flow, steps, hops, groups: undefined }, feeds, sources: sources.list, used };
}
