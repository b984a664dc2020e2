import type { Field } from "../../../shared/fields.ts";
import { withUniqueNames } from "../../../shared/fields.ts";
import type { Step } from "../../../shared/flow.ts";
import { defaultErrorFields } from "../../../shared/flow.ts";
import type { Failure, RowSource } from "../../../shared/run.ts";
import { describeFailure } from "../../../shared/run.ts";
import type { Batch, Lineage } from "../../data/batch.ts";
import { columnOf } from "../../data/column.ts";
import type { Reject, Value } from "../../data/value.ts";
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
  readonly #byRoot = new WeakMap<Lineage, (Failure[] | undefined)[]>();
  #fresh = new Map<Batch, number[]>();

  rejecter(batch: Batch): Reject {
    const root = rootOf(batch.lineage);
    return (row, failure) => {
      let failures = this.#byRoot.get(root);
      if (!failures) {
        failures = new Array(batch.length);
        this.#byRoot.set(root, failures);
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
      const failures = this.#byRoot.get(rootOf(batch.lineage))!;
      return {
        batch: batch.select(rows).with([...Array(width).keys()]),
        failures: Array.from(rows, (row) => failures[rootRow(batch.lineage, row)]!),
      };
    });
  }

  without(batch: Batch): Batch {
    const failures = this.#byRoot.get(rootOf(batch.lineage));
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

const listed = (parts: (string | undefined)[]) => [...new Set(parts.filter(Boolean))].join(", ") || null;

/** Says where the rows of a run come from. */
interface Origins {
  sourceOf(origin: number): RowSource | undefined;
  find(origin: number): { position: number } | undefined;
}

type ErrorValue = (failures: Failure[], origin: number, origins: Origins) => Value;

const errorValues: Record<keyof typeof defaultErrorFields, ErrorValue> = {
  count: (failures) => failures.length,
  description: describeFailures,
  field: (failures) =>
    failures.length === 1 ? (failures[0].field ?? null) : listed(failures.map(({ field }) => field)),
  code: (failures) => (failures.length === 1 ? failures[0].code : listed(failures.map(({ code }) => code))),
  source: (_, origin, origins) => origins.sourceOf(origin)?.label ?? null,
  line: (_, origin, origins) => origins.find(origin)?.position || null,
  cell(failures, origin, origins) {
    const letters = new Map(Object.entries(origins.sourceOf(origin)?.letters ?? {}));
    const columns = failures.map(({ field = "" }) => letters.get(field));
    return listed(columns.map((column) => column && column + origins.find(origin)!.position));
  },
};

function errorColumns({ errorFields }: Step) {
  return (["count", "description", "field", "code", "source", "line", "cell"] as const)
    .map((part) => {
      const field: Field = {
        name: errorFields?.[part] ?? defaultErrorFields[part],
        type: part === "count" || part === "line" ? "integer" : "text",
      };
      return { field, value: errorValues[part] };
    })
    .filter(({ field }) => field.name !== "");
}

export function errorHopFields(rejectedFields: Field[], step: Step): Field[] {
  return withUniqueNames([...rejectedFields, ...errorColumns(step).map(({ field }) => field)]);
}

/** Repeats each row for each of its failures. */
export function byFailure({ batch, failures }: Rejection): Rejection {
  const rows = Int32Array.from(failures.flatMap((each, row) => each.map(() => row)));
  return { batch: batch.select(rows), failures: failures.flat().map((failure) => [failure]) };
}

/** The rows with their error fields, as they go down an error hop. */
export function errorHopRows({ batch, failures }: Rejection, step: Step, origins: Origins): Batch {
  return batch.append(
    errorColumns(step).map(
      ({ field, value }) =>
        () =>
          columnOf(
            field.type,
            failures.map((ofRow, row) => value(ofRow, batch.origins[row], origins)),
          ),
    ),
  );
}
