import type { EdgeChangeset, FinalConnectionState, NodeChangeset } from "@xyflow/react";
import type { DragEvent, MouseEvent } from "react";
import type { Group, Hop } from "../../../shared/flow.ts";
import { REJECTED } from "../../../shared/flow.ts";
import { groupNamed, groupOf } from "../../../shared/groups.ts";
import { hopKey } from "../../../shared/graph.ts";
import { contextItems } from "../../controls/commands/registry.ts";
import type { Selection } from "../../state/flows/selection.ts";
import { stepType } from "../../state/flows/step-types.ts";
import { activeDocument, currentSelection, editFlow, select } from "../../state/flows/tabs.ts";
import { STEP_DRAG } from "./offered.ts";
import { showMenu } from "../../controls/basics/ask.tsx";
import { toast, toastError } from "../../controls/basics/index.ts";
import { place, placingAt, quickAdd } from "./adding.tsx";
import { connect, nextOutput, portItems } from "./connecting.ts";
import { dropFiles } from "./dropping.tsx";
import { portsOf, splice } from "./edits.ts";
import type { HopEdge, Moving, ViewNode } from "./elements.ts";
import { joinFrameAround } from "./group-edits.ts";
import { groupOfId, noteId, noteOfId, stepId, stepOfId } from "./elements.ts";
import type { Point } from "../../state/flows/geometry.ts";
import {
  CARD,
  cardAround,
  cardBox,
  cardsOf,
  groupAt,
  groupBox,
  middleOf,
  noteBox,
  overlap,
  pointBox,
  snapped,
  stepAt,
} from "../../state/flows/geometry.ts";
import { hopAt, toFlowPoint, useGesture, view } from "./view.ts";
import type { MenuItem } from "../../controls/basics/index.ts";

/** How near a dropped step must be to its neighbour's row to be put in it. */
const ROW_PULL = 40;

function changedIds(ids: string[], changes: { id: string; selected: boolean }[]): string[] {
  const chosen = new Set(ids);
  for (const { id, selected } of changes) chosen[selected ? "add" : "delete"](id);
  return [...chosen];
}

function groupOfNode(id: string): Group | undefined {
  const name = groupOfId(id);
  return name === undefined ? undefined : groupNamed(activeDocument()!.flow, name);
}

/** React Flow leaves a selection as it is when one of its cards is clicked, in case all of it is to be dragged. */
export function clickNode({ shiftKey, ctrlKey, metaKey }: MouseEvent, { id }: ViewNode): void {
  const group = groupOfNode(id);
  const steps = group?.steps ?? [stepOfId(id) ?? []].flat();
  const selection = currentSelection();
  if (!shiftKey && !ctrlKey && !metaKey) return select({ steps, notes: [noteOfId(id) ?? []].flat() });
  if (!group || group.collapsed) return;
  const others = selection.steps.filter((name) => !steps.includes(name));
  const wasSelected = others.length + steps.length === selection.steps.length;
  select({ ...selection, steps: wasSelected ? others : [...others, ...steps] });
}

/** Where some nodes have been moved to. For a group's node, that is where its steps go. */
export function movesOf(changes: { id: string; position?: Point }[]): Moving {
  const { flow } = activeDocument()!;
  const ofGroups = changes.flatMap(({ id, position }) => {
    const group = groupOfNode(id);
    if (!group || !position) return [];
    const origin = groupBox(flow, group);
    return cardsOf(flow, group.steps).map(({ x, y }, at) => [
      stepId(group.steps[at]),
      { x: x + position.x - origin.x, y: y + position.y - origin.y },
    ]);
  });
  const others = changes.filter(({ id }) => !groupOfNode(id)).map(({ id, position }) => [id, position]);
  // A card that is dragged itself has the last word: a group of one step moves with that step.
  return Object.fromEntries([...ofGroups, ...others]);
}

export function selectNodes(changes: NodeChangeset<ViewNode>): void {
  const selection = currentSelection();
  const { flow } = activeDocument()!;
  const ofSteps = changes.getByType("select").flatMap(({ id, selected }) => {
    const group = groupOfNode(id);
    // An open group is selected through its cards.
    if (group) return group.collapsed ? group.steps.map((name) => ({ id: stepId(name), selected })) : [];
    return [{ id, selected }];
  });
  // React Flow knows nothing of a hidden step that is selected without the rest of its group.
  const isStray = (name: string) =>
    groupOf(flow, name)?.collapsed && !groupOf(flow, name)!.steps.every((each) => selection.steps.includes(each));
  const kept = ofSteps.length > 0 ? selection.steps.filter((name) => !isStray(name)) : selection.steps;
  const ids = changedIds([...kept.map(stepId), ...selection.notes.map(noteId)], ofSteps);
  select({
    ...selection,
    steps: ids.flatMap((id) => stepOfId(id) ?? []),
    notes: ids.flatMap((id) => noteOfId(id) ?? []),
  });
}

export function selectEdges(changes: EdgeChangeset<HopEdge>): void {
  const selection = currentSelection();
  const keys = new Set(changedIds(selection.hops.map(hopKey), changes.getByType("select")));
  select({ ...selection, hops: activeDocument()!.flow.hops.filter((hop) => keys.has(hopKey(hop))) });
}

export function showSpliceTarget(hop: Hop | undefined): void {
  const spliceInto = hop && hopKey(hop);
  if (spliceInto !== useGesture.getState().spliceInto) useGesture.setState({ spliceInto });
}

/** The hop under a single dragged step that has no hops of its own. */
export function spliceTarget(moving: Moving): { hop: Hop; name: string } | undefined {
  const [[id, { x, y }], ...others] = Object.entries(moving);
  const name = stepOfId(id);
  if (name === undefined || others.length > 0 || portsOf(view.analysis, name, "inputs").length === 0) return undefined;
  if (activeDocument()!.flow.hops.some(({ from, to }) => from === name || to === name)) return undefined;
  const hop = hopAt(middleOf(cardBox([x!, y!])));
  return hop && { hop, name };
}

/** Makes a drag one edit. Presses of the arrow keys in a row are one edit together. */
export function commitMoves(moving: Moving, dragged: boolean): void {
  const target = dragged ? spliceTarget(moving) : undefined;
  editFlow(
    (flow) => {
      for (const [id, change] of Object.entries(moving)) {
        const name = stepOfId(id);
        if (name !== undefined) {
          Object.assign(flow.layout[name], [change.x, change.y]);
          continue;
        }
        const note = flow.notes[noteOfId(id)!];
        const { x, y, width, height } = { ...noteBox(note), ...change };
        Object.assign(note.position, [x, y]);
        if (change.width !== undefined) note.size = [Math.round(width), Math.round(height)];
      }
      if (target) splice(flow, target.hop, target.name);
      for (const id of dragged ? Object.keys(moving) : [])
        if (stepOfId(id) !== undefined) joinFrameAround(flow, stepOfId(id)!);
    },
    { merge: dragged ? undefined : `nudge ${Object.keys(moving).join()}` },
  );
}

/** A hop may be let go anywhere on a card. In empty space it asks for a step to add. */
export function endConnection(
  event: globalThis.MouseEvent | TouchEvent,
  { fromNode, fromHandle }: FinalConnectionState,
): void {
  const origin = fromNode ? stepOfId(fromNode.id) : undefined;
  if (origin === undefined || !fromHandle) return;
  const { flow } = activeDocument()!;
  const point = toFlowPoint("changedTouches" in event ? event.changedTouches[0] : event);
  const other = stepAt(flow, point);
  if (other === origin) return;
  const closed = groupAt(flow, point);
  if (other === undefined && closed?.collapsed)
    return toast(`Expand “${closed.name}” to draw a hop to one of its steps.`);
  const [card] = cardsOf(flow, [origin]);
  const inRow = Math.abs(point.y - middleOf(card).y) < ROW_PULL;
  const beside = (x: number) => (inRow ? snapped([x, 0]).with(1, card.y) : cardAround(point)) as [number, number];
  if (fromHandle.type === "target") {
    if (other !== undefined) return connect({ from: other, output: nextOutput(other), to: origin });
    return void quickAdd({ position: beside(point.x - CARD.width), before: origin });
  }
  const output =
    fromHandle.id === REJECTED ? REJECTED : portsOf(view.analysis, origin, "outputs")[Number(fromHandle.id)]?.name;
  if (other !== undefined) connect({ from: origin, output, to: other });
  else void quickAdd({ position: beside(point.x), after: { from: origin, output } });
}

export function dragOver(event: DragEvent): void {
  event.preventDefault();
  if (event.dataTransfer.types.includes(STEP_DRAG)) showSpliceTarget(placingAt(toFlowPoint(event)).into);
}

export function drop(event: DragEvent): void {
  event.preventDefault();
  showSpliceTarget(undefined);
  const point = toFlowPoint(event);
  const type = stepType(event.dataTransfer.getData(STEP_DRAG));
  if (type) place(type, placingAt(point));
  else dropFiles([...event.dataTransfer.files], point).catch(toastError);
}

/** What is at a point: a step, else a hop, else a note. */
function subjectAt(point: Point): Partial<Selection> {
  const { flow } = activeDocument()!;
  const step = stepAt(flow, point);
  if (step !== undefined) return { steps: [step] };
  const group = groupAt(flow, point);
  if (group) return { steps: group.steps };
  const hop = hopAt(point);
  if (hop) return { hops: [hop] };
  const note = flow.notes.findLastIndex((each) => overlap(noteBox(each), pointBox(point)));
  return note >= 0 ? { notes: [note] } : {};
}

export function openContextMenu(event: MouseEvent): void {
  if (event.target instanceof HTMLTextAreaElement) return;
  event.preventDefault();
  // From the keyboard no button is down, and the menu is the selection's.
  if (event.button !== -1) {
    view.pointer = toFlowPoint(event);
    const { steps = [], hops = [], notes = [] } = subjectAt(view.pointer);
    const selection = currentSelection();
    const isSelected = steps.length > 0 && steps.every((name) => selection.steps.includes(name));
    if (!isSelected && !selection.notes.includes(notes[0])) select({ steps, hops, notes });
  }
  const { steps, hops, notes } = currentSelection();
  const target = steps.length > 0 ? "step" : hops.length > 0 ? "hop" : notes.length > 0 ? "note" : "canvas";
  // By the time that an item is chosen, the pointer has moved on.
  const spot = event.button === -1 ? undefined : view.pointer;
  const atSpot = (item: MenuItem): MenuItem => ({
    ...item,
    run() {
      view.pointer = spot;
      return item.run?.();
    },
  });
  showMenu(event, [...(target === "hop" ? portItems(hops[0]) : []), ...contextItems(target).map(atSpot)]);
}
