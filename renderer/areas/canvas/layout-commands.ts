import type { Flow, Position } from "../../../shared/flow.ts";
import type { Command } from "../../controls/commands/registry.ts";
import { currentSelection, editFlow, hasFlow } from "../../state/flows/tabs.ts";
import { setPreferences } from "../../state/window/preferences.ts";
import type { Alignment } from "../../state/flows/arrange.ts";
import { aligned } from "../../state/flows/arrange.ts";
import { noteId, stepId } from "./elements.ts";
import { boundsOf, boxesOf, dropToClear, GRID, shownBoxes } from "../../state/flows/geometry.ts";
import { commitMoves } from "./gestures.ts";
import { arrangedInGroups } from "./group-edits.ts";
import { flowNow, hasContent, hasSteps, stepCount, touchedGroups } from "./selected.ts";
import { fit, view, ZOOM } from "./view.ts";

function layOut(): void {
  const flow = flowNow();
  const names = stepCount() > 1 ? currentSelection().steps : flow.steps.map(({ name }) => name);
  const { x, y } = boundsOf(shownBoxes(flow, names));
  const layout = arrangedInGroups(flow, names, [x, y]);
  const rest: Flow = { ...flow, steps: flow.steps.filter(({ name }) => !names.includes(name)) };
  const drop = dropToClear(rest, shownBoxes({ ...flow, layout: { ...flow.layout, ...layout } }, names));
  editFlow((draft) =>
    names.forEach((name) => Object.assign(draft.layout[name], [layout[name][0], layout[name][1] + drop])),
  );
  fit(boundsOf(boxesOf(flowNow())), ZOOM.legible);
}

const align = (how: Alignment, title: string): Command => ({
  id: `flow.align-${how}`,
  title,
  menu: "Flow",
  context: ["step"],
  section: "arrange",
  enabled: () => stepCount() > (how === "evenly" ? 2 : 1) && !touchedGroups().some(({ collapsed }) => collapsed),
  run() {
    const places = aligned(
      currentSelection().steps.map((name) => [name, flowNow().layout[name]]),
      how,
    );
    editFlow((flow) => Object.entries(places).forEach(([name, place]) => Object.assign(flow.layout[name], place)));
  },
});

/** React Flow moves the selection itself while one of its cards has the focus. */
const nudge = (direction: string, right: number, down: number): Command => ({
  id: `flow.move-${direction.toLowerCase()}`,
  title: `Move ${direction.toLowerCase()}`,
  shortcut: `Arrow${direction}`,
  scope: "canvas",
  enabled: () => stepCount() + currentSelection().notes.length > 0,
  run() {
    const { steps, notes } = currentSelection();
    const moved = ([x, y]: Position) => ({ x: x + right * GRID, y: y + down * GRID });
    const places = [
      ...steps.map((name) => [stepId(name), moved(flowNow().layout[name])]),
      ...notes.map((index) => [noteId(index), moved(flowNow().notes[index].position)]),
    ];
    commitMoves(Object.fromEntries(places), false);
  },
});

const zooming = { menu: "View", section: "zoom", scope: "canvas", enabled: hasFlow } as const;

export const layoutCommands: Command[] = [
  nudge("Left", -1, 0),
  nudge("Right", 1, 0),
  nudge("Up", 0, -1),
  nudge("Down", 0, 1),
  align("row", "Align in a row"),
  align("column", "Align in a column"),
  align("evenly", "Space evenly"),
  {
    id: "flow.lay-out",
    title: "Lay out automatically",
    shortcut: "Mod+Shift+L",
    menu: "Flow",
    scope: "canvas",
    section: "arrange",
    context: ["canvas"],
    enabled: hasSteps,
    run: layOut,
  },
  {
    ...zooming,
    id: "view.zoom-in",
    title: "Zoom in",
    shortcut: ["Mod+=", "Mod+Plus"],
    run: () => view.instance?.zoomIn(),
  },
  { ...zooming, id: "view.zoom-out", title: "Zoom out", shortcut: "Mod+-", run: () => view.instance?.zoomOut() },
  { ...zooming, id: "view.actual-size", title: "Actual size", run: () => view.instance?.zoomTo(1) },
  {
    ...zooming,
    id: "view.fit",
    title: "Fit to view",
    shortcut: "Mod+0",
    context: ["canvas"],
    enabled: hasContent,
    run: () => fit(boundsOf(boxesOf(flowNow()))),
  },
  {
    ...zooming,
    id: "view.minimap",
    title: "Show or hide the minimap",
    run: () => setPreferences({ minimap: !view.minimap }),
  },
];
