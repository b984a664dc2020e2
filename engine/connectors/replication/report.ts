import type { EntryReport } from "../../../shared/run.ts";
import { formatCount } from "../../../shared/run-words.ts";
import type { Followed } from "./follow-table.ts";
import { expectedRows } from "./follow-table.ts";

export const agrees = (followed: Followed) => followed.copyRows === expectedRows(followed) && !followed.keysDiffer;

function methodOf({ table: { existing, isLive, condition } }: Followed): string {
  if (!isLive) return existing ? "First copy, resumed" : "First copy";
  return condition === undefined ? "Compared" : "Cursor";
}

export function describeMismatch(followed: Followed): string {
  const { table, copyRows } = followed;
  const found = `The table ${table.copy.reference} has ${formatCount(copyRows)} rows`;
  const cause = "Something else may have written to it, such as a trigger";
  if (copyRows === expectedRows(followed)) return `${found} as its source does, but with other keys. ${cause}`;
  return `${found}, where its source calls for ${formatCount(expectedRows(followed))}. ${cause}`;
}

/** A table's counts as a line of the log. */
export function describeCounts(followed: Followed): string {
  const { table, counts, sourceRows, copyRows } = followed;
  const { inserted, updated, deleted, setAside, kept } = counts;
  const figures = {
    "in the source": sourceRows,
    inserted,
    updated,
    deleted,
    "set aside": setAside,
    kept,
    "in the copy": copyRows,
  };
  const shown = Object.entries(figures).filter(([name, count]) => count > 0 || name.startsWith("in the"));
  const list = shown.map(([name, count]) => `${formatCount(count)} ${name}`).join(", ");
  return `${table.plan.name} (${methodOf(followed).toLowerCase()}): ${list}`;
}

export function notesOf({ table, counts }: Followed): string[] {
  const { notes, notCarried } = table.source;
  const stale = `The copy still has an earlier version of ${formatCount(counts.stale)} of the rows that were set aside.`;
  return [
    ...notes,
    ...(counts.stale > 0 ? [stale] : []),
    ...(notCarried.size > 0 ? [`Not carried: ${[...notCarried].join("; ")}.`] : []),
  ].map((note) => `${table.plan.name}: ${note}`);
}

export function reportOf(all: Followed[], notes: string[]): EntryReport {
  const keeps = all.some(({ table }) => table.plan.deletes === "keep");
  const gone = keeps ? "Kept" : "Deleted";
  return {
    columns: ["Table", "Method", "Source", "Inserted", "Updated", gone, "Set aside", "Target", "Reconciled"],
    rows: all.map((followed) => {
      const { inserted, updated, deleted, kept, setAside } = followed.counts;
      const counts = [followed.sourceRows, inserted, updated, deleted + kept, setAside, followed.copyRows];
      return [followed.table.plan.name, methodOf(followed), ...counts, agrees(followed) ? "Yes" : "No"];
    }),
    notes: [...notes, ...all.flatMap(notesOf)],
  };
}
