import { memo } from "react";
import type { GridField } from "../../../shared/api/preview.ts";
import type { JsonValue } from "../../../shared/fields.ts";
import { isNumeric } from "../../../shared/fields.ts";
import { CellValue } from "./cell-value.tsx";

export type Cell = [row: number, column: number];

interface GridCellProps {
  /** Only the cell that has the focus has one. */
  id?: string;
  field: GridField;
  column: number;
  left: number;
  width: number;
  value: JsonValue | undefined;
  selected: boolean;
  marked?: boolean;
  differs?: boolean;
  cut?: boolean;
}

/** Cells and rows are counted from 1, after a row of headings and a column of row numbers. */
export const FIRST_INDEX = 2;

/** The grid listens for all of its cells, so that a scroll draws only those that come into view. */
export function cellAt(target: EventTarget): Cell | undefined {
  const cell = (target as Element).closest("[role=gridcell]");
  return cell
    ? [Number(cell.parentElement!.ariaRowIndex) - FIRST_INDEX, Number(cell.ariaColIndex) - FIRST_INDEX]
    : undefined;
}

export const GridCell = memo(function GridCell(props: GridCellProps) {
  const { id, field, column, left, width, value, selected, marked, differs, cut } = props;
  return (
    <div
      id={id}
      role="gridcell"
      aria-colindex={column + FIRST_INDEX}
      aria-selected={selected}
      aria-invalid={marked || undefined}
      className="grid-cell"
      data-numeric={isNumeric(field.readAs ?? field.type) || undefined}
      data-differs={differs || undefined}
      data-mark={field.mark}
      style={{ left, width }}
    >
      <span>
        <CellValue value={value} type={field.type} />
      </span>
      {cut && (
        <button type="button" tabIndex={-1} className="grid-more">
          Open
        </button>
      )}
    </div>
  );
});
