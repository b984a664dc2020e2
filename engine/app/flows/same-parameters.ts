import { isDeepStrictEqual } from "node:util";
import type { Flow } from "../../../shared/flow.ts";
import type { NamePairs } from "../../../shared/renames.ts";
import { USE, withTexts } from "./variable-uses.ts";

/** The variables that each setting uses, in their order. */
function usesByPlace(flow: Flow, nameOf: (step: string) => string | undefined): Map<string, string[]> {
  const uses = new Map<string, string[]>();
  withTexts(flow, (text, path, step) => {
    uses.set(JSON.stringify([step === undefined ? "" : nameOf(step), path]), text.match(USE) ?? []);
    return text;
  });
  return uses;
}

export interface ParameterChanges {
  renamed: NamePairs;
  /** Earlier parameters that may or may not go by another name now. */
  doubtful: string[];
}

/**
 * Which parameters have other names in a later version of a flow. A renamed one is used where the old one was, and
 * either the old one is gone or the new one has its place in the list. `steps` has the steps' later names.
 */
export function parameterChanges(before: Flow, after: Flow, steps: Map<string, string>): ParameterChanges {
  const earlier = Object.keys(before.parameters);
  const later = Object.keys(after.parameters);
  const earlierUses = usesByPlace(before, (step) => steps.get(step));
  const laterUses = usesByPlace(after, (step) => step);
  const inPlaces = [...laterUses].flatMap(([place, names]) => {
    const old = earlierUses.get(place);
    return old?.length === names.length ? names.map((name, index) => ({ from: old[index], to: name })) : [];
  });
  const isGone = (name: string) => earlier.includes(name) && !later.includes(name);
  const isReordered = !isDeepStrictEqual(
    earlier.filter((name) => later.includes(name)),
    later.filter((name) => earlier.includes(name)),
  );

  function earlierName(name: string, index: number): string | undefined {
    const listed = earlier.at(index);
    const replaced = [...new Set(inPlaces.filter(({ to }) => to === name).map(({ from }) => from))];
    if (listed === name || (earlier.includes(name) && replaced.includes(name))) return name;
    if (replaced.length === 1 && (isGone(replaced[0]) || replaced[0] === listed)) return replaced[0];
    if (earlier.includes(name)) return isReordered ? undefined : name;
    // Only the flows that this one runs used it.
    const wasUnused = listed !== undefined && ![...earlierUses.values()].flat().includes(listed);
    const isAlike = wasUnused && isDeepStrictEqual(before.parameters[listed], after.parameters[name]);
    return isAlike && isGone(listed) ? listed : undefined;
  }

  const origins = later.map(earlierName);
  const renamed = later.flatMap((name, index): NamePairs => {
    const from = origins[index];
    return from === undefined || from === name ? [] : [[from, name]];
  });
  const heirs = (name: string) => origins.filter((origin) => origin === name).length;
  const doubtful = earlier.filter((name) => heirs(name) > 1 || (heirs(name) === 0 && origins.includes(undefined)));
  return { renamed, doubtful };
}
