import { isDeepStrictEqual } from "node:util";
import type { Flow, Step } from "../../../shared/flow.ts";
import { mapSettings } from "../../../shared/settings.ts";
import { USE } from "./variable-uses.ts";

/** What a step can be recognised by in another version of its flow. */
function marksOf({ name, type, settings }: Step, { steps, hops, layout }: Flow) {
  const typeOf = (other: string) => steps.find((step) => step.name === other)?.type;
  const neighbours = (describe: (other: string) => string | undefined) => [
    ...hops.flatMap(({ from, to, output }) => (to === name ? `from ${describe(from)} ${output}` : [])).sort(),
    ...hops.flatMap(({ from, to }) => (from === name ? `to ${describe(to)}` : [])).sort(),
  ];
  return {
    name,
    type,
    settings,
    // Renaming a parameter leaves this as it was.
    pattern: mapSettings({}, settings, (value) => (typeof value === "string" ? value.replaceAll(USE, "") : value)),
    place: Object.hasOwn(layout, name) ? layout[name] : undefined,
    neighbourNames: neighbours((other) => other),
    neighbourTypes: neighbours(typeOf),
  };
}

type Marks = ReturnType<typeof marksOf>;

/** Settings outweigh the name, which two steps may have swapped. */
const WEIGHTS = { pattern: 4, settings: 1, name: 3, place: 2, neighbourNames: 3, neighbourTypes: 1 };
const ENOUGH = 3;

function likeness(one: Marks, other: Marks): number {
  // A step that was replaced by one of another type is known only by its name.
  if (one.type !== other.type) return one.name === other.name ? 1 : 0;
  const marks = Object.keys(WEIGHTS) as (keyof typeof WEIGHTS)[];
  const shared = marks.filter((mark) => one[mark] !== undefined && isDeepStrictEqual(one[mark], other[mark]));
  const sum = shared.reduce((total, mark) => total + WEIGHTS[mark], 0);
  return sum >= ENOUGH ? sum : 0;
}

/**
 * The later name of each step of an earlier version, however the flow was edited. A step is left out if it is gone, or
 * if it could as well be either of two.
 */
export function laterStepNames(before: Flow, after: Flow): Map<string, string> {
  const later = after.steps.map((step) => marksOf(step, after));
  let pairs = before.steps
    .map((step) => marksOf(step, before))
    .flatMap((one) => later.map((other) => ({ from: one.name, to: other.name, score: likeness(one, other) })))
    .filter(({ score }) => score > 0)
    .sort((one, other) => other.score - one.score);
  const names = new Map<string, string>();
  while (pairs.length > 0) {
    const [best] = pairs;
    const tied = pairs.filter(({ from, to, score }) => score === best.score && (from === best.from || to === best.to));
    if (tied.length === 1) names.set(best.from, best.to);
    pairs = pairs.filter((pair) => !tied.some(({ from, to }) => pair.from === from || pair.to === to));
  }
  return names;
}
