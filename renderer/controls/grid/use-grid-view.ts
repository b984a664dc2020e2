import type { RefObject } from "react";
import { useEffect, useEffectEvent, useMemo } from "react";
import { ROW_HEIGHT, useViewport } from "../basics/use-viewport.ts";
import { range } from "./cell-selection.ts";
import { useColumnLayout } from "./column-layout.ts";
import type { Cell } from "./grid-cell.tsx";
import type { GridProps } from "./grid-props.ts";
import { usePages } from "./use-pages.ts";

const MEASURED_ROWS = 50;
const PROFILE_HEIGHT = 22;
/** Columns this near to the view are drawn too. */
const MARGIN = 100;

export type GridView = ReturnType<typeof useGridView>;

/** The rows and columns that are in view, and scrolling to others. */
export function useGridView(props: GridProps, scroller: RefObject<HTMLDivElement | null>) {
  const { fields, rowCount, fetchRows, showSource, revealColumn = -1 } = props;
  const headerHeight = ROW_HEIGHT + (props.profile ? PROFILE_HEIGHT : 0);
  const viewport = useViewport(scroller, rowCount, headerHeight);
  const shape = useMemo(() => JSON.stringify(fields.map(({ name }) => name)), [fields]);
  const { rowAt, error } = usePages(fetchRows, rowCount, viewport.first, viewport.last, shape);
  const measured = range(viewport.first, viewport.first + MEASURED_ROWS).flatMap((row) => rowAt(row) ?? []);
  const layout = useColumnLayout(fields, shape, measured, showSource, rowCount);

  /** The least scrolling that shows everything up to `end`, and cuts no column on the left. */
  function leftUpTo(end: number) {
    const least = end - viewport.width + layout.gutter;
    const start = layout.starts.find((each) => each >= least && each < end) ?? Math.max(least, layout.gutter);
    return start - layout.gutter;
  }
  function leftFor(column: number) {
    const [start, end] = layout.starts.slice(column, column + 2);
    return Math.min(start - layout.gutter, end <= viewport.left + viewport.width ? viewport.left : leftUpTo(end));
  }
  const reveal = useEffectEvent((column: number) => scroller.current!.scrollTo({ left: leftFor(column) }));
  useEffect(() => {
    if (revealColumn >= 0 && layout.isFitted) reveal(revealColumn);
  }, [revealColumn, layout.isFitted]);

  return {
    viewport,
    layout,
    headerHeight,
    rowAt,
    error,
    rows: range(viewport.first, viewport.last),
    columns: layout.columnsBetween(viewport.left - MARGIN, viewport.left + viewport.width + MARGIN),
    mostScrollLeft: leftUpTo(layout.starts.at(-1)!),
    scrollToRow: (row: number) => scroller.current!.scrollTo({ top: viewport.topFor(row) }),
    scrollToCell: ([row, column]: Cell) =>
      scroller.current!.scrollTo({ top: viewport.topFor(row), left: leftFor(column) }),
  };
}
