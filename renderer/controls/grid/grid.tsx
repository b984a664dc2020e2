import type { MouseEvent, PointerEvent } from "react";
import { flushSync } from "react-dom";
import { useId, useRef, useState } from "react";
import type { JsonValue } from "../../../shared/fields.ts";
import { toastError } from "../basics/toast.tsx";
import type { Cell } from "./grid-cell.tsx";
import { cellAt } from "./grid-cell.tsx";
import { GridHeader } from "./grid-header.tsx";
import type { GridProps } from "./grid-props.ts";
import { GridRows } from "./grid-rows.tsx";
import { useCellSelection } from "./use-cell-selection.ts";
import { useGridMenus } from "./use-grid-menus.ts";
import { useGridView } from "./use-grid-view.ts";
import { ValueDialog } from "./value-dialog.tsx";
import "./grid.css";

/** Rows of any number and width. Only the cells in view exist. */
export function Grid(props: GridProps) {
  const { label, fields, rowCount, fetchRows, showSource, onEdit } = props;
  const focusId = useId();
  const scroller = useRef<HTMLDivElement>(null);
  const view = useGridView(props, scroller);
  const { height, scrollHeight } = view.viewport;
  const [opened, setOpened] = useState<{ cell: Cell; value: JsonValue; editable: boolean; provisional?: boolean }>();
  const { selection, select, onKeyDown } = useCellSelection(props, view, open);
  const choice = useGridMenus(props, view, scroller, selection, select);

  function open(cell: Cell) {
    const editable = onEdit !== undefined;
    const fetched = fetchRows(cell[0], 1, true).then(([{ values }]) => ({ cell, value: values[cell[1]], editable }));
    if (!editable) return void fetched.then(setOpened, toastError);
    // An editor opens at once, or the first keys would be lost.
    const early = { cell, value: view.rowAt(cell[0])?.values[cell[1]] ?? null, editable, provisional: true };
    setOpened(early);
    fetched.then((whole) => setOpened((now) => (now === early ? whole : now)), toastError);
  }
  function point({ target, buttons }: PointerEvent, extend: boolean) {
    const pointed = cellAt(target);
    if (!pointed || buttons !== 1) return;
    choice.clear();
    select(pointed, extend);
  }
  function click({ target, detail }: MouseEvent) {
    const clicked = cellAt(target);
    if (clicked && (detail === 2 || target instanceof HTMLButtonElement)) open(clicked);
  }

  return (
    <>
      <div
        ref={scroller}
        role="grid"
        aria-label={label}
        aria-rowcount={rowCount + 1}
        aria-colcount={fields.length + 1}
        aria-multiselectable
        aria-activedescendant={selection && focusId}
        tabIndex={0}
        className="grid"
        onKeyDown={(event) => choice.onKeyDown(event) || onKeyDown(event)}
        onContextMenu={choice.openAtCell}
      >
        <div role="presentation" style={{ height: scrollHeight, width: `calc(100% + ${view.mostScrollLeft}px)` }}>
          <div role="presentation" className="grid-pane" style={{ height: Math.min(height, scrollHeight) }}>
            <GridHeader
              {...props}
              columns={view.columns}
              layout={view.layout}
              height={view.headerHeight}
              choice={choice}
            />
            <GridRows
              fields={fields}
              showSource={showSource}
              view={view}
              selection={selection}
              chosen={choice.columns}
              focusId={focusId}
              onPointerDown={(event) => point(event, event.shiftKey)}
              onPointerOver={(event) => document.activeElement === scroller.current && point(event, true)}
              onClick={click}
            />
          </div>
        </div>
      </div>
      {view.error && <p className="grid-error">{view.error}</p>}
      {opened && (
        <ValueDialog
          field={fields[opened.cell[1]]}
          value={opened.value}
          provisional={opened.provisional}
          onSave={opened.editable && onEdit ? (text) => onEdit(...opened.cell, text) : undefined}
          onClose={() => {
            flushSync(() => setOpened(undefined));
            scroller.current?.focus();
          }}
        />
      )}
    </>
  );
}
