import type { RowChanges } from "./api/changes.ts";
import { counted, formatCount, nounFor } from "./run-words.ts";

/** As in `3 rows changed, 1 removed, 996 the same. Column added: total.` */
export function describeChanges({ rows, columns, key }: RowChanges): string {
  const kinds = (["changed", "added", "removed"] as const).filter((kind) => rows[kind] > 0);
  const counts = kinds.map((kind, at) => `${at === 0 ? counted(rows[kind], "row") : formatCount(rows[kind])} ${kind}`);
  const ofColumns = (["added", "removed", "retyped"] as const)
    .filter((kind) => columns[kind].length > 0)
    .map((kind) => `${nounFor(columns[kind].length, "Column")} ${kind}: ${columns[kind].join(", ")}.`);
  const sentences = [
    kinds.length > 0 && `${counts.join(", ")}, ${formatCount(rows.same)} the same.`,
    ...ofColumns,
    columns.reordered && "The columns are in another order.",
    rows.reordered && "The rows are in another order.",
    key && `Rows are paired by ${key.join(", ")}.`,
  ].filter(Boolean);
  if (kinds.length === 0)
    sentences.push(`No ${sentences.length > 0 ? "other " : ""}difference in ${counted(rows.same, "row")}.`);
  return sentences.join(" ");
}
