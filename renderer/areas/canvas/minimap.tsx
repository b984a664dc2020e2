import { Panel, useViewportStore } from "@xyflow/react";
import type { PointerEvent } from "react";
import { useMemo } from "react";
import type { Flow } from "../../../shared/flow.ts";
import { boundsOf, boxesOf, CARD } from "../../state/flows/geometry.ts";
import { view } from "./view.ts";

/** The whole flow as one path, so that its cost does not grow with the flow. Pointing at it moves the view there. */
export function Minimap({ flow }: { flow: Flow }) {
  const [left, top, zoom] = useViewportStore(({ transform }) => transform);
  const width = useViewportStore((viewport) => viewport.width);
  const height = useViewportStore((viewport) => viewport.height);
  const { outline, bounds } = useMemo(() => {
    const boxes = boxesOf(flow);
    return {
      outline: boxes.map((box) => `M${box.x} ${box.y}h${box.width}v${box.height}h${-box.width}z`).join(""),
      bounds: boundsOf(boxes.length > 0 ? boxes : [{ x: 0, y: 0, ...CARD }]),
    };
  }, [flow]);
  function point({ currentTarget: map, buttons, pointerId, clientX, clientY }: PointerEvent<SVGSVGElement>) {
    if (buttons !== 1) return;
    map.setPointerCapture(pointerId);
    const { x, y } = new DOMPoint(clientX, clientY).matrixTransform(map.getScreenCTM()!.inverse());
    void view.instance?.setCenter(x, y, { zoom });
  }
  const margin = CARD.width;
  return (
    <Panel position="bottom-right">
      <svg
        className="minimap"
        role="img"
        aria-label="Minimap"
        viewBox={[bounds.x - margin, bounds.y - margin, bounds.width + 2 * margin, bounds.height + 2 * margin].join(
          " ",
        )}
        onPointerDown={point}
        onPointerMove={(event) => event.currentTarget.hasPointerCapture(event.pointerId) && point(event)}
      >
        <path d={outline} />
        <rect x={-left / zoom} y={-top / zoom} width={width / zoom} height={height / zoom} />
      </svg>
    </Panel>
  );
}
