import "@xyflow/react/base.css";
import "./canvas.css";
import { Background, Panel, ReactFlow } from "@xyflow/react";
import { produce } from "immer";
import { useCallback, useMemo, useState } from "react";
import type { Flow, Group } from "../../../shared/flow.ts";
import { groupNamed } from "../../../shared/groups.ts";
import { IconButton } from "../../controls/basics/index.ts";
import { useAnalysis } from "../../state/design/analysis.ts";
import { boundsOf, boxesOf, GRID } from "../../state/flows/geometry.ts";
import { useActiveDocument, useSelection } from "../../state/flows/tabs.ts";
import type { HopEdge, ViewNode } from "./elements.ts";
import { createElements } from "./elements.ts";
import { GroupCard, ToggleGroup } from "./group-card.tsx";
import { setCollapsed } from "./group-edits.ts";
import { HopLine } from "./hop-line.tsx";
import { NoteCard } from "./note-card.tsx";
import { StepCard } from "./step-card.tsx";
import { useRevealedSteps } from "./use-revealed-steps.ts";
import { fit, view, viewportFor, ZOOM } from "./view.ts";

/** No text is typed here, so seeing a flow whole counts for more than in the designer. */
const FIRST_ZOOM = 0.5;

const nodeTypes = { step: StepCard, note: NoteCard, steps: GroupCard };
const edgeTypes = { hop: HopLine };

function Drawing({ element, flow }: { element: HTMLElement; flow: Flow }) {
  const analysis = useAnalysis();
  const selection = useSelection();
  const [elementsOf] = useState(createElements);
  const { nodes, edges } = useMemo(
    () => elementsOf(flow, analysis, selection, {}),
    [elementsOf, flow, analysis, selection],
  );
  const bounds = boundsOf(boxesOf(flow));
  useRevealedSteps();
  return (
    <ReactFlow<ViewNode, HopEdge>
      nodeTypes={nodeTypes}
      edgeTypes={edgeTypes}
      nodes={nodes}
      edges={edges}
      width={element.clientWidth}
      height={element.clientHeight}
      style={{ width: "100%", height: "100%" }}
      defaultViewport={viewportFor(bounds, element, FIRST_ZOOM)}
      onInit={(instance) => Object.assign(view, { instance, element })}
      attributionPosition="top-right"
      minZoom={ZOOM.least}
      maxZoom={ZOOM.most}
      panOnScroll
      panOnDrag
      nodesDraggable={false}
      nodesConnectable={false}
      deleteKeyCode={null}
    >
      <Background gap={2 * GRID} size={1.2} color="var(--dots)" />
      <Panel position="bottom-left" className="canvas-controls" role="toolbar" aria-label="View">
        <IconButton repeats icon="minus" label="Zoom out" onClick={() => view.instance?.zoomOut()} />
        <IconButton repeats icon="plus" label="Zoom in" onClick={() => view.instance?.zoomIn()} />
        <IconButton icon="maximize" label="Fit to view" onClick={() => fit(bounds)} />
      </Panel>
    </ReactFlow>
  );
}

/** The active flow with its run's counts, only to be looked at. */
export function RunCanvas() {
  const [element, setElement] = useState<HTMLElement | null>(null);
  const stored = useActiveDocument()?.flow;
  // Groups are opened and closed for this look alone.
  const [toggled, setToggled] = useState<Group[]>([]);
  const toggle = useCallback((group: Group) => setToggled((earlier) => [...earlier, group]), []);
  const flow = useMemo(
    () =>
      stored &&
      produce(stored, (draft) => {
        for (const { name, collapsed } of toggled) if (groupNamed(draft, name)) setCollapsed(draft, name, !collapsed);
      }),
    [stored, toggled],
  );
  return (
    <section ref={setElement} className="canvas run-canvas" aria-label="Canvas">
      <ToggleGroup value={toggle}>
        {element && flow && flow.steps.length > 0 && <Drawing element={element} flow={flow} />}
      </ToggleGroup>
    </section>
  );
}
