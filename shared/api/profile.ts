import type { JsonValue } from "../fields.ts";
import type { Draft } from "./design.ts";
import type { GridField, GridRow } from "./preview.ts";

/** Picks rows by their value in one column. A time's bounds are in microseconds since 1970. */
export type ValueTest =
  | { equals: JsonValue }
  /** Stands for a value that is too long to send. */
  | { digest: string }
  | { pattern: string }
  | { from?: number; above?: number; below?: number };

export interface RowTest {
  column: number;
  test: ValueTest;
}

/** One bar of a profile: the rows that pass a test. */
export interface Share {
  label: string;
  rows: number;
  estimated?: boolean;
  test: ValueTest;
}

export interface ColumnProfile {
  rows: number;
  nulls: number;
  empty: number;
  distinct: number;
  /** There are too many different values to count each, so `distinct` and `quartiles` are estimates. */
  estimated: boolean;
  range?: [least: string, most: string];
  quartiles?: string[];
  commonest: Share[];
  /** Of numbers and times. */
  histogram: Share[];
  /** Of text: the commonest. */
  patterns: Share[];
  /** Numbers and times far from the middle half, or the rarest patterns of text. */
  outliers: Share[];
}

export const aggregates = ["count", "sum", "average", "least", "most"] as const;
export const timeUnits = ["minute", "hour", "day", "month", "year"] as const;

/** Fields are given by position. */
export interface ChartQuery {
  kind: "bars" | "lines" | "points";
  x: number;
  /** Not needed for a count. */
  y?: number;
  /** Points have none: each is a row. */
  aggregate: (typeof aggregates)[number];
  /** Each of its values gets a series. */
  split?: number;
  /** The shortest interval that times are grouped by. */
  per?: (typeof timeUnits)[number];
}

export interface ChartData {
  query: ChartQuery;
  xTitle: string;
  yTitle: string;
  /** What `x` is in the points: a position in `labels`, a number, or microseconds since 1970. */
  axis: "labels" | "numbers" | "times";
  /** Unless the chart is of points, each series has a point for each label. */
  labels: string[];
  series: { name: string; points: { x: number; y: number | null }[] }[];
  /** What the chart leaves out. */
  notes: string[];
}

/** The rows of one output or, with `hopTo`, those of them that go to that step. */
export interface ScanSubject {
  step: string;
  port: string;
  hopTo?: string;
  /** As the preview had them. The scan is refused if they have changed. */
  fields: GridField[];
}

export interface ScanProgress {
  rows: number;
  /** How far the slowest source that knows its size has come, from 0 to 1. */
  fraction?: number;
}

export interface MatchingRows {
  /** The first of them, with long values cut. */
  rows: GridRow[];
  /** By position, the rows that had a value cut. */
  whole: Record<number, GridRow>;
  hasMore: boolean;
}

export interface ScanAnswers {
  profile: ColumnProfile[];
  chart: ChartData;
  rows: MatchingRows;
}

export type ScanRequest = { kind: "profile" } | { kind: "chart"; query: ChartQuery } | { kind: "rows"; where: RowTest };

export interface Scanned<Answer> {
  answer: Answer;
  rows: number;
  /** The rows that failed on the way, and so are not among `rows`. */
  failed: { step: string; rows: number }[];
  /** The steps with effects, which only passed their rows on. */
  notRun: string[];
}

export interface ProfileApi {
  profileColumn(table: string, column: number): Promise<ColumnProfile>;
  chartPreview(table: string, query: ChartQuery): Promise<ChartData>;
  /** Reads all the rows of a step, as a preview: it writes nothing and needs trust. A stopped scan gives nothing. */
  scanRows<Request extends ScanRequest>(
    id: string,
    draft: Draft,
    subject: ScanSubject,
    request: Request,
  ): Promise<Scanned<ScanAnswers[Request["kind"]]> | undefined>;
  /** Nothing once the scan has ended. A scan that nobody asks after is stopped, as its window has gone. */
  scanProgress(id: string): Promise<ScanProgress | undefined>;
  stopScan(id: string): Promise<void>;
  savePicture(file: string, png: Uint8Array): Promise<void>;
}
