import type { Viewport } from "@xyflow/react";
import { showsCharts, useLayout } from "../../state/window/layout.ts";
import { view } from "./view.ts";

/** A viewport with the height that the canvas had. */
export type SizedViewport = Viewport & { height?: number };

/** The viewport that has the same middle in the canvas as it is now. */
export const withSameMiddle = ({ x, y, zoom, height }: SizedViewport, { clientHeight }: HTMLElement): Viewport => ({
  x,
  y: y + Math.trunc((clientHeight - (height ?? clientHeight)) / 2),
  zoom,
});

/** Charts take some of the canvas's height, and give it back later. What was in its middle stays there. */
export function keepMiddleBesideCharts(): void {
  let observer: ResizeObserver | undefined;
  useLayout.subscribe((layout, earlier) => {
    const { element, instance } = view;
    if (showsCharts(layout) === showsCharts(earlier)) return;
    observer?.disconnect();
    if (!element || !instance || layout.enlarged) return;
    const height = element.clientHeight;
    observer = new ResizeObserver(() => {
      if (element.clientHeight === height || !element.isConnected) return;
      observer!.disconnect();
      void instance.setViewport(withSameMiddle({ ...instance.getViewport(), height }, element));
    });
    observer.observe(element);
  });
}
