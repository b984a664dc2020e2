import type { Step } from "../../../shared/flow.ts";
import { WITH_GROUP } from "../../../shared/flow.ts";
import { groupNamed, groupOf } from "../../../shared/groups.ts";
import { toast } from "../../controls/basics/index.ts";
import { pick } from "../../controls/commands/picker.tsx";
import type { Command } from "../../controls/commands/registry.ts";
import { currentSelection, editFlow, hasFlow, revealSteps, select } from "../../state/flows/tabs.ts";
import { placingBySelection, placingNow, quickAdd } from "./adding.tsx";
import { connect, nextOutput, portItems, putHop } from "./connecting.ts";
import { park } from "./edits.ts";
import { stepChoices } from "./finding.tsx";
import { dropToClear, noteBox, snapped } from "../../state/flows/geometry.ts";
import { flowNow, selectedGroups, selectedHops, selectedSteps, stepCount } from "./selected.ts";
import { useGesture, view, visibleMiddle } from "./view.ts";

const changeSteps = (change: Partial<Step>) =>
  editFlow((flow) => selectedSteps(flow).forEach((step) => Object.assign(step, change)));

function setDisabled(disabled: true | undefined): void {
  const groups = selectedGroups().map(({ name }) => name);
  const isInWholeGroup = ({ name }: Step) => groups.includes(groupOf(flowNow(), name)?.name ?? "");
  const held = selectedSteps().find((step) => step.disabled === WITH_GROUP && !isInWholeGroup(step));
  if (held && !disabled) {
    const { name } = groupOf(flowNow(), held.name)!;
    return toast(
      `“${held.name}” is disabled with the group “${name}”. Enable that, or take the step out of it.`,
      "error",
    );
  }
  editFlow((flow) => {
    // The steps of a group keep their own state. A second Enable reaches those that were disabled one by one.
    const switched = groups.map((name) => groupNamed(flow, name)!).filter((group) => disabled || group.disabled);
    for (const group of switched) group.disabled = disabled;
    const covered = new Set(switched.flatMap(({ steps }) => steps));
    for (const step of selectedSteps(flow)) if (!covered.has(step.name)) step.disabled = disabled;
  });
  for (const hop of selectedHops()) putHop({ ...hop, disabled }, hop);
}

/** The step whose way of sharing out rows can be chosen: one that sends rows along several hops. */
function sender(): Step | undefined {
  const name = stepCount() === 1 ? currentSelection().steps[0] : selectedHops()[0]?.from;
  if (name === undefined || flowNow().kind !== "transformation") return undefined;
  const step = flowNow().steps.find((each) => each.name === name);
  return step?.roundRobin || flowNow().hops.filter(({ from }) => from === name).length > 1 ? step : undefined;
}

const setRoundRobin = (roundRobin: true | undefined) =>
  editFlow((flow) => (flow.steps.find(({ name }) => name === sender()!.name)!.roundRobin = roundRobin));

function addNote(): void {
  const point = view.pointer ?? visibleMiddle();
  const note = { text: "", position: snapped([point.x, point.y]) };
  const index = flowNow().notes.length;
  note.position[1] += dropToClear(flowNow(), [noteBox(note)]);
  editFlow((flow) => flow.notes.push(note), { merge: `note ${index}` });
  select({ notes: [index] });
  useGesture.setState({ writing: index });
}

function connectTo(): Promise<void> {
  const [from] = currentSelection().steps;
  const items = stepChoices((to) => {
    connect({ from, output: nextOutput(from), to });
    select({ steps: [to] });
  }).filter(({ label }) => label !== from);
  return pick({ label: `Draw a hop from ${from} to…`, items });
}

function parkSelection(): void {
  editFlow((flow) => park(flow, view.analysis, currentSelection().steps));
  revealSteps(currentSelection().steps);
}

const adding = { menu: "Flow", scope: "canvas", section: "add" } as const;
const switching = {
  menu: "Flow",
  scope: "canvas",
  section: "switch",
  context: ["step", "hop"],
} satisfies Partial<Command>;

const someDisabled = (wanted: boolean) =>
  [...selectedSteps(), ...selectedHops()].some(({ disabled }) => Boolean(disabled) === wanted);

/** The pair of commands that sets and clears a mark on a job's entries. */
const entryMark = (key: "checkpoint" | "parallel", titles: [on: string, off: string]) =>
  [true, false].map((on, index): Command => ({
    ...switching,
    id: `flow.${key}-${on ? "on" : "off"}`,
    title: titles[index],
    section: "entry",
    enabled: () => selectedSteps().some((step) => Boolean(step[key]) !== on) && flowNow().kind === "job",
    run: () => changeSteps({ [key]: on || undefined }),
  }));

export const graphCommands: Command[] = [
  {
    ...adding,
    id: "flow.add-step",
    title: "Add a step…",
    context: ["canvas"],
    enabled: hasFlow,
    movesFocus: true,
    run: () => quickAdd(placingNow()),
  },
  {
    ...adding,
    id: "flow.add-next",
    title: "Add a step after this…",
    shortcut: "Shift+Enter",
    context: ["step"],
    enabled: () => stepCount() === 1,
    movesFocus: true,
    run: () => quickAdd(placingBySelection()),
  },
  {
    ...adding,
    id: "flow.insert",
    title: "Insert a step…",
    shortcut: "Shift+Enter",
    context: ["hop"],
    enabled: () => selectedHops().length === 1,
    movesFocus: true,
    run: () => quickAdd(placingBySelection()),
  },
  {
    ...adding,
    id: "flow.connect",
    title: "Draw a hop to…",
    shortcut: "Alt+H",
    context: ["step"],
    enabled: () => stepCount() === 1,
    movesFocus: true,
    run: connectTo,
  },
  { ...adding, id: "flow.add-note", title: "Add a note", context: ["canvas"], enabled: hasFlow, run: addNote },
  {
    ...switching,
    id: "flow.disable",
    title: "Disable",
    shortcut: "Mod+/",
    enabled: () => someDisabled(false),
    run: () => setDisabled(true),
  },
  {
    ...switching,
    id: "flow.enable",
    title: "Enable",
    shortcut: "Mod+/",
    enabled: () => someDisabled(true),
    run: () => setDisabled(undefined),
  },
  { ...switching, id: "flow.park", title: "Detach and park", enabled: () => stepCount() > 0, run: parkSelection },
  {
    ...switching,
    id: "flow.round-robin",
    title: "Deal rows to the hops in turn",
    enabled: () => sender() !== undefined && !sender()!.roundRobin,
    run: () => setRoundRobin(true),
  },
  {
    ...switching,
    id: "flow.copy-rows",
    title: "Copy rows to every hop",
    enabled: () => sender()?.roundRobin === true,
    run: () => setRoundRobin(undefined),
  },
  {
    ...switching,
    id: "flow.ports",
    title: "Change the hop's ports…",
    context: [],
    enabled: () => selectedHops().length === 1,
    run: () => pick({ label: "Change the hop's ports", items: portItems(selectedHops()[0]) }),
  },
  ...entryMark("checkpoint", ["Restartable checkpoint", "Clear checkpoint marker"]),
  ...entryMark("parallel", ["Launch next entries in parallel", "Launch next entries in turn"]),
];
