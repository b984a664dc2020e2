import type { GridField, GridRow, RowView } from "../../../shared/api/preview.ts";
import type { ChartData, ChartQuery, ColumnProfile } from "../../../shared/api/profile.ts";
import { findField } from "../../../shared/fields.ts";
import { withFailedValues } from "../../../shared/rejects.ts";
import type { Failure } from "../../../shared/run.ts";
import { chartMaker } from "../../compute/profile/chart.ts";
import { ColumnProfiler } from "../../compute/profile/column-profiler.ts";
import { compareValues } from "../../compute/profile/extremes.ts";
import { passes } from "../../compute/profile/value-test.ts";
import { Batch, rowRange } from "../../data/batch.ts";
import { valuesOf } from "../../data/column.ts";
import { cellToJson, toJson } from "../../data/json.ts";
import type { Value } from "../../data/value.ts";
import type { Sources } from "../../runtime/transformations/sources.ts";

const SHOWN_CHARACTERS = 300;

/** The rows of one output of a previewed step. */
export class SampleTable {
  readonly fields: GridField[];
  readonly batches: Batch[];
  readonly length: number;
  readonly #failures: Failure[][];
  readonly #step: string | undefined;
  readonly #profiles: ColumnProfile[] = [];
  #joined: Batch | undefined;
  #view: { key: string; rows: Int32Array } | undefined;

  /** `failures` has an entry for each row, if these are rows that `step` rejected. */
  constructor(fields: GridField[], batches: Batch[], failures: Failure[][] = [], step?: string) {
    this.fields = fields;
    this.batches = batches;
    this.length = batches.reduce((rows, batch) => rows + batch.length, 0);
    this.#failures = failures;
    this.#step = step;
  }

  /** The rows for which `keep` is true, by their position in the table. */
  filter(keep: (row: number) => boolean): SampleTable {
    const kept = this.#all.filter(keep);
    const failures = this.#failures.filter((_, row) => keep(row));
    return new SampleTable(this.fields, kept.length > 0 ? [kept] : [], failures, this.#step);
  }

  count(view: RowView): number {
    return this.#order(view).length;
  }

  page(view: RowView, start: number, count: number, sources: Sources, whole = false): GridRow[] {
    const inFirst = !view.sort && !view.search && !view.where && start + count <= this.batches[0]?.length;
    const batch = inFirst ? this.batches[0] : this.#all;
    const rows = inFirst ? rowRange(start, start + count) : this.#order(view).subarray(start, start + count);
    const { columns, origins } = batch;
    return Array.from(rows, (row) => {
      const cut: number[] = [];
      const values = this.fields.map((field, at) => {
        const value = cellToJson(columns[at], row, field);
        if (whole || typeof value !== "string" || value.length <= SHOWN_CHARACTERS) return value;
        cut.push(at);
        return value.slice(0, SHOWN_CHARACTERS).toWellFormed();
      });
      const marked = this.#failures[row]?.map(({ field = "" }) => findField(this.fields, field));
      const origin = sources.find(origins[row]);
      const shown = origin?.step === this.#step ? withFailedValues(values, this.fields, this.#failures[row]) : values;
      return { values: shown, cut, marked, source: sources.describe(origins[row]), origin };
    });
  }

  profile(column: number): ColumnProfile {
    if (this.#profiles[column]) return this.#profiles[column];
    const profiler = new ColumnProfiler(this.fields[column]);
    for (const batch of this.batches) profiler.add(batch.column(column));
    return (this.#profiles[column] = profiler.finish());
  }

  chart(query: ChartQuery): ChartData {
    const maker = chartMaker(this.fields, query);
    for (const batch of this.batches) maker.add(batch);
    return maker.finish();
  }

  get #all(): Batch {
    if (this.batches.length === 1) return this.batches[0];
    return (this.#joined ??=
      this.length > 0 ? Batch.join(this.batches) : Batch.fromRows(this.fields, [], new Float64Array()));
  }

  #values(column: number): Value[] {
    return ([] as Value[]).concat(...this.batches.map((batch) => valuesOf(batch.column(column))));
  }

  #order({ sort, search, where }: RowView): Int32Array {
    const key = JSON.stringify([sort, search, where]);
    if (this.#view?.key === key) return this.#view.rows;
    let rows = rowRange(0, this.length);
    if (where) rows = rows.filter(passes(this.#all.column(where.column), where.test));
    if (search) {
      const found = this.#find(search.toLowerCase());
      rows = rows.filter((row) => found[row] === 1);
    }
    if (sort) {
      const values = this.#values(sort.column);
      const sign = sort.descending ? -1 : 1;
      const compare = compareValues(this.fields[sort.column].type);
      rows.sort((one, other) => sign * compare(values[one], values[other]) || one - other);
    }
    this.#view = { key, rows };
    return rows;
  }

  #find(text: string): Uint8Array {
    const found = new Uint8Array(this.length);
    const mayBeNumberOrTime = /^[\d\s.:+ez-]+$/.test(text);
    this.fields.forEach((field, column) => {
      if (field.type !== "text" && field.type !== "boolean" && !mayBeNumberOrTime) return;
      this.#values(column).forEach((value, row) => {
        if (value === null || found[row] === 1) return;
        const shown = field.type === "text" ? (value as string) : String(toJson(value, field)).replace("T", " ");
        if (shown.toLowerCase().includes(text)) found[row] = 1;
      });
    });
    return found;
  }
}
