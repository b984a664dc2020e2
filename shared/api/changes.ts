import type { Draft } from "./design.ts";
import type { GridField, GridRow, Preview } from "./preview.ts";
import type { Scanned } from "./profile.ts";

/** All the rows of a step, stored so that previews need not make them again. */
export interface KeptStep extends Pick<Scanned<never>, "failed" | "notRun"> {
  step: string;
  /** When its sources were read. */
  keptAt: number;
  rows: number;
  bytes: number;
}

export interface KeptSteps {
  kept: KeptStep[];
  dropped: { step: string; reason: string }[];
}

export interface TrialStep {
  step: string;
  read: number;
  written: number;
  rejected: number;
  firstFailure?: string;
  /** Nothing takes its failing rows, so they would stop a real run. */
  stops: boolean;
  /** It has effects, so its rows only passed through. */
  notRun: boolean;
  keptAt?: number;
}

export interface Trial {
  milliseconds: number;
  steps: TrialStep[];
  /** The rows that were lost before they could be kept. */
  failedEarlier: KeptStep["failed"];
}

/** How the rows of one output differ between two versions of a flow. */
export interface RowChanges {
  /** The later version's, then those that only the earlier one has. */
  fields: GridField[];
  columns: { added: string[]; removed: string[]; retyped: string[]; reordered: boolean };
  rows: { added: number; removed: number; changed: number; same: number; reordered: boolean };
  /** The columns by which changed rows were paired, if it was not by where they came from. */
  key?: string[];
  /** A changed row takes two lines: as it was, and as it is. */
  lines: number;
  /** The first column that has something to show, or -1. */
  firstColumn: number;
  cuts: Preview["cuts"];
}

export interface ChangeSubject {
  step: string;
  /** Its name in the earlier version. */
  earlierStep: string;
  port: string;
  hopTo?: string;
}

export interface ChangesApi {
  /** Compares a step's preview with that of an earlier version of the flow. A later preview ends it. */
  compareRows(
    draft: Draft,
    earlier: Draft["flow"],
    subject: ChangeSubject,
    rows: number,
  ): Promise<(RowChanges & { id: string }) | undefined>;
  changedRows(id: string, start: number, count: number, whole?: boolean): Promise<GridRow[]>;
  /** Kept rows that no longer fit the draft are deleted, and named with the reason. */
  keptSteps(draft: Draft): Promise<KeptSteps>;
  dropKeptRows(file: string, step: string): Promise<void>;
}

/** Both are scans, which are watched and stopped by their `id`. They give nothing if they were stopped. */
export interface FullPreviewApi {
  keepRows(id: string, draft: Draft, step: string): Promise<KeptStep | undefined>;
  /** Takes all rows through the whole flow, from kept rows where there are any. As a preview, it writes nothing. */
  trialRun(id: string, draft: Draft): Promise<Trial | undefined>;
}
