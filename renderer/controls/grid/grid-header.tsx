import type { PointerEvent } from "react";
import { memo, useCallback } from "react";
import type { GridField } from "../../../shared/api/preview.ts";
import { isNumeric } from "../../../shared/fields.ts";
import { Icon } from "../basics/icon.tsx";
import { useAnswer } from "../basics/use-answer.ts";
import { shortTypes } from "./cell-text.ts";
import type { ColumnLayout } from "./column-layout.ts";
import type { GridProps } from "./grid-props.ts";
import type { ColumnChoice } from "./use-grid-menus.ts";

/** Columns that only fly past in a scroll are not profiled. */
const PROFILE_DELAY_MILLISECONDS = 120;

const compact = new Intl.NumberFormat("en", { notation: "compact" });

/** To the nearest percent, but a few are never 0%, and nearly all are never 100%. */
function percentOf(part: number, whole: number): string {
  const percent = Math.round((100 * part) / whole);
  if (percent === 0) return "<1%";
  return percent === 100 && part < whole ? ">99%" : `${percent}%`;
}

const Profile = memo(function Profile({
  field,
  column,
  profile,
  onOpen,
}: { field: GridField; column: number; onOpen: GridProps["onOpenProfile"] } & Required<Pick<GridProps, "profile">>) {
  const ask = useCallback(() => profile(column), [profile, column]);
  const { answer } = useAnswer(ask, PROFILE_DELAY_MILLISECONDS);
  if (!answer || answer.rows === 0) return null;
  const bars = answer.histogram.length > 0 ? answer.histogram : answer.commonest;
  const tallest = Math.max(...bars.map(({ rows }) => rows));
  const distinct = `${answer.estimated ? "≈" : ""}${compact.format(answer.distinct)} distinct`;
  const summary = answer.nulls > 0 ? `${percentOf(answer.nulls, answer.rows)} null` : distinct;
  return (
    <button
      type="button"
      className="grid-profile"
      aria-label={`Profile of ${field.name}: ${summary}`}
      title="Open the profile"
      onClick={() => onOpen?.(column)}
    >
      <span className="grid-bars">
        {bars.map(({ rows }, index) => (
          <span key={index} style={{ height: `${rows > 0 ? Math.max(12, (100 * rows) / tallest) : 0}%` }} />
        ))}
      </span>
      {summary}
    </button>
  );
});

interface HeaderProps extends GridProps {
  columns: number[];
  layout: ColumnLayout;
  height: number;
  choice: ColumnChoice;
}

export function GridHeader(props: HeaderProps) {
  const { menus, choice } = props;
  const { fields, columns, layout, height, sort, onSort, onSelectField, profile, showSource } = props;
  const drag = (event: PointerEvent<HTMLElement>, column: number) => {
    if (!event.currentTarget.hasPointerCapture(event.pointerId)) return;
    layout.resize(column, event.clientX - event.currentTarget.parentElement!.getBoundingClientRect().left);
  };
  return (
    <div role="row" aria-rowindex={1} className="grid-row grid-header" style={{ height }}>
      <div role="columnheader" className="grid-gutter" style={{ width: layout.gutter }} aria-label="Row">
        {showSource && "Source"}
      </div>
      {columns.map((column) => {
        const field = fields[column];
        const order = sort?.column === column ? (sort.descending ? "descending" : "ascending") : undefined;
        return (
          <div
            key={column}
            role="columnheader"
            aria-colindex={column + 2}
            aria-sort={order}
            aria-selected={menus && choice.columns.includes(column)}
            onContextMenu={menus && ((event) => choice.openAtHeading(event, column))}
            className="grid-heading"
            data-mark={field.mark}
            data-numeric={isNumeric(field.readAs ?? field.type) || undefined}
            style={layout.place(column)}
          >
            <div className="grid-title">
              <button
                type="button"
                disabled={!onSelectField && !menus}
                title={onSelectField ? `Show where ${field.name} comes from and goes` : field.name}
                onClick={(event) => {
                  if (!choice.choose(event, column)) onSelectField?.(field);
                }}
              >
                <b>{field.name}</b> <small>{shortTypes[field.readAs ?? field.type]}</small>
                {field.mark && <small className="grid-mark"> {field.mark}</small>}
              </button>
              {onSort && (
                <button
                  type="button"
                  className="grid-sort"
                  aria-label={`Sort by ${field.name}`}
                  onClick={() =>
                    onSort(order === "descending" ? undefined : { column, descending: order === "ascending" })
                  }
                >
                  {order === "descending" ? "↓" : "↑"}
                </button>
              )}
              {menus && (
                <button
                  type="button"
                  className="grid-menu"
                  aria-label={`Menu of ${field.name}`}
                  aria-haspopup="menu"
                  onClick={(event) => choice.openAtHeading(event, column)}
                >
                  <Icon name="chevron-down" size={13} />
                </button>
              )}
            </div>
            {profile && <Profile field={field} column={column} profile={profile} onOpen={props.onOpenProfile} />}
            <span
              className="grid-resizer"
              onPointerDown={(event) => event.currentTarget.setPointerCapture(event.pointerId)}
              onPointerMove={(event) => drag(event, column)}
            />
          </div>
        );
      })}
    </div>
  );
}
