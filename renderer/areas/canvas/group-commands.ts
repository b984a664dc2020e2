import { groupNamed } from "../../../shared/groups.ts";
import { askText } from "../../controls/basics/index.ts";
import { pick } from "../../controls/commands/picker.tsx";
import type { Command } from "../../controls/commands/registry.ts";
import { currentSelection, editFlow, hasFlow, select } from "../../state/flows/tabs.ts";
import { freeGroupName, joinGroup, leaveGroups, setCollapsed } from "./group-edits.ts";
import { flowNow, selectedGroups, stepCount, touchedGroups } from "./selected.ts";
import { focusCanvas } from "./view.ts";

const allGroups = () => (hasFlow() ? (flowNow().groups ?? []) : []);

/** Asks for a name that no other group has. */
async function askName(title: string, button: string, value: string, apply: (name: string) => void): Promise<void> {
  const accept = (typed: string) => {
    const name = typed.trim();
    if (name === "") throw new Error("A group needs a name");
    if (name !== value && groupNamed(flowNow(), name)) throw new Error(`There is already a group called "${name}"`);
    apply(name);
  };
  await askText({ title, label: "Name", value, button, accept });
  focusCanvas();
}

function makeGroup(): Promise<void> {
  const steps = flowNow().steps.flatMap(({ name }) => (currentSelection().steps.includes(name) ? name : []));
  return askName("New group", "Group", freeGroupName(flowNow(), "Group"), (name) =>
    editFlow((flow) => joinGroup(flow, name, steps)),
  );
}

export const renameGroup = (from: string) =>
  askName("Rename group", "Rename", from, (name) => editFlow((flow) => (groupNamed(flow, from)!.name = name)));

export function collapse(groups: { name: string }[], collapsed: boolean): void {
  editFlow((flow) => groups.forEach(({ name }) => setCollapsed(flow, name, collapsed)));
  focusCanvas();
}

function ungroup(): void {
  const groups = selectedGroups();
  editFlow((flow) => {
    for (const { name, steps, collapsed } of groups) {
      if (collapsed) setCollapsed(flow, name, false);
      leaveGroups(flow, steps);
    }
  });
}

const otherGroups = () =>
  allGroups().filter((group) => currentSelection().steps.some((name) => !group.steps.includes(name)));

function addToGroup(): Promise<void> {
  const { steps } = currentSelection();
  const items = otherGroups().map(({ name }) => ({
    label: name,
    run: () => editFlow((flow) => joinGroup(flow, name, steps)),
  }));
  return pick({ label: "Add to a group", items });
}

const grouping = { menu: "Flow", scope: "canvas", section: "group", context: ["step"] } satisfies Partial<Command>;

const someOpen = () => touchedGroups().some(({ collapsed }) => !collapsed);

export const groupCommands: Command[] = [
  {
    ...grouping,
    id: "group.make",
    title: "Group…",
    shortcut: "Mod+G",
    enabled: () => stepCount() > 0 && selectedGroups()[0]?.steps.length !== stepCount(),
    run: makeGroup,
  },
  {
    ...grouping,
    id: "group.collapse",
    title: "Collapse the group",
    shortcut: "Mod+.",
    enabled: someOpen,
    run: () => collapse(touchedGroups(), true),
  },
  {
    ...grouping,
    id: "group.expand",
    title: "Expand the group",
    shortcut: "Mod+.",
    enabled: () => touchedGroups().length > 0 && !someOpen(),
    run: () => collapse(touchedGroups(), false),
  },
  {
    ...grouping,
    id: "group.rename",
    title: "Rename the group…",
    context: [],
    enabled: () => touchedGroups().length === 1,
    run: () => renameGroup(touchedGroups()[0].name),
  },
  {
    ...grouping,
    id: "group.select",
    title: "Select the whole group",
    context: [],
    enabled: () => touchedGroups().length > selectedGroups().length,
    run: () => select({ steps: touchedGroups().flatMap(({ steps }) => steps) }),
  },
  { ...grouping, id: "group.add", title: "Add to a group…", enabled: () => otherGroups().length > 0, run: addToGroup },
  {
    ...grouping,
    id: "group.leave",
    title: "Take out of the group",
    enabled: () => touchedGroups().length > selectedGroups().length,
    run: () => editFlow((flow) => leaveGroups(flow, currentSelection().steps)),
  },
  {
    ...grouping,
    id: "group.ungroup",
    title: "Ungroup",
    shortcut: "Mod+Shift+G",
    enabled: () => selectedGroups().length > 0,
    run: ungroup,
  },
  ...[true, false].map((collapsed): Command => {
    const others = () => allGroups().filter((group) => Boolean(group.collapsed) !== collapsed);
    return {
      ...grouping,
      id: collapsed ? "group.collapse-all" : "group.expand-all",
      title: collapsed ? "Collapse all groups" : "Expand all groups",
      context: ["canvas"],
      enabled: () => others().length > 0,
      run: () => collapse(others(), collapsed),
    };
  }),
];
