import type { StepType } from "../../../shared/analysis.ts";
import type { Flow, Position, Settings } from "../../../shared/flow.ts";
import { emptyFlow } from "../../../shared/flow.ts";
import { groupsWithin } from "../../../shared/groups.ts";
import { mapSettings } from "../../../shared/settings.ts";
import type { Selection } from "../../state/flows/selection.ts";
import { freeName } from "../../../shared/graph.ts";
import { freeGroupName } from "./group-edits.ts";
import { boundsOf, boxesOf, dropToClear, setPlaces } from "../../state/flows/geometry.ts";

/** The selected steps and notes as a flow of their own, with the parameters and connections that they mention. */
export function fragmentOf(flow: Flow, selection: Selection): Flow {
  const names = new Set(selection.steps);
  const steps = flow.steps.filter(({ name }) => names.has(name));
  const mentioned = <Value>(all: Record<string, Value>, text: string, spelt: (name: string) => string) =>
    Object.fromEntries(Object.entries(all).filter(([name]) => text.includes(spelt(name))));
  const settings = steps.map((step) => step.settings);
  const connections = mentioned(flow.connections ?? {}, JSON.stringify(settings), JSON.stringify);
  return {
    ...emptyFlow(flow.kind, flow.name),
    parameters: mentioned(flow.parameters, JSON.stringify([settings, connections]), (name) => `\${${name}}`),
    connections,
    steps,
    hops: flow.hops.filter(({ from, to }) => names.has(from) && names.has(to)),
    groups: groupsWithin(flow, names),
    notes: selection.notes.map((index) => flow.notes[index]),
    layout: Object.fromEntries(steps.map(({ name }) => [name, flow.layout[name]])),
  };
}

/** Adds a fragment with its top left corner at `corner`, or where it was, and clear of other things. Gives what it added. */
export function insertFragment(flow: Flow, fragment: Flow, types: StepType[], corner?: Position): Partial<Selection> {
  const boxes = boxesOf(fragment);
  const bounds = boundsOf(boxes);
  const [right, down] = corner ? [corner[0] - bounds.x, corner[1] - bounds.y] : [0, 0];
  const drop =
    down +
    dropToClear(
      flow,
      boxes.map((box) => ({ ...box, x: box.x + right, y: box.y + down })),
    );
  const moved = ([x, y]: Position): Position => [x + right, y + drop];

  const names = new Map<string, string>();
  const renamed = (name: string) => names.get(name) ?? name;
  const steps = structuredClone(fragment.steps);
  for (const step of steps) {
    const name = freeName(flow, step.name);
    names.set(step.name, name);
    setPlaces(flow, { [name]: moved(fragment.layout[step.name]) });
    flow.steps.push(Object.assign(step, { name }));
  }
  for (const step of steps) {
    const schema = types.find(({ type, flowKind }) => type === step.type && flowKind === flow.kind)?.schema ?? {};
    step.settings = mapSettings(schema, step.settings, (value, { control }) =>
      control === "step" && typeof value === "string" ? renamed(value) : value,
    ) as Settings;
    if (step.waitFor) step.waitFor = step.waitFor.map(renamed);
  }
  flow.hops.push(...fragment.hops.map((hop) => ({ ...hop, from: renamed(hop.from), to: renamed(hop.to) })));
  for (const group of fragment.groups ?? []) {
    const copy = { ...group, name: freeGroupName(flow, group.name), steps: group.steps.map(renamed) };
    flow.groups = [...(flow.groups ?? []), copy];
  }
  const notes = fragment.notes.map((note) => flow.notes.push({ ...note, position: moved(note.position) }) - 1);
  const withAdded = <Value>(own: Record<string, Value> = {}, added: Record<string, Value>) => ({
    ...own,
    ...added,
    ...own,
  });
  flow.parameters = withAdded(flow.parameters, fragment.parameters);
  if (fragment.connections && Object.keys(fragment.connections).length > 0)
    flow.connections = withAdded(flow.connections, fragment.connections);
  return { steps: [...names.values()], notes };
}
