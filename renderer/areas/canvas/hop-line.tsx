import type { EdgeProps } from "@xyflow/react";
import { EdgeLabelRenderer } from "@xyflow/react";
import { useState } from "react";
import { Badges } from "../../state/window/badges.tsx";
import { reconnect } from "./connecting.ts";
import type { HopEdge } from "./elements.ts";
import type { Point } from "../../state/flows/geometry.ts";
import { labelPoint, pathThrough, towards } from "./route.ts";
import { toFlowPoint, useGesture } from "./view.ts";

const ARROW = 8;

const at = ({ x, y }: Point) => ({ transform: `translate(-50%, -50%) translate(${x}px, ${y}px)` });

export function HopArrow({ points }: { points: Point[] }) {
  const [before, end] = points.slice(-2);
  const angle = (Math.atan2(end.y - before.y, end.x - before.x) * 180) / Math.PI;
  const path = pathThrough([...points.slice(0, -1), towards(end, before, ARROW)]);
  return (
    <>
      <path className="hop-reach" d={path} />
      <path className="hop-line" d={path} />
      <path className="hop-arrow" d="M-1 0l-8 4.500v-9z" transform={`translate(${end.x} ${end.y}) rotate(${angle})`} />
    </>
  );
}

export function HopLine({ id, data, selected }: EdgeProps<HopEdge>) {
  const { hop, points: routed, label, output, active } = data!;
  const isSpliceTarget = useGesture(({ spliceInto }) => spliceInto === id);
  const [held, setHeld] = useState<{ end: "from" | "to"; point: Point }>();
  const ends = { from: routed[0], to: routed.at(-1)!, ...(held && { [held.end]: held.point }) };
  const points = held ? [ends.from, ends.to] : routed;
  const look = { "data-output": output, "data-active": active, "data-lit": selected || isSpliceTarget };
  return (
    <>
      <g className="hop" data-disabled={hop.disabled} {...look}>
        <HopArrow points={points} />
      </g>
      <EdgeLabelRenderer>
        <div className="hop-label" style={at(labelPoint(points))} {...look}>
          {label && <span className="hop-name truncate">{label}</span>}
          <Badges place="hop" of={{ hop }} />
        </div>
        {selected &&
          (["from", "to"] as const).map((end) => (
            <div
              key={end}
              className="hop-grip nodrag nopan"
              title={end === "from" ? "Drag to start from another step" : "Drag to lead to another step"}
              style={at(ends[end])}
              onPointerDown={(event) => event.currentTarget.setPointerCapture(event.pointerId)}
              onPointerMove={(event) =>
                event.currentTarget.hasPointerCapture(event.pointerId) && setHeld({ end, point: toFlowPoint(event) })
              }
              onPointerUp={(event) => held && reconnect(hop, end, toFlowPoint(event))}
              onLostPointerCapture={() => setHeld(undefined)}
            />
          ))}
      </EdgeLabelRenderer>
    </>
  );
}
