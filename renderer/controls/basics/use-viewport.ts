import type { RefObject } from "react";
import { useLayoutEffect, useState } from "react";

export const ROW_HEIGHT = 26;
/** Browsers cannot scroll much further. Past this, a pixel of scrolling stands for more than a pixel of rows. */
const MOST_PIXELS = 6_000_000;

/** Which rows of a grid are in view. */
export function useViewport(scroller: RefObject<HTMLElement | null>, rowCount: number, headerHeight: number) {
  const [view, setView] = useState({ top: 0, left: 0, width: 0, height: 0 });
  useLayoutEffect(() => {
    const element = scroller.current!;
    const measure = () => {
      const { scrollTop: top, scrollLeft: left, clientWidth: width, clientHeight: height } = element;
      setView({ top, left, width, height });
    };
    const observer = new ResizeObserver(measure);
    observer.observe(element);
    element.addEventListener("scroll", measure, { passive: true });
    return () => {
      observer.disconnect();
      element.removeEventListener("scroll", measure);
    };
  }, [scroller]);

  const room = Math.max(0, view.height - headerHeight);
  const full = rowCount * ROW_HEIGHT;
  const scrolled = Math.min(full, MOST_PIXELS);
  const scale = full > scrolled ? (full - room) / (scrolled - room) : 1;
  const offset = Math.max(0, Math.min(view.top * scale, full - room));
  return {
    ...view,
    scrollHeight: scrolled + headerHeight,
    offset,
    first: Math.floor(offset / ROW_HEIGHT),
    last: Math.min(rowCount - 1, Math.floor((offset + room) / ROW_HEIGHT)),
    pageRows: Math.max(1, Math.floor(room / ROW_HEIGHT)),
    /** The scroll position that brings a row into view. */
    topFor(row: number): number {
      const [start, end] = [row * ROW_HEIGHT, (row + 1) * ROW_HEIGHT - room];
      return start < offset ? Math.floor(start / scale) : end > offset ? Math.ceil(end / scale) : view.top;
    },
  };
}
