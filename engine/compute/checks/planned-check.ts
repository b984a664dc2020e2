// What each kind of check is written against.
import type { SettingPath } from "../../../shared/settings.ts";
import { SettingError } from "../../base/errors.ts";
import type { Batch } from "../../data/batch.ts";
import { rowRange } from "../../data/batch.ts";
import { valuesOf } from "../../data/column.ts";
import type { Exact } from "../../data/exact.ts";
import type { Reject } from "../../data/value.ts";
import type { Failure } from "../../../shared/run.ts";
import type { PlanContext } from "../../sdk/step.ts";
import { evaluateAt, partRows } from "../expression/branches.ts";
import { asTextTerm } from "../expression/coerce.ts";
import { nullsOf, withFlowNulls } from "../expression/comparing.ts";
import { fieldTerm } from "../expression/compile.ts";
import type { Scope, Term } from "../expression/term.ts";
import type { KeyContext } from "../rows/key-fields.ts";
import type { StepResources } from "../rows/resources.ts";
import type { Check } from "./settings.ts";

export type CheckContext = KeyContext & Pick<PlanContext, "environment">;

/** A check with its surroundings. */
export interface Given {
  check: Check;
  context: CheckContext;
  /** Where one of its settings is. */
  at(key: keyof Check): SettingPath;
}

/** How far the rows as a whole are from what is demanded. It is 0 or less if they meet it. */
export interface Measurement {
  finding: string;
  /** Missing if there was nothing to measure, which no tolerance excuses. */
  deviation?: Exact;
  /** What a percentage is of. */
  whole: Exact;
}

/** One check at work. Its generators yield after each piece of work, so that the run can be stopped. */
export interface OpenCheck {
  /** Takes the second source's rows, before any of the first. */
  gather?(batch: Batch): void;
  add(batch: Batch): Iterable<unknown> | void;
  finish?(): Iterable<unknown>;
  /** Missing where offending rows are what counts. */
  measure?(rows: number): Measurement;
}

export interface PlannedCheck {
  /** As in `id is unique`. */
  demand: string;
  /** `offenders` gives the way to report rows of a batch that has the incoming fields. */
  open(offenders: (batch: Batch) => Reject, resources: StepResources): OpenCheck;
}

export function needed<Key extends keyof Check>({ check, at }: Given, key: Key, what: string) {
  const value = check[key];
  if (value === undefined || value === "") throw new SettingError(at(key), `This check needs ${what}`);
  return value as NonNullable<Check[Key]>;
}

export const checkedValue = (given: Given) =>
  withFlowNulls(fieldTerm(needed(given, "field", "a field"), given.context, given.at("field")), given.context);

/** The rows in which a value is null, and the others. */
export const partByNull = (value: Term, batch: Batch, reject: Reject) =>
  partRows(rowRange(0, batch.length), nullsOf(value.evaluate(batch, reject)));

/** Gives a function that fails some rows of a batch, each with the names and texts of these values. */
export function failingWith(values: Term[], scope: Scope) {
  const field = values.map(({ name }) => name).join(", ");
  const shown = values.filter(({ type }) => type !== "binary").map((value) => asTextTerm(value, scope));
  return (batch: Batch, rows: Int32Array, reject: Reject, failure: Failure) => {
    if (rows.length === 0) return;
    const texts = shown.map((text) => valuesOf(evaluateAt(text, batch, rows, reject)));
    rows.forEach((row, place) => {
      const parts = texts.flatMap((column) => (column[place] as string | null) ?? []);
      reject(row, { ...failure, field, value: parts.length > 0 ? parts.join(", ") : undefined });
    });
  };
}
