import type { TraceOrigin } from "../debug.ts";
import type { Field, JsonValue } from "../fields.ts";
import type { ChangesApi, FullPreviewApi, KeptStep } from "./changes.ts";
import type { Draft } from "./design.ts";
import type { ProfileApi, RowTest } from "./profile.ts";

/** The rows that a grid asks for at once. */
export const PAGE_ROWS = 64;

export interface GridField extends Field {
  mark?: "added" | "changed" | "removed" | "not run";
  /** Of text that a step was to read as another type. Its column is headed and aligned as that type. */
  readAs?: Field["type"];
}

export interface GridRow {
  values: JsonValue[];
  /** As in `orders.csv line 1843`. */
  source?: string;
  origin?: TraceOrigin;
  /** The columns at fault. */
  marked?: number[];
  /** The columns whose values were cut for display. */
  cut?: number[];
  /** In a comparison of two versions. A changed row comes twice: `before`, and then `after`. */
  change?: "added" | "removed" | "before" | "after";
  /** The columns in which the two lines of a changed row differ. */
  differs?: number[];
  /** The columns that this row's version does not have. */
  absent?: number[];
}

/** Which rows of a table are shown, and in what order. */
export interface RowView {
  sort?: { column: number; descending: boolean };
  search?: string;
  where?: RowTest;
}

/** The rows of one output, which stay on the engine's side. */
export interface PreviewTable {
  id: string;
  port: string;
  fields: GridField[];
  rowCount: number;
  firstRows: GridRow[];
}

export interface Preview {
  /** Each output, then `rejected`. None if there is a `failure`. */
  tables: PreviewTable[];
  /** The rows that arrive at the main input. */
  input?: PreviewTable;
  /** The step that keeps rows from being shown: this one, or one before it. */
  failure?: { step: string; message: string };
  /** The steps whose rows were cut short, and to how many.  */
  cuts: { step: string; rows: number }[];
  /** The steps that grouped or sorted only a sample, or matched rows against one. */
  partial: string[];
  /** The steps whose kept rows were used in their place. */
  kept: KeptStep[];
  /** The step has effects, so its rows only passed through. */
  notRun: boolean;
  /** Why the first rejected row failed. */
  firstFailure?: string;
  /** What the step logged. */
  messages: string[];
}

export interface PreviewApi extends ProfileApi, ChangesApi, FullPreviewApi {
  /**
   * The rows of a step, from the first `rows` of each source. It writes nothing and needs trust. A later call ends
   * this one, which then gives nothing. With `hopTo`, only the rows that are dealt to that step count.
   */
  preview(draft: Draft, step: string, rows: number, hopTo?: string): Promise<Preview | undefined>;
  stopPreview(): Promise<void>;
  countPreviewRows(table: string, view: RowView): Promise<number>;
  /** Long values are cut, unless they are wanted `whole`. */
  previewRows(table: string, view: RowView, start: number, count: number, whole?: boolean): Promise<GridRow[]>;
}
