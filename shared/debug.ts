import type { Field, JsonValue } from "./fields.ts";
import type { Settings } from "./flow.ts";
import type { Failure } from "./run.ts";

/** On a step, it stops at rows that leave the step, or that enter it if it writes somewhere. */
export interface Breakpoint {
  step: string;
  /** Makes it a breakpoint on the hop from this step to `step`. */
  from?: string;
  /** An expression on the row's fields. With none, every row stops. */
  condition?: string;
}

export interface DebugSettings {
  breakpoints: Breakpoint[];
  pauseOnFailure: boolean;
}

export const usualDebugSettings: DebugSettings = { breakpoints: [], pauseOnFailure: true };

/** A row that the debugger holds. No step after it has seen it. */
export interface Pause {
  id: number;
  step: string;
  /** Set when the row is in the hop from this step. */
  from?: string;
  /** The output that it is leaving by, if the step has several. */
  output?: string;
  why: "breakpoint" | "next-row" | "failure";
  /** As in `orders.csv line 1843`. */
  place?: string;
  fields: Field[];
  values: JsonValue[];
  failures: Failure[];
  /** The step's settings as the run has them. */
  settings: Settings;
  /** Which rows new settings would reach, as in `from this row on`. */
  settingsApply: string;
  /** Those of the other steps, which cannot be changed at this pause. */
  otherSettings: [step: string, settings: Settings][];
  /** Why the step's settings cannot be changed in the middle of this run, if they cannot. */
  whyFixedSettings?: string;
  /** For a row that a step has worked on: the incoming fields whose edit makes it work on the row again. */
  reworkedFor?: string[];
  /** Why a failing row can only be skipped, if so. */
  whyNoRetry?: string;
}

export interface Resumption {
  /** Sets a failing row aside, or leaves a row at a breakpoint out. Otherwise the row goes on, or is tried again. */
  skip?: boolean;
  /** Pause again at the next row in the same place. */
  nextRow?: boolean;
  /** New values by field, spelt as `Pause.values` are. */
  values?: Record<string, string | null>;
  /** The step's settings from this row on. */
  settings?: Settings;
}

/** Something that the user did to a run in the debugger, and that a replay would not do. */
export interface Intervention {
  act: "skipped" | "edited" | "settings";
  step: string;
  /** The step had worked on the row. */
  leaving: boolean;
  origin?: TraceOrigin;
}

/** The rows to trace: one that a run or a preview has met, or those with a value. */
export type TraceQuery = { origin: TraceOrigin; inPreview?: boolean } | { field: string; value: string };

export interface TraceOrigin {
  step: string;
  label: string;
  unit: "line" | "row";
  file?: string;
  position: number;
}

/** What one step did with a traced row. */
export interface TraceStop {
  step: string;
  fate: "passed" | "written" | "filtered" | "merged" | "rejected" | "looked-up" | "not-run" | "skipped" | "unknown";
  /** The output that it left by, if the step has several. */
  output?: string;
  fields: Field[];
  /** Usually one; a step may make several of a row. */
  rows: JsonValue[][];
  /** The fields that the step added or changed. */
  changed: string[];
  /** Why it was rejected, or why its fate is unknown. */
  reason?: string;
  /** The run itself recorded this. */
  recorded?: boolean;
  /** Why the run may have done something else than the replay. */
  doubt?: string;
  /** It happened in a retry. */
  retried?: boolean;
}

export interface RowTrace {
  origin?: TraceOrigin;
  stops: TraceStop[];
  /** Where it ended, or why that cannot be known. */
  verdict: string;
}

export interface Trace {
  rows: RowTrace[];
  /** Other rows match too. */
  more: boolean;
  /** What makes the replay less than the run: a changed source, or steps that were not run. */
  caveats: string[];
  /** With no rows: why the run may have had one all the same. */
  doubt?: string;
}
