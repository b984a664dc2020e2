import { diffArrays } from "diff";
import type { GridRow } from "../../../shared/api/preview.ts";
import type { ChangedSetting } from "../../../shared/api/repositories.ts";
import { describeChanges } from "../../../shared/change-words.ts";
import type { Hop } from "../../../shared/flow.ts";
import { MAIN } from "../../../shared/flow.ts";
import { counted } from "../../../shared/run-words.ts";
import type { Affected } from "./downstream.ts";
import type { Review, ReviewedRows } from "./review.ts";

export const signs = { added: "+", removed: "-", changed: "~", before: "-", after: "+" };

const CONTEXT_LINES = 2;

/** The lines of a setting that differ, with a few around them. */
export function linesOf({ before, after }: ChangedSetting): { sign: string; text: string }[] {
  const [earlier, later] = [before, after].map((text) => (text === "" ? [] : text.replace(/\n$/, "").split("\n")));
  const lines = diffArrays(earlier, later).flatMap(({ value, added, removed }) =>
    value.map((text) => ({ sign: added ? "+" : removed ? "-" : " ", text })),
  );
  const isNear = (at: number) =>
    lines.slice(Math.max(0, at - CONTEXT_LINES), at + CONTEXT_LINES + 1).some(({ sign }) => sign !== " ");
  return lines.flatMap((line, at) => (isNear(at) ? line : at === 0 || isNear(at - 1) ? { sign: " ", text: "…" } : []));
}

export const describeVersions = ({ difference, from, to }: Review) =>
  difference === "changed" ? `from ${from} to ${to}` : `${difference} in ${to}`;

export function describeHop({ from, output, to, input, disabled }: Hop): string {
  const end = (step: string, port?: string) => (port ? `${step} (${port})` : step);
  return `${end(from, output)} → ${end(to, input)}${disabled ? ", disabled" : ""}`;
}

export function describeAffected({ columns, rows }: Affected): string {
  const names = columns.filter((name) => name !== "*");
  const unnamed =
    names.length < columns.length && `${names.length > 0 ? "other " : ""}columns whose names only the source knows`;
  return [names.join(", "), unnamed, rows && "which rows there are, or their order"].filter(Boolean).join("; ");
}

export const titleOfRows = ({ step, port = MAIN }: ReviewedRows) =>
  `Rows of ${step}${port === MAIN ? "" : ` (${port})`}`;

export function describeRows({ changes, lines = [], error }: ReviewedRows): string {
  if (!changes) return error!;
  const cuts = changes.cuts.map(({ step, rows }) => `the first ${counted(rows, "row")} of ${step}`);
  const shown = lines.filter(({ change }) => change !== "after").length;
  return [
    describeChanges(changes),
    cuts.length > 0 && `This is a sample, from ${cuts.join(" and ")}.`,
    lines.length < changes.lines && `Only ${counted(shown, "row")} shown.`,
  ]
    .filter(Boolean)
    .join(" ");
}

/** Null, empty text and spaces at the ends can be told apart. */
export function cellText({ values, absent }: GridRow, column: number): string {
  const value = values[column];
  if (absent?.includes(column)) return "";
  return typeof value === "string" && /^$|^null$|^\s|\s$|\p{Cc}/u.test(value) ? JSON.stringify(value) : String(value);
}
