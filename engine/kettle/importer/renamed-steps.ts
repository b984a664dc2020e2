import { isDeepStrictEqual } from "node:util";
import type { Flow, Step } from "../../../shared/flow.ts";
import { ownValue } from "../../../shared/names.ts";

/** The steps of a flow whose names the other flow does not have. */
export const stepsOnlyIn = (flow: Flow, other: Flow) =>
  flow.steps.filter((step) => !other.steps.some(({ name }) => name === step.name));

/**
 * By their names in `original`, the names that steps have got since. A step that is gone is paired with a new one of its
 * type: the one in its place on the canvas, or else the only such.
 */
export function renamedSteps(original: Flow, current: Flow): Map<string, string> {
  const samePlace = (old: Step, step: Step) => {
    const place = ownValue(original.layout, old.name);
    return place !== undefined && isDeepStrictEqual(place, ownValue(current.layout, step.name));
  };
  const gone = new Set(stepsOnlyIn(original, current));
  const added = new Set(stepsOnlyIn(current, original));
  const names = new Map<string, string>();
  for (const isAlike of [samePlace, () => true]) {
    const suits = (old: Step, step: Step) => old.type === step.type && isAlike(old, step);
    for (const old of gone) {
      const [step, other] = [...added].filter((each) => suits(old, each));
      if (!step || other || [...gone].some((rival) => rival !== old && suits(rival, step))) continue;
      names.set(old.name, step.name);
      gone.delete(old);
      added.delete(step);
    }
  }
  return names;
}

export function withStepNames(flow: Flow, names: Map<string, string>): Flow {
  const renamed = (name: string) => names.get(name) ?? name;
  return {
    ...flow,
    steps: flow.steps.map((step) => ({
      ...step,
      name: renamed(step.name),
      ...(step.waitFor && { waitFor: step.waitFor.map(renamed) }),
    })),
    hops: flow.hops.map((hop) => ({ ...hop, from: renamed(hop.from), to: renamed(hop.to) })),
    layout: Object.fromEntries(Object.entries(flow.layout).map(([name, place]) => [renamed(name), place])),
  };
}
