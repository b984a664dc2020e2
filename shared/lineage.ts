import type { FlowKind } from "./flow.ts";

export type DatasetKind = "table" | "file" | "service";

/** The name of a column that stands for all those whose names are not known, as in `SELECT *`. */
export const ALL = "*";

/** A step or entry. Its flow is a path in the repository. */
export interface StepPlace {
  flow: string;
  step: string;
}

export interface ColumnPlace {
  dataset: string;
  column: string;
}

/** A table, file or service. */
export interface LineageDataset {
  /** As in `shop.orders` or `data/orders.csv`. No two have the same. */
  id: string;
  kind: DatasetKind;
  /** As OpenLineage names it. Missing if its name has a variable with no value, or comes from rows. */
  namespace?: string;
  name?: string;
  columns: string[];
  /** Of a pattern: the files that flows write and that it matches. */
  includes?: string[];
  /** Of a pattern: some of the files that runs have found for it. */
  files?: string[];
}

export interface Use extends StepPlace {
  action: "reads" | "writes";
  dataset: string;
  columns: string[];
  /** The columns, in lower case, that `*` does not stand for. */
  except?: string[];
  /** Of a read: the columns that may be this table's or another's. */
  maybe?: string[];
  /** Of a write: the datasets that its rows come from or depend on. */
  from?: string[];
  /** When the last run that did it began. */
  lastRun?: string;
}

/** The step writes `to` from `from`. */
export interface Link extends StepPlace {
  from: ColumnPlace;
  to: ColumnPlace;
  how: "copied" | "derived";
  /** It was found through a `*`, so it holds if the source has such a column. */
  byName?: boolean;
  except?: string[];
  read: StepPlace;
  /** The steps in between that change or rename the values. */
  through: StepPlace[];
}

/** A column whose origin cannot be told or, with no `to`, a step that may read and write more than is shown. */
export interface Unknown extends StepPlace {
  reason: string;
  to?: ColumnPlace;
  /** The columns that cannot be ruled out as its origin. */
  maybe?: ColumnPlace[];
}

export interface Lineage {
  flows: { path: string; kind: FlowKind }[];
  datasets: LineageDataset[];
  uses: Use[];
  links: Link[];
  unknown: Unknown[];
  calls: (StepPlace & { runs: string })[];
  /** Flows that cannot be opened, and sources that cannot be asked. */
  problems: string[];
}
