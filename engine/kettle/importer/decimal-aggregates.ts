// Aggregates of a BigNumber whose last digits can differ from Kettle's.
import { reachable } from "../../../shared/graph.ts";
import type { Drawn } from "./chain-differences.ts";
import { typeOf } from "./chain-differences.ts";
import type { StatedTypes } from "./stated-types.ts";

const WRITES_TABLE = /^(TableOutput|InsertUpdate|Update|SynchronizeAfterMerge|DimensionLookup)$/;

/** Where a grouping step may give another result in Kettle for that reason. */
export function decimalAggregates(name: string, { nodes, hops }: Drawn, types: StatedTypes): string[] {
  const later = [...reachable(hops, name, "downstream")].flatMap((step) => nodes.get(step) ?? []);
  const isStored = later.some((node) => WRITES_TABLE.test(typeOf(node)));
  const aggregates = nodes.get(name)!.all("fields/field");
  return aggregates.flatMap((item) => {
    const subject = item.text("subject");
    if ((types.get(subject) ?? "decimal") !== "decimal") return [];
    const opening = `${types.has(subject) ? "As" : "If"} ${subject} is a BigNumber, "${item.text("aggregate")}"`;
    if (/^(MEDIAN|PERCENTILE)$/.test(typeOf(item)))
      return `${opening} is exact, where Kettle keeps a float's last digits`;
    return isStored && /^(CUM_)?SUM$/.test(typeOf(item))
      ? `${opening} may have other zeros at the end than in Kettle, which a column with no fixed scale shows`
      : [];
  });
}
