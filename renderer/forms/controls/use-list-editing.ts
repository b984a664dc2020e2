import type { ClipboardEvent, KeyboardEvent, RefObject } from "react";
import { useLayoutEffect, useRef, useState } from "react";
import { valueAt, withValueAt } from "../../../shared/setting-paths.ts";
import type { Cell } from "../../controls/grid/grid-cell.tsx";
import { parseTabSeparated } from "../../controls/grid/tab-separated.ts";
import type { ControlProps } from "../model/form-context.ts";
import { useForm } from "../model/form-context.ts";
import { asList } from "../model/schema.ts";
import type { ListShape } from "./list-shape.ts";
import { pastedNames, reordered, withPasted } from "./list-shape.ts";

const ROWS_AT_ONCE = 60;

export type ListEditing = ReturnType<typeof useListEditing>;

/** Adding, removing, moving and pasting the rows of a list, and where the focus goes after each. */
export function useListEditing(
  { schema, path, value }: ControlProps,
  shape: ListShape,
  element: RefObject<HTMLElement | null>,
) {
  const form = useForm();
  const rows = asList(value);
  const nextFocus = useRef<Cell>(undefined);
  const [limit, setLimit] = useState(ROWS_AT_ONCE);
  const [opened, setOpened] = useState<number>();

  function focus([row, column]: Cell) {
    const cell = element.current
      ?.querySelector(`:scope > [data-row="${row}"]`)
      ?.querySelector<HTMLElement>(`[data-column="${column}"] :is(input, select), .cm-content`);
    const addButton = element.current?.nextElementSibling?.querySelector("button");
    (row < 0 ? addButton : cell)?.focus();
  }
  useLayoutEffect(() => {
    if (nextFocus.current) focus(nextFocus.current);
    nextFocus.current = undefined;
  });
  function moveTo(cell: Cell) {
    nextFocus.current = cell;
    setLimit(Math.max(limit, cell[0] + 1));
    setOpened(undefined);
  }
  function reorder(change: (order: number[]) => number[], cell: Cell) {
    moveTo(cell);
    form.set([], reordered(form.schema, form.root, path, change([...rows.keys()])));
  }

  return {
    /** How many rows are drawn. */
    limit,
    showMore: () => setLimit(limit * 3),
    /** The row whose other settings are unfolded. */
    opened,
    setOpened,
    add() {
      const isUntouched = schema.control !== "rows" && JSON.stringify(rows) === JSON.stringify([shape.blank()]);
      if (isUntouched && shape.columns.length > 0) return focus([0, 0]);
      moveTo([rows.length, 0]);
      form.set(path, [...rows, shape.blank()]);
    },
    remove: (row: number) => reorder((order) => order.toSpliced(row, 1), [Math.min(row, rows.length - 2), 0]),
    onPaste(event: ClipboardEvent, cell: Cell) {
      const text = event.clipboardData.getData("text/plain");
      if (!/[\t\n]/.test(text)) return;
      event.preventDefault();
      event.stopPropagation();
      // What was half typed in the cell is applied first, or it would overwrite the paste later.
      (event.target as HTMLElement).blur();
      moveTo(cell);
      const paste = (given: unknown) => withPasted(asList(given), shape, cell, parseTabSeparated(text));
      const names = pastedNames(rows, paste(rows), shape, path);
      if (!form.rename || names.length === 0) return form.set(path, paste(rows));
      void form.rename(names, (settings) => withValueAt(settings, path, paste(valueAt(settings, path))));
    },
    onKeyDown(event: KeyboardEvent, [row, column]: Cell) {
      const to = row + ({ ArrowUp: -1, ArrowDown: 1 }[event.key] ?? 0);
      if (event.altKey && to !== row && to >= 0 && to < rows.length)
        reorder((order) => order.with(row, to).with(to, row), [to, column]);
      else if (event.key === "Enter" && event.target instanceof HTMLInputElement) focus([row + 1, column]);
      else return;
      event.preventDefault();
    },
  };
}
