import type { CheckResult } from "./checks.ts";
import type { Field, JsonValue } from "./fields.ts";

/** From quietest to loudest. A run at one level keeps the lines of that level and those before it. */
export const logLevels = ["nothing", "error", "minimal", "basic", "detailed", "debug", "row"] as const;

export type LogLevel = (typeof logLevels)[number];

export interface LogLine {
  /** Milliseconds since 1970. */
  time: number;
  level: Exclude<LogLevel, "nothing">;
  warning?: boolean;
  flow: string;
  step?: string;
  message: string;
  /** The id of the child run that logged it, if it is not the run's own line. */
  childRun?: string;
}

export type RunStatus = "success" | "failure" | "stopped";

/** What a run is given, from the window, the command line or the library alike. */
export interface RunInputs {
  parameters?: Record<string, string>;
  variables?: Record<string, string>;
  arguments?: string[];
  /** One of the project's named environments. */
  environment?: string;
  logLevel?: LogLevel;
  /** The parameters and variables that a server's caller, or a file's sender, has chosen. They may not change SQL. */
  fromOutside?: string[];
}

/** What tells one run of a flow from another. */
export type RunValues = Pick<RunInputs, "parameters" | "arguments" | "environment">;

/** The inputs that an earlier run had, and from those given now, the passwords that were not stored. */
export const asInEarlierRun = (earlier: RunInputs, given: RunInputs): RunInputs => ({
  parameters: { ...given.parameters, ...earlier.parameters },
  variables: { ...given.variables, ...earlier.variables },
  arguments: earlier.arguments?.map((value, index) => value || (given.arguments?.[index] ?? "")),
  environment: earlier.environment,
  logLevel: given.logLevel,
});

/** Why a row failed. It reads as `field "value" reason (detail)`. */
export interface Failure {
  /** The same words for every row with this cause, as in `is not a decimal`. Rows are grouped by it. */
  reason: string;
  /** A constant for programs, as in `NOT_A_DECIMAL`. */
  code: string;
  field?: string;
  value?: string;
  /** What differs from row to row, or what was expected. */
  detail?: string;
  /** The whole description, in the user's own words. */
  message?: string;
}

export const SHOWN_CHARACTERS = 80;

export function describeFailure({ field, value, reason, detail, message }: Failure): string {
  if (message) return message;
  const shown = value !== undefined && value.length > SHOWN_CHARACTERS ? `${value.slice(0, SHOWN_CHARACTERS)}…` : value;
  const subject = `${field ? `${field} ` : ""}${shown === undefined ? "" : `${JSON.stringify(shown)} `}`;
  return detail ? `${subject}${reason} (${detail})` : subject + reason;
}

/** A file, query or step that rows come from. */
export interface RowSource {
  step: string;
  /** As messages name it: `orders.csv`. */
  label: string;
  unit: "line" | "row";
  /** The absolute path, if it is a file. */
  file?: string;
  /** Which version of that file was read. */
  stamp?: string;
  /** In a sheet: by field, the letters of its column. */
  letters?: Record<string, string>;
  dropped?: DroppedSource;
}

/** A table in a file of a drop folder, and all that it takes to read it again. */
export interface DroppedTable {
  format: "text" | "workbook" | "json";
  label: string;
  headings: string[];
  encoding: string;
  separator?: string;
  sheet?: string;
  /** The earlier sheets whose rows it seems to go on with, under no headings. */
  continues?: string[];
  /** The text of the cells above it. */
  titles?: string[];
  /** In JSON: the path of the rows, and those of each heading, whose key may be spelt in several ways. */
  rows?: string;
  paths?: string[][];
  /** JSON rows that share lines are numbered in turn. */
  isCounted?: boolean;
}

export interface DroppedSource {
  /** The hash of the file's content, and where the file may be moved to. */
  digest: string;
  movedTo: string[];
  /** Missing where the file could not be read. */
  table?: DroppedTable;
  /** By field: its place among the headings, and how this file spells it. */
  columns: Record<string, number>;
  spellings: Record<string, Partial<Field>>;
  /** Its rows go only to tables with keys, where a retry neither doubles a row nor undoes a later one. */
  checksRetries?: boolean;
}

/** Totals so far. Once a step has finished, `read + added = written + rejected + filtered + merged`. */
export interface StepCounts {
  /** From hops, side inputs aside. */
  read: number;
  /** Passed on, or ended here because this is a last step. */
  written: number;
  /** Made by the step: read from outside, generated or multiplied. */
  added: number;
  rejected: number;
  filtered: number;
  merged: number;
  /** Read from a file, database or service. */
  input: number;
  /** Written to a file, database or service. */
  output: number;
  /** Changed in a database. */
  updated: number;
  errors: number;
}

export interface StepMetrics extends StepCounts {
  step: string;
  copy: number;
  state: "idle" | "running" | "finished" | "failed" | "stopped";
  /** Only of a step that changes a table's rows. The deleted are among the `updated`. */
  deleted?: number;
  onlyDeletes?: boolean;
  unchanged?: number;
  /** Rows in the hops into and out of the step. */
  inputBuffer: number;
  outputBuffer: number;
  /** Milliseconds at work, held up by a full hop, and waiting for rows. Work on threads is averaged over them. */
  busy: number;
  blocked: number;
  waiting: number;
  /** From 0 to 1, for a source that knows its size. */
  progress?: number;
}

export interface Monitored {
  successRows: Record<string, JsonValue>[];
  successCount: number;
  errorRows: Record<string, JsonValue>[];
  errorCount: number;
}

/** Some of a monitored step's rows: those that it wrote, or those that failed, with their error fields. */
export interface MonitoredRows {
  step: string;
  kind: "success" | "error";
  rows: Record<string, JsonValue>[];
}

/** A small table in which an entry of a job says what it has done or found, with remarks in full sentences. */
export interface EntryReport {
  columns: string[];
  rows: (string | number | null)[][];
  notes: string[];
}

/** What `samovar run --json` prints and the library returns. */
export interface RunResult {
  status: RunStatus;
  log: string;
  monitored: Record<string, Monitored>;
  /** Rows that were set aside, if any. */
  rejected?: number;
  /** What the checks of the run and of its children found, if it has any. */
  checks?: CheckResult[];
  /** Of a job, by entry. */
  reports?: Record<string, EntryReport>;
  /** The named outputs of an action sequence. */
  outputs?: Record<string, string | number | Record<string, JsonValue>[]>;
}
