import type { Failure } from "../../../shared/run.ts";
import { describeFailure } from "../../../shared/run.ts";
import type { Batch, Lineage } from "../../data/batch.ts";
import type { Reject } from "../../data/value.ts";
import { redact, redactValue } from "../../base/secrets.ts";

/** Rows as they were when they failed, in their order, and for each what was wrong with it. */
export interface Rejection {
  batch: Batch;
  failures: Failure[][];
}

/** Rejected rows that are given to their step again. */
export interface RetriedBatch {
  batch: Batch;
  failures(row: number): Failure[];
  /** The names of the fields that were edited after the row failed. */
  edited(row: number): string[];
}

/** Rows in the shape of rejected ones, of which only the values are known. */
export const withoutHistory = (batch: Batch): RetriedBatch => ({ batch, failures: () => [], edited: () => [] });

export function rootOf(lineage: Lineage): Lineage {
  return lineage.parent ? rootOf(lineage.parent.lineage) : lineage;
}

/** The position of a row in the batch that it was first picked from. */
export function rootRow(lineage: Lineage, row: number): number {
  for (let { parent } = lineage; parent; parent = parent.lineage.parent) row = parent.rows[row];
  return row;
}

/** Remembers the rows that one step has rejected, and takes them out of what it emits. */
export class Rejections {
  #fresh = new Map<Batch, number[]>();

  rejecter(batch: Batch): Reject {
    const root = rootOf(batch.lineage);
    let failures: (Failure[] | undefined)[] | undefined;
    return (row, failure) => {
      if (!failures) {
        failures = root.rejected?.get(this) ?? new Array<Failure[] | undefined>(batch.length);
        (root.rejected ??= new Map()).set(this, failures);
      }
      const known = failures[rootRow(batch.lineage, row)];
      if (known) return void known.push(failure);
      failures[rootRow(batch.lineage, row)] = [failure];
      const rows = this.#fresh.get(batch);
      if (rows) rows.push(row);
      else this.#fresh.set(batch, [row]);
    };
  }

  /** The rows that were rejected since the last call, cut to their first `width` columns. */
  take(width: number): Rejection[] {
    const fresh = [...this.#fresh];
    this.#fresh = new Map();
    return fresh.map(([batch, unsorted]) => {
      const rows = Int32Array.from(unsorted).sort();
      const failures = rootOf(batch.lineage).rejected!.get(this)!;
      const ofRows = new Array<Failure[]>(rows.length);
      for (let at = 0; at < rows.length; at++) ofRows[at] = failures[rootRow(batch.lineage, rows[at])]!;
      const rejected = rows.length === batch.length ? batch : batch.select(rows);
      return { batch: rejected.with([...Array(width).keys()]), failures: ofRows };
    });
  }

  without(batch: Batch): Batch {
    const failures = rootOf(batch.lineage).rejected?.get(this);
    return failures ? batch.filter((row) => failures[rootRow(batch.lineage, row)] === undefined) : batch;
  }
}

export const withoutSecrets = ({ reason, code, field, value, detail, message }: Failure): Failure => ({
  reason: redact(reason),
  code,
  field,
  value: value && redactValue(value),
  detail: detail && redact(detail),
  message: message && redact(message),
});

const describeOne = (failure: Failure) => describeFailure(withoutSecrets(failure));

export const describeFailures = (failures: Failure[]) =>
  failures.length === 1 ? describeOne(failures[0]) : failures.map(describeOne).join("; ");
