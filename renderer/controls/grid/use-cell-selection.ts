import type { KeyboardEvent } from "react";
import { useEffect, useEffectEvent, useState } from "react";
import type { GridRow } from "../../../shared/api/preview.ts";
import { toastError } from "../basics/toast.tsx";
import type { CellSelection } from "./cell-selection.ts";
import { cellAfterKey, copyCells } from "./cell-selection.ts";
import type { Cell } from "./grid-cell.tsx";
import type { GridProps } from "./grid-props.ts";
import type { GridView } from "./use-grid-view.ts";

const clamp = (value: number, count: number) => Math.max(0, Math.min(count - 1, value));

/** The selected cells of a grid, and the keys that move, copy, open and clear them. */
export function useCellSelection(props: GridProps, view: GridView, open: (cell: Cell) => void) {
  const { fields, rowCount, fetchRows, onSelectRow, onEdit } = props;
  const [chosen, setChosen] = useState<CellSelection>();
  const selection = chosen && chosen.focus[0] < rowCount && chosen.focus[1] < fields.length ? chosen : undefined;

  // Choosing a row may open a panel that takes space from the grid.
  const keepInView = useEffectEvent(() => {
    if (selection) view.scrollToRow(selection.focus[0]);
  });
  useEffect(() => keepInView(), [view.viewport.height]);

  // Once the rows are sorted, searched or edited, another may be under the selection.
  const selectedRow = useEffectEvent(() => (onSelectRow ? selection?.anchor[0] : undefined));
  const announce = useEffectEvent(
    (index: number, row: GridRow) => index === selectedRow() && onSelectRow?.(index, row),
  );
  useEffect(() => {
    const index = selectedRow();
    if (index === undefined) return undefined;
    let wanted = true;
    // The grid itself says so if its rows cannot be fetched.
    fetchRows(index, 1).then(
      ([row]) => wanted && row && announce(index, row),
      () => {},
    );
    return () => void (wanted = false);
  }, [fetchRows]);

  function select([toRow, toColumn]: Cell, extend: boolean) {
    const row = clamp(toRow, rowCount);
    const focus: Cell = [row, clamp(toColumn, fields.length)];
    setChosen({ anchor: extend && selection ? selection.anchor : focus, focus });
    view.scrollToCell(focus);
    if (!onSelectRow || extend) return;
    const known = view.rowAt(row);
    if (known) onSelectRow(row, known);
    else fetchRows(row, 1).then(([found]) => onSelectRow(row, found), toastError);
  }

  function onKeyDown(event: KeyboardEvent) {
    if (event.target !== event.currentTarget || rowCount === 0 || fields.length === 0) return;
    const focus: Cell = selection?.focus ?? [view.viewport.first, 0];
    const command = event.ctrlKey || event.metaKey;
    const isFirstArrow = !selection && event.key.startsWith("Arrow");
    const target = isFirstArrow ? focus : cellAfterKey(event, focus, view.viewport.pageRows);
    if (target) select(target, event.shiftKey);
    else if (command && event.key === "a") setChosen({ anchor: [rowCount - 1, fields.length - 1], focus: [0, 0] });
    else if (command && event.key === "c" && selection) copyCells(props, selection).catch(toastError);
    else if (event.key === "Enter" || event.key === "F2") open(focus);
    else if (event.key === "Delete" || event.key === "Backspace") onEdit?.(...focus, null);
    else return;
    event.preventDefault();
    event.stopPropagation();
  }

  return { selection, select, onKeyDown };
}
