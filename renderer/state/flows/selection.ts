import type { Flow, Hop } from "../../../shared/flow.ts";
import { hopKey } from "../../../shared/graph.ts";

export interface Selection {
  steps: string[];
  hops: Hop[];
  /** Positions in the flow's `notes`. */
  notes: number[];
}

export const nothing: Selection = { steps: [], hops: [], notes: [] };

const sameItems = (one: unknown[], other: unknown[]) =>
  one.length === other.length && one.every((item, index) => item === other[index]);

export const sameSelection = (one: Selection, other: Selection) =>
  sameItems(one.steps, other.steps) && sameItems(one.hops, other.hops) && sameItems(one.notes, other.notes);

/** What is left of a selection after an edit. It follows a step that was renamed and a hop that was changed. */
export function selectionAfter(selection: Selection, before: Flow, after: Flow): Selection {
  const follow = <Item>(key: string, old: Item[], now: Item[], keyOf: (item: Item) => string): Item[] => {
    const atSamePlace = old.length === now.length ? now[old.findIndex((item) => keyOf(item) === key)] : undefined;
    const found = now.find((item) => keyOf(item) === key) ?? atSamePlace;
    return found ? [found] : [];
  };
  const next = {
    steps: selection.steps
      .flatMap((name) => follow(name, before.steps, after.steps, (step) => step.name))
      .map(({ name }) => name),
    hops: selection.hops.flatMap((hop) => follow(hopKey(hop), before.hops, after.hops, hopKey)),
    notes: after.notes.length < before.notes.length ? [] : selection.notes,
  };
  return sameSelection(selection, next) ? selection : next;
}
