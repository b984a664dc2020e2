import { dependencies, inFlowOrder } from "../../../shared/graph.ts";
import { pick } from "../../controls/commands/picker.tsx";
import type { Command } from "../../controls/commands/registry.ts";
import {
  activeTab,
  currentSelection,
  editFlow,
  hasFlow,
  redo,
  select,
  selectStep,
  undo,
} from "../../state/flows/tabs.ts";
import { renameStep } from "../../state/design/rename.ts";
import { askText } from "../../controls/basics/index.ts";
import { copySelection, duplicate, hasCopy, paste } from "./clipboard.ts";
import { removeHops, removeSteps } from "./edits.ts";
import { stepChoices } from "./finding.tsx";
import { renameGroup } from "./group-commands.ts";
import { flowNow, hasContent, hasSteps, selectedHops, soleGroup, stepCount } from "./selected.ts";
import { focusCanvas, useGesture, view } from "./view.ts";

const canCopy = () => stepCount() + currentSelection().notes.length > 0;
const hasSelection = () => canCopy() || currentSelection().hops.length > 0;

function remove(reconnect: boolean): void {
  const { steps, notes } = currentSelection();
  editFlow((flow) => {
    removeHops(flow, selectedHops());
    removeSteps(flow, view.analysis, steps, reconnect);
    if (notes.length > 0) flow.notes = flow.notes.filter((_, index) => !notes.includes(index));
  });
  focusCanvas();
}

function cut(): Promise<void> {
  const copying = copySelection();
  remove(false);
  return copying;
}

async function rename(): Promise<void> {
  const group = soleGroup();
  if (group) return renameGroup(group.name);
  const {
    steps: [from],
    notes: [note],
  } = currentSelection();
  if (from === undefined) return useGesture.setState({ writing: note });
  const accept = (to: string) => {
    const refusal = to !== from && renameStep(from, to);
    if (refusal) throw new Error(refusal);
  };
  await askText({ title: "Rename step", label: "Name", value: from, button: "Rename", accept });
}

function selectNeighbour(offset: number): void {
  const names = flowNow().steps.map(({ name }) => name);
  const order = [...new Set([...inFlowOrder(names, dependencies(flowNow())), ...names])];
  const at = order.indexOf(currentSelection().steps[0]);
  selectStep(order.at(at < 0 ? Math.min(0, offset) : (at + offset) % order.length)!);
  focusCanvas();
}

function selectHop(): Promise<void> {
  const [name] = currentSelection().steps;
  const hops = flowNow().hops.filter(({ from, to }) => name === undefined || from === name || to === name);
  return pick({
    label: "Select a hop",
    items: hops.map((hop) => ({ label: `${hop.from} → ${hop.to}`, run: () => select({ hops: [hop] }) })),
  });
}

const history = { menu: "Edit", scope: "outside-text" } as const;
const clipboard = {
  menu: "Edit",
  scope: "canvas",
  section: "clipboard",
  context: ["step", "note"],
} satisfies Partial<Command>;
const deleting = { menu: "Edit", scope: "canvas", section: "delete" } as const;
const selecting = { menu: "Edit", scope: "canvas", section: "select" } as const;

export const editCommands: Command[] = [
  {
    ...history,
    id: "edit.undo",
    title: "Undo",
    shortcut: "Mod+Z",
    enabled: () => hasFlow() && activeTab()!.past.length > 0,
    run: undo,
  },
  {
    ...history,
    id: "edit.redo",
    title: "Redo",
    shortcut: ["Mod+Shift+Z", "Mod+Y"],
    enabled: () => hasFlow() && activeTab()!.future.length > 0,
    run: redo,
  },
  { ...clipboard, id: "edit.cut", title: "Cut", shortcut: "Mod+X", scope: "system", enabled: canCopy, run: cut },
  {
    ...clipboard,
    id: "edit.copy",
    title: "Copy",
    shortcut: "Mod+C",
    scope: "system",
    enabled: canCopy,
    run: copySelection,
  },
  {
    ...clipboard,
    id: "edit.paste",
    title: "Paste",
    shortcut: "Mod+V",
    scope: "system",
    context: ["canvas"],
    enabled: () => hasFlow() && hasCopy(),
    run: () => paste(),
  },
  { ...clipboard, id: "edit.duplicate", title: "Duplicate", shortcut: "Mod+D", enabled: canCopy, run: duplicate },
  {
    ...clipboard,
    id: "edit.rename",
    title: "Rename…",
    shortcut: "F2",
    enabled: () => stepCount() + currentSelection().notes.length === 1 || soleGroup() !== undefined,
    movesFocus: true,
    run: rename,
  },
  {
    ...deleting,
    id: "edit.delete",
    title: "Delete",
    shortcut: ["Delete", "Backspace"],
    context: ["step", "hop", "note"],
    enabled: hasSelection,
    run: () => remove(true),
  },
  {
    ...deleting,
    id: "edit.delete-only",
    title: "Delete without reconnecting",
    shortcut: ["Shift+Delete", "Shift+Backspace"],
    context: ["step"],
    enabled: () => stepCount() > 0,
    run: () => remove(false),
  },
  {
    ...selecting,
    id: "edit.select-all",
    title: "Select all",
    shortcut: "Mod+A",
    context: ["canvas"],
    enabled: hasContent,
    run: () => select({ steps: flowNow().steps.map(({ name }) => name), notes: [...flowNow().notes.keys()] }),
  },
  {
    ...selecting,
    id: "edit.select-none",
    title: "Select nothing",
    shortcut: "Escape",
    enabled: hasSelection,
    run: () => select({}),
  },
  {
    ...selecting,
    id: "edit.select-next",
    title: "Select the next step",
    shortcut: "]",
    enabled: hasSteps,
    run: () => selectNeighbour(1),
  },
  {
    ...selecting,
    id: "edit.select-previous",
    title: "Select the previous step",
    shortcut: "[",
    enabled: hasSteps,
    run: () => selectNeighbour(-1),
  },
  {
    ...selecting,
    id: "edit.select-hop",
    title: "Select a hop…",
    enabled: () => hasFlow() && flowNow().hops.length > 0,
    run: selectHop,
  },
  {
    ...selecting,
    id: "edit.find",
    title: "Find in this flow…",
    shortcut: "Mod+F",
    scope: "outside-text",
    enabled: hasFlow,
    movesFocus: true,
    run: () => pick({ label: "Find a step by name, type or setting", items: stepChoices() }),
  },
];
