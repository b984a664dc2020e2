import type { Port } from "./analysis.ts";
import type { Flow, Hop } from "./flow.ts";
import { MAIN } from "./flow.ts";
import { unusedName } from "./names.ts";

type Link = Pick<Hop, "from" | "to">;

/** The port that a hop means when it names none. */
export const defaultPort = (ports: readonly Port[]) =>
  (ports.find(({ name }) => name === MAIN) ?? ports[0])?.name ?? MAIN;

/** The steps that can be reached from `start` along the links, or against them. `start` is among them only in a loop. */
export function reachable(links: readonly Link[], start: string, direction: "downstream" | "upstream"): Set<string> {
  const [near, far] = direction === "downstream" ? (["from", "to"] as const) : (["to", "from"] as const);
  const found = new Set<string>();
  const open = [start];
  for (const name of open) {
    for (const link of links) {
      if (link[near] !== name || found.has(link[far])) continue;
      found.add(link[far]);
      open.push(link[far]);
    }
  }
  return found;
}

/** The names so that every link points forward. Those in or after a loop are left out. */
export function inFlowOrder(names: readonly string[], links: readonly Link[]): string[] {
  const waiting = new Map(names.map((name) => [name, { incoming: 0, next: [] as string[] }]));
  for (const { from, to } of links) {
    if (!waiting.has(from) || !waiting.has(to)) continue;
    waiting.get(from)!.next.push(to);
    waiting.get(to)!.incoming++;
  }
  const order = names.filter((name) => waiting.get(name)!.incoming === 0);
  for (const name of order) {
    for (const next of waiting.get(name)!.next) if (--waiting.get(next)!.incoming === 0) order.push(next);
  }
  return order;
}

/** Everything that makes one step start or end after another: enabled hops and `waitFor`. */
export function dependencies({ steps, hops }: Pick<Flow, "steps" | "hops">): Link[] {
  const waits = steps.flatMap((step) => (step.waitFor ?? []).map((from) => ({ from, to: step.name })));
  return [...hops.filter((hop) => !hop.disabled), ...waits];
}

export const hopKey = ({ from, output, to, input }: Hop) => JSON.stringify([from, output, to, input]);

export const freeName = (flow: Flow, wanted: string) =>
  unusedName(
    wanted,
    flow.steps.map(({ name }) => name),
  );
