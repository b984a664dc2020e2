import type { Column } from "../../data/column.ts";
import { asText } from "../../data/column.ts";
import { NumberColumn } from "../../data/number-column.ts";
import { slicesToStrings } from "../../data/slices.ts";
import { TextColumn } from "../../data/text-column.ts";
import { noSlices } from "../../data/written-text.ts";

/**
 * A script's column, in which each value that is still the incoming one is as it was written. `rows` has the incoming row
 * of each.
 */
export function withUntouched(made: Column, incoming: Column | undefined, rows: Int32Array): Column {
  if (made === incoming || !(incoming instanceof NumberColumn) || !incoming.written) return made;
  const before = incoming.take(rows);
  const { bytes, starts, ends } = before.written!;
  if (made.type === "text" && incoming.type === "decimal") {
    const written = slicesToStrings(before.written!);
    return TextColumn.fromStrings(
      asText(made).strings.map((text, row) => (text === String(before.get(row)) ? (written[row] ?? text) : text)),
    );
  }
  if (!(made instanceof NumberColumn) || made.type !== incoming.type) return made;
  const kept = new NumberColumn(made.type, made.values, made.wide, before.decimals && new Int8Array(rows.length));
  const written = (kept.written = noSlices(bytes, rows.length));
  for (let row = 0; row < rows.length; row++) {
    if (made.get(row) !== before.get(row)) continue;
    written.starts[row] = starts[row];
    written.ends[row] = ends[row];
    if (kept.decimals) kept.decimals[row] = before.decimals![row];
  }
  return kept;
}
