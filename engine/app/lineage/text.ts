import type { ColumnPlace, Lineage, StepPlace, Use } from "../../../shared/lineage.ts";
import { groupBy } from "../../base/groups.ts";

const placeOf = ({ flow, step }: StepPlace) => `${flow} › ${step}`;
const columnOf = ({ dataset, column }: ColumnPlace) => `${dataset}.${column}`;

function useLine({ action, columns, maybe, lastRun, ...place }: Use): string {
  const listed = [columns.join(", "), maybe && `perhaps ${maybe.join(", ")}`].filter(Boolean).join("; ");
  const verb = action === "reads" ? "read by" : "written by";
  return `  ${verb} ${placeOf(place)}${listed && `: ${listed}`}${lastRun ? ` (last run ${lastRun.slice(0, 10)})` : ""}\n`;
}

/** Each dataset with the steps that use it and the origin of its columns, and then what is unknown. */
export function* lineageText({ datasets, uses, links, unknown }: Lineage): Generator<string> {
  const usesOf = groupBy(uses, ({ dataset }) => dataset);
  const linksOf = groupBy(links, ({ to }) => to.dataset);
  for (const { id, kind, includes = [] } of datasets) {
    yield `${id} (${kind})\n`;
    for (const file of includes) yield `  includes ${file}\n`;
    yield* (usesOf.get(id) ?? []).map(useLine);
    for (const [column, own] of groupBy(linksOf.get(id) ?? [], ({ to }) => to.column)) {
      const sources = own.map(
        ({ from, how, byName }) => `${columnOf(from)}${how === "derived" ? " (derived)" : byName ? " (by name)" : ""}`,
      );
      yield `  ${column} ← ${[...new Set(sources)].join(", ")}\n`;
    }
  }
  if (unknown.length > 0) yield `${datasets.length > 0 ? "\n" : ""}Unknown\n`;
  for (const { to, reason, maybe, ...place } of unknown) {
    const perhaps = maybe ? `. It may come from ${maybe.map(columnOf).join(", ")}` : "";
    yield `  ${to ? `${columnOf(to)}, in ` : ""}${placeOf(place)}: ${reason}${perhaps}\n`;
  }
}
