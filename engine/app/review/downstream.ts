import type { Draft } from "../../../shared/api/design.ts";
import type { Flow, Step } from "../../../shared/flow.ts";
import { dependencies, reachable } from "../../../shared/graph.ts";
import { variablesIn } from "../../../shared/variables.ts";
import { tidyFlow } from "../../sdk/catalog.ts";
import { connectionsOf } from "../../sdk/references.ts";
import { environmentOf } from "../design/analyse.ts";
import { affectedBy } from "../lineage/affected.ts";
import { traceFlow } from "../lineage/trace-flow.ts";

/** What may now be different in the rows that leave a step, or in what it writes. */
export interface Affected {
  step: string;
  /** The file or table that it writes. */
  writes?: string;
  /** `*` stands for those whose names are not known without looking at a source. */
  columns: string[];
  /** Which rows there are, or their order. */
  rows: boolean;
}

const differ = (one: unknown, other: unknown) => JSON.stringify(one) !== JSON.stringify(other);

/** What a step does, with the values of the variables and the connections that it names. */
async function meaningsOf(draft: Draft): Promise<Map<string, unknown>> {
  const flow = await tidyFlow(draft.flow);
  const environment = await environmentOf(draft);
  const meaningOf = async (step: Step) => {
    const { name, description: _, ...rest } = step;
    const connections = (await connectionsOf({ ...flow, logging: undefined, steps: [step] })).map(
      ({ text }) => flow.connections?.[text],
    );
    const values = variablesIn(JSON.stringify([rest, connections])).map((each) => environment.filledValue(each));
    return [name, [rest, connections, values, flow.conventions]] as const;
  };
  return new Map(await Promise.all(flow.steps.map(meaningOf)));
}

const withLater = (flow: Flow, name: string) => [name, ...reachable(dependencies(flow), name, "downstream")];

/** `names` gives the later name of each earlier step that is still there. Nothing is run, and nothing connects. */
export async function affectedDownstream(before: Draft, after: Draft, names: Map<string, string>) {
  const [earlier, later] = [await meaningsOf(before), await meaningsOf(after)];
  const same = new Map([...names].filter(([was, is]) => !differ(earlier.get(was), later.get(is))));
  const affected = new Map<string, Affected>();
  const add = (step: string | undefined, { columns, rows }: Omit<Affected, "step">, writes?: string) => {
    if (step === undefined) return;
    const key = JSON.stringify([step, writes]);
    const known = affected.get(key);
    affected.set(key, {
      step,
      writes,
      columns: [...new Set([...(known?.columns ?? []), ...columns])],
      rows: rows || !!known?.rows,
    });
  };
  const follow = async (draft: Draft, unchanged: Set<string>, laterName: (name: string) => string | undefined) => {
    const trace = await traceFlow(draft.flow, await environmentOf(draft));
    for (const { name } of draft.flow.steps.filter((step) => !unchanged.has(step.name))) {
      const { steps, writes } = affectedBy(trace, name);
      for (const effect of steps) add(laterName(effect.step), effect);
      for (const effect of writes) add(laterName(effect.step), effect, effect.dataset);
    }
    return trace;
  };
  const trace = await follow(after, new Set(same.values()), (name) => name);
  await follow(before, new Set(same.keys()), (name) => names.get(name));

  // A step that is put into a hop, or taken out of one, has been followed already. Other hops bring other rows.
  const staying = new Set(names.values());
  const feeders = (flow: Flow, name: string, laterName: (name: string) => string | undefined): unknown[] =>
    flow.hops
      .filter(({ to, disabled }) => to === name && !disabled)
      .flatMap(({ from, output, input }) =>
        staying.has(laterName(from)!)
          ? [[laterName(from), output, input]]
          : feeders({ ...flow, hops: flow.hops.filter(({ to }) => to !== name) }, from, laterName),
      );
  const rewired = [...names].filter(([was, is]) =>
    differ(
      feeders(before.flow, was, (name) => names.get(name)),
      feeders(after.flow, is, (name) => name),
    ),
  );
  for (const step of new Set(after.flow.kind === "job" ? [] : rewired.flatMap(([, is]) => withLater(after.flow, is)))) {
    add(step, { columns: [], rows: true });
    for (const { action, place, dataset } of trace.accesses)
      if (action === "writes" && place.step === step) add(step, { columns: [], rows: true }, dataset.label);
  }
  const order = [...new Set([...trace.steps.keys(), ...later.keys()])];
  const all = [...affected.values()].sort((one, other) => order.indexOf(one.step) - order.indexOf(other.step));
  return all.filter(({ step, writes }) => writes || !all.some((other) => other.step === step && other.writes));
}
