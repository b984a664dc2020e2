import type { Flow } from "../../../shared/flow.ts";
import type { MappedStep } from "../mapping/mapping.ts";

/** Less than any two of Kettle's steps are apart. Spreading the diagram makes the room. */
const GAP = 4;

/** Puts steps in front of the one of this name. The first takes over its incoming hops, and what it waits for. */
export function addStepsBefore(
  { steps, hops, layout }: Pick<Flow, "steps" | "hops" | "layout">,
  name: string,
  added: NonNullable<MappedStep["before"]>,
): void {
  let next = name;
  for (const { type, settings } of added.toReversed()) {
    const index = steps.findIndex((step) => step.name === next);
    const { waitFor, disabled } = steps[index];
    let own = `${name} (${type.replaceAll("-", " ")})`;
    while (Object.hasOwn(layout, own)) own += "'";
    delete steps[index].waitFor;
    steps.splice(index, 0, { name: own, type, settings, disabled, waitFor });
    for (const hop of hops) if (hop.to === next) hop.to = own;
    hops.push({ from: own, to: next });
    layout[own] = [layout[next][0] - GAP, layout[next][1]];
    next = own;
  }
}
