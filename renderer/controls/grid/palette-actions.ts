import { useEffect } from "react";
import type { MenuItem } from "../basics/menu.tsx";
import type { CellSelection } from "./cell-selection.ts";
import { edgesOf, range } from "./cell-selection.ts";
import type { GridMenus, GridProps } from "./grid-props.ts";
import type { GridView } from "./use-grid-view.ts";

export const MOST_MENU_ROWS = 200;

interface Action {
  label: string;
  icon?: string;
  run(): unknown;
}

let offer: (() => Action[]) | undefined;

/** What the menus of the grid in view can do, as one list. */
export const gridActions = () => offer?.() ?? [];

const flattened = (items: MenuItem[], prefix: string, outerIcon?: string): Action[] =>
  items.flatMap(({ label, icon = outerIcon, disabled, run, items: inner }) => {
    if (inner) return flattened(inner, `${prefix}${label} › `, icon);
    return run && !disabled ? [{ label: prefix + label, icon, run }] : [];
  });

function cellActions({ fetchRows }: GridProps, menus: GridMenus, view: GridView, selection: CellSelection): Action[] {
  const { top, bottom, left, right } = edgesOf(selection);
  if (bottom - top >= MOST_MENU_ROWS) return [];
  const inView = range(top, bottom).flatMap((row) => view.rowAt(row) ?? []);
  if (inView.length <= bottom - top) return [];
  const actionsOn = (rows: typeof inView) => {
    const own = menus.ofCells(range(left, right), rows, top).filter(({ items }) => !items);
    return flattened(own, "");
  };
  return actionsOn(inView).map((action) => ({
    ...action,
    // The values in view may be cut short, so the action is made again from the whole ones.
    async run() {
      const whole = await fetchRows(top, bottom - top + 1, true);
      await actionsOn(whole)
        .find(({ label }) => label === action.label)
        ?.run();
    },
  }));
}

/** Offers the actions on the selected cells and the `chosen` columns, and then those on each other column. */
export function usePaletteActions(props: GridProps, view: GridView, chosen: number[], selection?: CellSelection): void {
  useEffect(() => {
    const { menus, fields } = props;
    if (!menus) return undefined;
    offer = () => {
      const { left = 0, right = -1 } = selection ? edgesOf(selection) : {};
      const first = chosen.length > 0 ? chosen : range(left, right);
      const others = fields
        .map((_, column) => [column])
        .filter(([column]) => first.length !== 1 || first[0] !== column);
      const ofColumns = (first.length > 0 ? [first, ...others] : others).flatMap((columns) => {
        const subject = columns.length > 1 ? `${columns.length} selected columns` : `Column ${fields[columns[0]].name}`;
        return flattened(menus.ofColumns(columns, selection?.focus[0] ?? view.viewport.first), `${subject}: `);
      });
      return [...(selection ? cellActions(props, menus, view, selection) : []), ...ofColumns];
    };
    return () => (offer = undefined);
  });
}
