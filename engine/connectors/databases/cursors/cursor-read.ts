import type { Field } from "../../../../shared/fields.ts";
import { Batch } from "../../../data/batch.ts";
import { BatchStore } from "../../../data/batch-store.ts";
import type { Column } from "../../../data/column.ts";
import type { Exact } from "../../../data/exact.ts";
import type { Position } from "../../../sdk/position.ts";
import type { StepRun } from "../../../sdk/step.ts";
import type { Rows } from "../connections/results.ts";
import type { CursorPosition } from "./loaded-rows.ts";
import { isAtLeast, LoadedRows, NextPosition } from "./loaded-rows.ts";
import type { LookBack, Source } from "./look-back.ts";
import { boundsOf } from "./look-back.ts";

export interface CursorQuery extends Source, LookBack {
  fields: Field[];
  /** The positions of the fields that tell rows apart, if any do. */
  key(): Promise<number[] | undefined>;
  /** The rows of the user's query that meet a condition. */
  select(where?: string): AsyncIterable<Rows>;
}

type RowTest = (value: Exact | null, columns: Column[], row: number) => boolean;

/** One run's reading of the rows that its targets lack. */
export class CursorRead {
  readonly #query: CursorQuery;
  readonly #run: StepRun;
  readonly #position: Position<CursorPosition>;
  /** Rows that these have loaded are left out. */
  readonly #before: LoadedRows | undefined;
  /** Rows that these have not loaded are left out. */
  readonly #limit: LoadedRows | undefined;
  readonly #range: { from: Exact; to: Exact } | undefined;
  #next: NextPosition | undefined;

  constructor(query: CursorQuery, position: Position<CursorPosition>, run: StepRun) {
    const { value, until, backfill, mustNotRepeat } = position;
    const { cursor, fields } = query;
    const loaded = (each?: CursorPosition) => each && new LoadedRows(each, cursor, fields);
    this.#query = query;
    this.#run = run;
    this.#position = position;
    this.#before = backfill ? undefined : loaded(value);
    // A later run would add the rows of a range that are not loaded yet once more.
    this.#limit = loaded(backfill && mustNotRepeat ? value : until);
    this.#range = backfill && { from: cursor.parse(backfill.from), to: cursor.parse(backfill.to) };
    if (this.#range && isAtLeast(this.#range.from, this.#range.to))
      throw new Error("A backfill must end after its start");
  }

  /** Late rows come first, so that a newer version of a row is written after an older one. */
  async *rows(): AsyncGenerator<Rows> {
    const query = this.#query;
    const { value, until, backfill, mustNotRepeat } = this.#position;
    if (!until && !backfill) {
      const bounds = await boundsOf(query, query, this.#before, value?.readAt);
      // A target that goes by keys is also given a row that has changed twice within one tick of the cursor.
      const key = mustNotRepeat ? await query.key() : undefined;
      this.#next = new NextPosition(query.cursor, bounds, this.#before?.last, query.fields, key);
    }
    yield* this.#lateRows();
    yield* this.#newRows();
    if (!backfill) this.#position.moveTo(until ?? this.#reached());
  }

  #reached(): CursorPosition {
    const { value, mustNotRepeat } = this.#position;
    if (this.#next!.rows > 0 || !value) return this.#next!.finish(mustNotRepeat);
    const { name } = this.#query.cursor.field;
    if (value.seen && value.last !== undefined)
      this.#run.log.warn(`No row has ${name} near ${value.last} any more. If the source was rebuilt, reset the cursor`);
    // The rows may be back next time.
    return value;
  }

  get #windows(): LoadedRows[] {
    return [this.#before, this.#limit].filter((each) => each !== undefined);
  }

  readonly #isWanted: RowTest = (...row) => {
    const isNew = this.#before?.isNew(...row) ?? true;
    const isBeyond = this.#limit?.isNew(...row) ?? false;
    const [value] = row;
    const range = this.#range;
    return (
      isNew && !isBeyond && (!range || (value !== null && isAtLeast(value, range.from) && !isAtLeast(value, range.to)))
    );
  };

  /** Which rows of a window are new is known only at its end, so it is set aside until then. */
  async *#lateRows(): AsyncGenerator<Rows> {
    const windows = this.#windows;
    if (windows.length === 0) return;
    const held = new BatchStore(this.#run.memory, this.#run.spill());
    const failures: Rows["failures"][] = [];
    const note: RowTest = (...row) => {
      const within = windows.filter((window) => window.isInWindow(row[0]));
      for (const window of within) window.note(...row);
      if (within.length > 0) this.#next?.note(...row);
      return within.length > 0;
    };
    for await (const all of this.#query.select(windows.map(({ window }) => window).join(" OR "))) {
      const rows = this.#only(all, note);
      if (rows.length === 0) continue;
      held.push(Batch.of(rows.columns, new Float64Array(rows.length)));
      failures.push(rows.failures);
    }
    for (const window of windows) window.settle(this.#position.mustNotRepeat);
    for (const failed of failures) {
      const { columns, length } = held.shift()!;
      yield this.#only({ columns, length, failures: failed, statements: new Int32Array(length) }, this.#isWanted);
    }
  }

  async *#newRows(): AsyncGenerator<Rows> {
    const windows = this.#windows;
    const least = this.#range?.from ?? this.#before?.last;
    const most = this.#range?.to ?? this.#limit?.last;
    const isAll = windows.length === 0 && !this.#range;
    const take: RowTest = (value, columns, row) => {
      if (!isAll && (windows.some((window) => window.isInWindow(value)) || !this.#isWanted(value, columns, row)))
        return false;
      this.#next?.note(value, columns, row);
      return true;
    };
    const where = isAll ? undefined : this.#query.cursor.between(least, most);
    for await (const rows of this.#query.select(where)) yield this.#only(rows, take);
  }

  #only(rows: Rows, test: RowTest): Rows {
    const { cursor, fields } = this.#query;
    const valueAt = cursor.valuesOf(rows.columns[fields.indexOf(cursor.field)]);
    const kept: number[] = [];
    for (let row = 0; row < rows.length; row++) if (test(valueAt(row), rows.columns, row)) kept.push(row);
    if (kept.length === rows.length) return rows;
    const picked = Int32Array.from(kept);
    return {
      columns: rows.columns.map((column) => column.take(picked)),
      length: kept.length,
      statements: new Int32Array(kept.length),
      failures: rows.failures.flatMap(([row, failure]) => (kept.includes(row) ? [[kept.indexOf(row), failure]] : [])),
    };
  }
}
