import type { ComponentProps } from "react";
import { ROW_HEIGHT } from "../basics/use-viewport.ts";
import type { CellSelection } from "./cell-selection.ts";
import { isSelected } from "./cell-selection.ts";
import { FIRST_INDEX, GridCell } from "./grid-cell.tsx";
import type { GridProps } from "./grid-props.ts";
import type { GridView } from "./use-grid-view.ts";

interface GridRowsProps extends Pick<GridProps, "fields" | "showSource">, ComponentProps<"div"> {
  view: GridView;
  selection?: CellSelection;
  /** The columns that are chosen as a whole. */
  chosen: number[];
  /** Given to the cell that has the focus. */
  focusId: string;
}

const BLOCK_ROWS = 1000;

/** Rows keep their places in a block that slides, since a browser places nothing exactly at millions of pixels. */
export function GridRows({ fields, showSource, view, selection, chosen, focusId, ...handlers }: GridRowsProps) {
  const { viewport, layout, headerHeight, rows, columns, rowAt } = view;
  const blockStart = viewport.first - (viewport.first % BLOCK_ROWS);
  const translate = `0 ${headerHeight + blockStart * ROW_HEIGHT - Math.round(viewport.offset)}px`;
  return (
    <div role="rowgroup" className="grid-block" style={{ translate }} {...handlers}>
      {rows.map((row) => {
        const given = rowAt(row);
        const isCurrent = selection?.focus[0] === row;
        return (
          <div
            key={row}
            role="row"
            aria-rowindex={row + FIRST_INDEX}
            className="grid-row"
            data-current={isCurrent || undefined}
            data-change={given?.change}
            style={{ top: (row - blockStart) * ROW_HEIGHT, height: ROW_HEIGHT }}
          >
            <div
              role="rowheader"
              className="grid-gutter"
              data-numeric={!showSource || undefined}
              title={given?.source}
              style={{ width: layout.gutter }}
            >
              {given?.change && (
                <b className="grid-sign" role="img" aria-label={given.change}>
                  {/added|after/.test(given.change) ? "+" : "−"}
                </b>
              )}
              {showSource ? given?.source : (row + 1).toLocaleString("en")}
            </div>
            {columns.map((column) => (
              <GridCell
                key={column}
                id={isCurrent && selection.focus[1] === column ? focusId : undefined}
                field={fields[column]}
                column={column}
                {...layout.place(column)}
                value={given?.absent?.includes(column) ? undefined : given?.values[column]}
                differs={given?.differs?.includes(column)}
                selected={chosen.length > 0 ? chosen.includes(column) : isSelected(selection, row, column)}
                marked={given?.marked?.includes(column)}
                cut={given?.cut?.includes(column)}
              />
            ))}
          </div>
        );
      })}
    </div>
  );
}
