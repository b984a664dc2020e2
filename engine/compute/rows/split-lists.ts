import { grown } from "../../data/grow.ts";
import { TextColumn } from "../../data/text-column.ts";
import { findBytes } from "../../data/text-search.ts";

/** Gives the parts of each list, and the row of each part. A null or empty list has one part, which is null. */
export type Splitter = (lists: TextColumn) => { rows: Int32Array; parts: TextColumn };

export function splitAtText(separator: string): Splitter {
  const mark = Buffer.from(separator);
  return ({ slices: { bytes, starts, ends } }) => {
    let [rows, partStarts, partEnds] = [0, 0, 0].map(() => new Int32Array(starts.length * 2));
    let count = 0;
    for (let row = 0; row < starts.length; row++) {
      const isEmpty = starts[row] === ends[row];
      for (let at = starts[row], found = 0; found >= 0; at = found + mark.length, count++) {
        if (count === rows.length)
          [rows, partStarts, partEnds] = [rows, partStarts, partEnds].map((each) => grown(each, rows.length + 1));
        found = isEmpty ? -1 : findBytes(bytes, at, ends[row], mark, 0, mark.length);
        rows[count] = row;
        partStarts[count] = isEmpty ? -1 : at;
        partEnds[count] = isEmpty ? -1 : found < 0 ? ends[row] : found;
      }
    }
    const parts = { bytes, starts: partStarts.subarray(0, count), ends: partEnds.subarray(0, count) };
    return { rows: rows.subarray(0, count), parts: TextColumn.fromSlices(parts) };
  };
}

/** The pattern must be global. Its groups are not parts, and an empty match at the start makes no empty part. */
export const splitAtPattern =
  (pattern: RegExp): Splitter =>
  ({ strings }) => {
    const rows: number[] = [];
    const parts: (string | null)[] = [];
    strings.forEach((list, row) => {
      let at = 0;
      for (const match of list ? list.matchAll(pattern) : []) {
        if (match.index + match[0].length === 0) continue;
        parts.push(list!.slice(at, match.index));
        at = match.index + match[0].length;
      }
      parts.push(list ? list.slice(at) : null);
      while (rows.length < parts.length) rows.push(row);
    });
    return { rows: Int32Array.from(rows), parts: TextColumn.fromStrings(parts) };
  };
