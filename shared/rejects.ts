import type { Field, JsonValue } from "./fields.ts";
import { findField } from "./fields.ts";
import type { Settings } from "./flow.ts";
import type { Failure, RowSource } from "./run.ts";
import { formatCount } from "./run-words.ts";

/**
 * What the run did with a failing row. Only rows that were set aside can be edited and retried. One that was
 * `flagged` offends against a check, and was not taken out.
 */
export type Fate = "set-aside" | "sent-on" | "stopped-run" | "flagged";

/**
 * A row is `uncertain` from the start of its retry until that is known to have committed or rolled back. One
 * that `failed-again` is among the rejected rows of its retry. The history stores a state by its position here.
 */
export const rowStates = ["waiting", "retried", "uncertain", "failed-again"] as const;

export type RowState = (typeof rowStates)[number];

/** The code of the one cause that stands for all further ones, in a step that has very many. */
export const OTHER_CAUSES = "OTHER";

export const describeRowState = (state: RowState, retrying = false) =>
  retrying && state === "uncertain" ? "being retried" : state.replace("-", " ");

/** Rows that failed in one step for one reason. A row with several failures counts under its first. */
export interface Cause extends Pick<Failure, "reason" | "code" | "field"> {
  id: number;
  step: string;
  fate: Fate;
  /** The first row's value, or failing that its detail. */
  example?: string;
}

export interface CauseSummary extends Cause, Record<RowState, number> {
  fields: Field[];
  rows: number;
}

/** Whether some of the rows are kept nowhere else, and are still to be dealt with. */
export const isOpen = ({ fate, waiting, uncertain }: CauseSummary) => fate === "set-aside" && waiting + uncertain > 0;

export const describeCause = ({ field, reason }: Cause) =>
  field === undefined ? reason.charAt(0).toUpperCase() + reason.slice(1) : `${field} ${reason}`;

export interface RejectedRow {
  /** Its place among all the rejected rows of its run, from 0. */
  id: number;
  origin?: RowSource & { position: number };
  /** With any edits. */
  values: JsonValue[];
  /** The positions of the values that were edited. */
  edited: number[];
  failures: Failure[];
  state: RowState;
}

/**
 * Where a step reads a value that its field's type cannot hold, the row has null and only the failure has the value.
 * This puts it back. Give it only the failures of a row in the step that read it.
 */
export function withFailedValues(values: JsonValue[], fields: Field[], failures: Failure[] = []): JsonValue[] {
  const shown = [...values];
  for (const { field, value } of failures) {
    const index = field === undefined ? -1 : findField(fields, field);
    if (index >= 0 && value) shown[index] ??= value;
  }
  return shown;
}

export const describeOrigin = ({ origin }: RejectedRow) =>
  origin?.position
    ? `${origin.label}${origin.unit === "line" ? ":" : " row "}${origin.position}`
    : (origin?.label ?? "");

export interface SourceLine {
  text?: string;
  /** Why there is no text, or why it may not be what the run read. */
  warning?: string;
}

/** A change of a step's settings that would cure some of a cause's rows. */
export interface OfferedRemedy {
  label: string;
  /** Follows "These 12 values". */
  message: string;
  cures: number;
  /** A sentence that names another choice, and why it is not offered. */
  caveat?: string;
  /** The step to change, where it is an earlier one than that which rejected the rows. */
  step?: string;
  settings?: Settings;
  sql?: { connection: string; text: string };
}

export function describeFate(cause: CauseSummary, retrying = false): string {
  const { fate, rows, retried } = cause;
  if (fate === "flagged") return "found by a check";
  if (fate !== "set-aside") return fate === "sent-on" ? "sent down the error hop" : "stopped the run";
  if (retried === rows) return "retried";
  const some = rowStates.filter((state) => state !== "waiting" && cause[state] > 0);
  return [
    "set aside",
    ...some.map((state) => `${formatCount(cause[state])} ${describeRowState(state, retrying)}`),
  ].join(", ");
}

export interface RejectAdvice {
  /** What the step that rejected the rows is called now. Missing if it is gone. */
  step?: string;
  /** Those that cure the most rows first. */
  remedies: OfferedRemedy[];
  /** How many rows no longer fail so, with their edits and the present settings. Missing if only a retry can tell. */
  cured?: number;
  /** Why sending on only these rows would give another result than a full run, if it would. */
  whyNoRetry?: string;
  /** What to do in place of a full run, where that would not read these rows again. */
  instead?: string;
  /** The steps that write without replacing what they wrote before, and so may write rows twice in a full run. */
  repeatedBy?: string[];
  /** The rows' fields that earlier steps worked out. A retry keeps them as they are, whatever else is edited. */
  derived?: string[];
}

/** A later run of the whole flow, which may have loaded the rows that an earlier one set aside. */
export interface Rerun {
  startedAt: number;
  /** It read the very same files with the same values, so it has loaded the rows or set them aside again. */
  certain: boolean;
  /** Where there are several such runs: how many, and the start of the first. */
  several?: { runs: number; startedAt: number };
}

/** Names the runs that may have loaded some rows, with their times as `label` spells them. */
export const describeReruns = ({ several, ...latest }: Rerun, label: (run: { startedAt: number }) => string) =>
  several
    ? `The whole flow ran again ${formatCount(several.runs)} times (first ${label(several)}, last ${label(latest)})`
    : `The whole flow ran again (${label(latest)})`;

/** A cause, and the run that keeps its rows. */
export interface OpenCause extends CauseSummary {
  run: string;
  /** Goes up with each edit of a row of that run, in any window. */
  edits: number;
  /** Whether that run committed all its other rows. */
  finished: boolean;
  /** A retry is going, so rows that are stored as uncertain are only on their way. */
  retrying?: boolean;
  /** While there is one, the rows are not retried. */
  rerun?: Rerun;
}

/** The code of a retried row that was held back, as a later row of its key may have been written since. */
export const MAY_BE_OLDER = "MAY_BE_OLDER";

/** The code of a misshapen row that was held back, as its edits do not show that each value is in its field. */
export const MAY_BE_MISPLACED = "MAY_BE_MISPLACED";
