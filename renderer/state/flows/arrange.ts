import { graphlib, layout } from "@dagrejs/dagre";
import type { Flow, Position } from "../../../shared/flow.ts";
import type { Box } from "./geometry.ts";
import { CARD, PITCH, snapped } from "./geometry.ts";

/** Positions from left to right along the hops, with their top left corner at `corner`. `sizes` are of those larger than a card. */
export function arranged(
  names: string[],
  hops: Flow["hops"],
  corner: Position,
  sizes?: Map<string, Box>,
): Record<string, Position> {
  const graph = new graphlib.Graph().setDefaultEdgeLabel(() => ({}));
  graph.setGraph({ rankdir: "LR", ranksep: PITCH.x - CARD.width + 16, nodesep: PITCH.y - CARD.height - 16 });
  const ids = new Map(names.map((name, index) => [name, `step ${index}`]));
  for (const [name, id] of ids) {
    const { width, height } = sizes?.get(name) ?? CARD;
    graph.setNode(id, { width, height });
  }
  for (const { from, to } of hops) if (ids.has(from) && ids.has(to)) graph.setEdge(ids.get(from)!, ids.get(to)!);
  layout(graph);
  const place = (id: string) => {
    const { x, y, width, height } = graph.node(id);
    return snapped([corner[0] + x - width / 2, corner[1] + y - height / 2]);
  };
  return Object.fromEntries([...ids].map(([name, id]) => [name, place(id)]));
}

/** The flow with a place for every step. Those that had none go below the others. */
export function withPlaces(flow: Flow): Flow {
  const unplaced = flow.steps.map(({ name }) => name).filter((name) => !Object.hasOwn(flow.layout, name));
  if (unplaced.length === 0) return flow;
  const top = Math.max(40, ...Object.values(flow.layout).map(([, y]) => y + PITCH.y));
  return { ...flow, layout: { ...flow.layout, ...arranged(unplaced, flow.hops, [40, top]) } };
}

/** The flow less the places that its file does not have, if opening it would choose the same ones again. */
export function withoutChosenPlaces(flow: Flow, stored: Flow): Flow {
  if (stored.steps.every(({ name }) => Object.hasOwn(stored.layout, name))) return flow;
  const given = Object.entries(flow.layout).filter(([name]) => Object.hasOwn(stored.layout, name));
  const bare = { ...flow, layout: Object.fromEntries(given) };
  const { layout: chosen } = withPlaces(bare);
  return flow.steps.every(({ name }) => String(chosen[name]) === String(flow.layout[name])) ? bare : flow;
}

const GAP = { x: 44, y: 36 };

export type Alignment = "row" | "column" | "evenly";

/** New positions for some cards: in one row or column, clear of each other, or at equal distances. */
export function aligned(places: [string, Position][], how: Alignment): Record<string, Position> {
  const extent = (axis: number) =>
    Math.max(...places.map(([, at]) => at[axis])) - Math.min(...places.map(([, at]) => at[axis]));
  const along = how === "row" || (how === "evenly" && extent(0) >= extent(1)) ? 0 : 1;
  const ordered = places.toSorted(([, one], [, other]) => one[along] - other[along]);
  const [[, first]] = ordered;
  let least = -Infinity;
  const moved = ordered.map(([name, at], index) => {
    const position: Position = how === "evenly" ? [...at] : [...first];
    const wanted = how === "evenly" ? first[along] + (extent(along) * index) / (places.length - 1) : at[along];
    position[along] = Math.round(Math.max(least, wanted));
    least = position[along] + (along === 0 ? CARD.width + GAP.x : CARD.height + GAP.y);
    return [name, position];
  });
  return Object.fromEntries(moved);
}
