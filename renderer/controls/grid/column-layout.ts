import { useMemo, useState } from "react";
import type { GridField, GridRow } from "../../../shared/api/preview.ts";
import { shortTypes } from "./cell-text.ts";

const CHARACTER = 7.3;
const BUTTONS = 26;
const PADDING = 22;
const [NARROWEST, USUAL, WIDEST] = [40, 116, 340];

const textWidth = (texts: unknown[]) =>
  Math.min(WIDEST, Math.ceil(Math.max(0, ...texts.map((text) => String(text).length)) * CHARACTER + PADDING));

export type ColumnLayout = ReturnType<typeof useColumnLayout>;

/** Columns fit the first rows that are seen, and keep their widths from then on unless they are dragged. */
export function useColumnLayout(
  fields: GridField[],
  shape: string,
  rows: GridRow[],
  showSource: boolean | undefined,
  rowCount: number,
) {
  const [fitted, setFitted] = useState<{ shape: string; widths: number[]; source: number }>();
  const [dragged, setDragged] = useState(new Map<string, number>());
  if (fitted?.shape !== shape && rows.length > 0) {
    const widths = fields.map((_, column) => textWidth(rows.map(({ values }) => values[column])));
    setFitted({
      shape,
      widths,
      source: textWidth(rows.map(({ source = "", change }) => `${source}00${change ? "00" : ""}`)),
    });
  }
  const known = fitted?.shape === shape ? fitted : undefined;
  const gutter = showSource ? Math.max(USUAL, known?.source ?? 0) : textWidth([rowCount.toLocaleString("en")]);
  const starts = useMemo(() => {
    let end = gutter;
    const ends = fields.map(({ name, type, readAs = type, mark }, column) => {
      const heading = textWidth([`${name} ${shortTypes[readAs]}${mark ? ` ${mark}` : ""}`]) + BUTTONS;
      return (end += dragged.get(name) ?? Math.max(USUAL, heading, known?.widths[column] ?? 0));
    });
    return [gutter, ...ends];
  }, [fields, gutter, dragged, known]);
  return {
    isFitted: known !== undefined,
    gutter,
    /** Where each column starts, and where the last one ends. */
    starts,
    place: (column: number) => ({ left: starts[column], width: starts[column + 1] - starts[column] }),
    columnsBetween: (left: number, right: number) =>
      [...fields.keys()].filter((column) => starts[column + 1] > left && starts[column] <= right),
    resize: (column: number, width: number) =>
      setDragged(new Map(dragged).set(fields[column].name, Math.max(NARROWEST, width))),
  };
}
