import type { EdgeProps, NodeProps } from "@xyflow/react";
import { Background, Handle, Position as Side, ReactFlow } from "@xyflow/react";
import { useMemo, useState } from "react";
import type { Comparison, Difference } from "../../../shared/api/repositories.ts";
import type { Flow } from "../../../shared/flow.ts";
import { MAIN } from "../../../shared/flow.ts";
import { hopKey } from "../../../shared/graph.ts";
import { withPlaces } from "../../state/flows/arrange.ts";
import type { HopEdge, StepNode, ViewNode } from "../canvas/elements.ts";
import { createElements, stepId, stepOfId } from "../canvas/elements.ts";
import { boundsOf, boxesOf, cardsOf, dropToClear, GRID, setPlaces } from "../../state/flows/geometry.ts";
import { HopArrow } from "../canvas/hop-line.tsx";
import { labelPoint } from "../canvas/route.ts";
import { viewportFor, ZOOM } from "../canvas/view.ts";
import { nothing } from "../../state/flows/selection.ts";
import { useStepType } from "../../state/flows/step-types.ts";
import { StepIcon } from "../../controls/basics/index.ts";
import { DifferenceBadge } from "./changes.tsx";

function Card({ data: { step, difference } }: NodeProps<StepNode>) {
  const type = useStepType(step.type);
  return (
    <>
      <div className="card">
        <div className="card-head">
          <StepIcon type={type} size={28} />
          <div>
            <strong className="truncate">{step.name}</strong>
            <span className="truncate">{type?.label ?? step.type}</span>
          </div>
        </div>
      </div>
      <div className="card-badges">
        <DifferenceBadge difference={difference as Difference | undefined} />
      </div>
      <Handle type="target" id={MAIN} position={Side.Left} className="port" data-absent />
      <Handle type="source" id="0" position={Side.Right} className="port" data-absent />
    </>
  );
}

function Line({ data }: EdgeProps<HopEdge>) {
  const { points, label } = data!;
  return (
    <g className="hop">
      <HopArrow points={points} />
      <text {...labelPoint(points)}>{label}</text>
    </g>
  );
}

const types = { nodeTypes: { step: Card }, edgeTypes: { hop: Line }, proOptions: { hideAttribution: true } };

/** A removed step stays where it was, unless another has taken its place. */
function laidOut({ drawing, steps }: Comparison): Flow {
  const removed = steps.filter(({ difference }) => difference === "removed").map(({ name }) => name);
  const known = drawing.steps.filter(({ name }) => Object.hasOwn(drawing.layout, name));
  const flow = withPlaces({
    ...drawing,
    layout: Object.fromEntries(known.map(({ name }) => [name, drawing.layout[name]])),
  });
  for (const name of removed) {
    const [box] = cardsOf(flow, [name]);
    const others = { ...flow, steps: flow.steps.filter((step) => step.name !== name) };
    setPlaces(flow, { [name]: [box.x, box.y + dropToClear(others, [box])] });
  }
  return flow;
}

interface Props {
  comparison: Comparison;
  selected?: string;
  onSelect(step?: string): void;
}

function Drawing({ comparison, selected, onSelect, element }: Props & { element: HTMLElement }) {
  const flow = useMemo(() => laidOut(comparison), [comparison]);
  const { nodes, edges } = useMemo(() => {
    const differences = new Map([
      ...comparison.steps.map(({ name, difference }) => [stepId(name), difference] as const),
      ...comparison.hops.map(({ hop, difference }) => [hopKey(hop), difference] as const),
    ]);
    function marked<Element extends ViewNode | HopEdge>(each: Element): Element {
      const difference = differences.get(each.id);
      const ariaLabel = `${each.ariaLabel}, ${difference ?? "unchanged"}`;
      return {
        ...each,
        ariaLabel,
        ariaRole: "group",
        className: `is-${difference ?? "unchanged"}`,
        data: { ...each.data, difference },
      };
    }
    const elements = createElements()(flow, undefined, { ...nothing, steps: selected ? [selected] : [] }, {});
    return { nodes: elements.nodes.map(marked), edges: elements.edges.map(marked) };
  }, [flow, comparison, selected]);
  return (
    <ReactFlow<ViewNode, HopEdge>
      {...types}
      id="comparison"
      nodes={nodes}
      edges={edges}
      defaultViewport={nodes.length > 0 ? viewportFor(boundsOf(boxesOf(flow)), element, ZOOM.least) : undefined}
      minZoom={ZOOM.least}
      maxZoom={ZOOM.most}
      nodesDraggable={false}
      nodesConnectable={false}
      nodesFocusable={false}
      edgesFocusable={false}
      deleteKeyCode={null}
      onNodeClick={(_, { id }) => onSelect(stepOfId(id))}
      onPaneClick={() => onSelect()}
      panOnScroll
    >
      <Background gap={2 * GRID} size={1.2} color="var(--dots)" />
    </ReactFlow>
  );
}

/** Two versions of a flow in one drawing, which cannot be edited. */
export function ComparisonCanvas(props: Props) {
  const [element, setElement] = useState<HTMLElement | null>(null);
  return (
    <section ref={setElement} className="canvas comparison" aria-label="Both versions">
      {element && <Drawing {...props} element={element} />}
    </section>
  );
}
