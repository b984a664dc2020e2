import type { KeyboardEvent, MouseEvent, RefObject } from "react";
import { useState } from "react";
import { showMenu } from "../basics/ask.tsx";
import { toastError } from "../basics/toast.tsx";
import type { CellSelection } from "./cell-selection.ts";
import { copyCells, edgesOf, isSelected, range } from "./cell-selection.ts";
import type { Cell } from "./grid-cell.tsx";
import { cellAt, FIRST_INDEX } from "./grid-cell.tsx";
import type { GridProps } from "./grid-props.ts";
import { MOST_MENU_ROWS, usePaletteActions } from "./palette-actions.ts";
import type { GridView } from "./use-grid-view.ts";

export type ColumnChoice = ReturnType<typeof useGridMenus>;

function below(element: Element) {
  const { left, bottom } = element.getBoundingClientRect();
  return { clientX: left, clientY: bottom };
}

/** The columns that are chosen as a whole, in the order of choosing, and the menus of columns and cells. */
export function useGridMenus(
  props: GridProps,
  view: GridView,
  scroller: RefObject<HTMLElement | null>,
  selection: CellSelection | undefined,
  select: (cell: Cell, extend: boolean) => void,
) {
  const { fields, rowCount, fetchRows, menus } = props;
  // Columns that were only marked for their menu are let go at the next key.
  const [{ names, onlyMarked }, setChoice] = useState({ names: [] as string[], onlyMarked: false });
  const columns = names.map((name) => fields.findIndex((field) => field.name === name)).filter((at) => at >= 0);
  const setColumns = (chosen: number[], marks = false) =>
    setChoice({ names: [...new Set(chosen)].map((column) => fields[column].name), onlyMarked: marks });
  const held = onlyMarked ? [] : columns;
  usePaletteActions(props, view, held, selection);
  const clear = () => names.length > 0 && setColumns([]);
  const toggle = (column: number) =>
    setColumns(held.includes(column) ? held.filter((each) => each !== column) : [...held, column]);
  const heading = (column: number) =>
    scroller.current!.querySelector(`[role=columnheader][aria-colindex="${column + FIRST_INDEX}"]`) ??
    scroller.current!;

  function openColumns(chosen: number[], at: Parameters<typeof showMenu>[0]) {
    setColumns(chosen, chosen !== held);
    showMenu(at, menus!.ofColumns(chosen, selection?.focus[0] ?? view.viewport.first));
  }

  async function openCells(cells: CellSelection, at: Parameters<typeof showMenu>[0]) {
    const { top, bottom, left, right } = edgesOf(cells);
    const rows = bottom - top < MOST_MENU_ROWS ? await fetchRows(top, bottom - top + 1, true) : undefined;
    const copy = { label: "Copy", icon: "copy", section: "copy", run: () => copyCells(props, cells) };
    showMenu(at, [...menus!.ofCells(range(left, right), rows, top), copy]);
  }

  /** Gives whether the key was one of the menus'. */
  function onKeyDown(event: KeyboardEvent): boolean {
    if (!menus || event.target !== event.currentTarget || fields.length === 0) return false;
    if (onlyMarked) clear();
    const column = selection?.focus[1] ?? view.columns[0];
    const { left = column, right = column } = selection ? edgesOf(selection) : {};
    const isMenuKey = event.key === "ContextMenu" || (event.shiftKey && event.key === "F10");
    const command = event.ctrlKey || event.metaKey;
    if (event.key === " ") toggle(column);
    else if (event.key === "Escape" && held.length > 0) clear();
    else if (command && event.key === "c" && held.length > 0) copyColumns().catch(toastError);
    else if (isMenuKey && selection && held.length === 0) {
      const cell = scroller.current!.querySelector("[role=gridcell][id]") ?? scroller.current!;
      openCells(selection, below(cell)).catch(toastError);
    } else if (isMenuKey || (event.altKey && event.key === "ArrowDown"))
      openColumns(held.length > 0 ? held : range(left, right), below(heading(column)));
    else return false;
    event.preventDefault();
    event.stopPropagation();
    return true;
  }

  const copyColumns = () =>
    copyCells(
      props,
      { anchor: [0, 0], focus: [rowCount - 1, 0] },
      columns.toSorted((one, other) => one - other),
    );

  return {
    columns,
    clear,
    onKeyDown,
    /** For a click on a heading. Gives whether it added to other columns. */
    choose({ ctrlKey, metaKey, shiftKey }: MouseEvent, column: number): boolean {
      if (!menus) return false;
      const last = held.at(-1) ?? column;
      if (shiftKey) setColumns([...held, ...range(Math.min(last, column), Math.max(last, column))]);
      else if (ctrlKey || metaKey) toggle(column);
      else setColumns(held.length === 1 && last === column ? [] : [column]);
      return shiftKey || ctrlKey || metaKey;
    },
    openAtHeading(event: MouseEvent, column: number) {
      event.preventDefault();
      // The menu gives the focus back to the grid, which outlives its headings.
      scroller.current!.focus({ preventScroll: true });
      openColumns(held.includes(column) ? held : [column], below(heading(column)));
    },
    openAtCell(event: MouseEvent) {
      if (!menus) return;
      event.preventDefault();
      const cell = cellAt(event.target);
      if (!cell) return;
      if (held.length > 1 && held.includes(cell[1])) return openColumns(held, event);
      const isWithin = columns.length === 0 && isSelected(selection, ...cell);
      clear();
      if (!isWithin) select(cell, false);
      openCells(isWithin ? selection! : { anchor: cell, focus: cell }, event).catch(toastError);
    },
  };
}
