import type { Lineage } from "../../../shared/lineage.ts";
import { aroundColumns, aroundDataset, aroundFlow } from "../../../shared/lineage-focus.ts";

/** What the map is about. With none, it is the whole project. */
export type Subject =
  | { dataset: string; column?: string; flow?: never }
  | { flow: string; dataset?: never; column?: never };

export const datasetIcons = { table: "table-2", file: "file-text", service: "globe" };

export const titleOf = ({ flow, dataset, column }: Subject) => flow ?? (column ? `${dataset}.${column}` : dataset);

export function around(lineage: Lineage, subject?: Subject): Lineage {
  if (!subject) return lineage;
  if (subject.flow !== undefined) return aroundFlow(lineage, subject.flow);
  const { dataset, column } = subject;
  return column === undefined ? aroundDataset(lineage, dataset) : aroundColumns(lineage, [{ dataset, column }]);
}
