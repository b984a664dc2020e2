import type { Field, JsonValue } from "./fields.ts";
import type { Settings } from "./flow.ts";
import type { Failure, RowSource } from "./run.ts";
import { formatCount } from "./run-words.ts";

/** What the run did with a failing row. Only rows that were set aside can be edited and retried. */
export type Fate = "set-aside" | "sent-on" | "stopped-run";

/** A row is `uncertain` from the start of its retry until that is known to have committed or rolled back. */
export const rowStates = ["waiting", "retried", "uncertain"] as const;

export type RowState = (typeof rowStates)[number];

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

export const describeOrigin = ({ origin }: RejectedRow) =>
  origin ? `${origin.label}${origin.unit === "line" ? ":" : " row "}${origin.position}` : "";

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
  settings?: Settings;
  sql?: { connection: string; text: string };
}

export function describeFate({ fate, rows, retried, uncertain }: CauseSummary): string {
  if (fate !== "set-aside") return fate === "sent-on" ? "sent down the error hop" : "stopped the run";
  if (retried === rows) return "retried";
  const some = Object.entries({ retried, uncertain }).filter(([, count]) => count > 0);
  return ["set aside", ...some.map(([state, count]) => `${formatCount(count)} ${state}`)].join(", ");
}

export interface RejectAdvice {
  /** Those that cure the most rows first. */
  remedies: OfferedRemedy[];
  /** Why sending on only these rows would give another result than a full run, if it would. */
  whyNoRetry?: string;
}

/** A later run of the whole flow, which may have loaded the rows that an earlier one set aside. */
export interface Rerun {
  startedAt: number;
  /** It read the very same files with the same values, so it has loaded the rows or set them aside again. */
  certain: boolean;
}

/** A cause, and the run that keeps its rows. */
export interface OpenCause extends CauseSummary {
  run: string;
  /** Whether that run committed all its other rows. */
  finished: boolean;
  /** While there is one, the rows are not retried. */
  rerun?: Rerun;
}
