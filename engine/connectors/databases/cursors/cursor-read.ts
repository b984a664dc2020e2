import type { Field } from "../../../../shared/fields.ts";
import { Batch, originRange } from "../../../data/batch.ts";
import { BatchStore } from "../../../data/batch-store.ts";
import type { Column } from "../../../data/column.ts";
import type { Exact } from "../../../data/exact.ts";
import { Marker } from "../../../sdk/markers.ts";
import type { Position } from "../../../sdk/position.ts";
import type { StepRun } from "../../../sdk/step.ts";
import type { Rows } from "../connections/results.ts";
import { later } from "./cursor-column.ts";
import type { CursorPosition } from "./loaded-rows.ts";
import { isAtLeast, LoadedRows, NextPosition } from "./loaded-rows.ts";
import type { LookBack, Source } from "./look-back.ts";
import { boundsOf } from "./look-back.ts";

export interface CursorQuery extends Source, LookBack {
  fields: Field[];
  /** The positions of the fields that tell rows apart, if any do. */
  key(): Promise<number[] | undefined>;
  /** The rows of the user's query that meet a condition. */
  select(where?: string, order?: string): AsyncIterable<Rows>;
}

/** A large position takes time to store, so it is not stored more often than this. */
const LARGE_COMMIT_ROWS = 50_000;

type NewRows = Rows & { areEdits?: boolean[] };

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
  /** With `position.edits`, the same two for whole rows. What is new only to these is an edit. */
  readonly #beforeByValues: LoadedRows | undefined;
  #nextByValues: NextPosition | undefined;

  constructor(query: CursorQuery, position: Position<CursorPosition>, run: StepRun) {
    const { value, until, backfill, mustNotRepeat } = position;
    const { cursor, fields } = query;
    const loaded = (each?: CursorPosition) => each && new LoadedRows(each, cursor, fields);
    this.#query = query;
    this.#run = run;
    this.#position = position;
    this.#before = backfill ? undefined : loaded(value);
    if (position.edits && value) this.#beforeByValues = loaded({ ...value, ...value.byValues });
    // A later run would add the rows of a range that are not loaded yet once more.
    this.#limit = loaded(backfill && mustNotRepeat ? value : until);
    this.#range = backfill && { from: cursor.parse(backfill.from), to: cursor.parse(backfill.to) };
    if (this.#range && isAtLeast(this.#range.from, this.#range.to))
      throw new Error("A backfill must end after its start");
  }

  /**
   * Late rows come first, so that a newer version of a row is written after an older one. In a resumable load, the position
   * to move to comes wherever the rows so far are to be committed. It always comes last, unless this is a backfill.
   */
  async *rows(): AsyncGenerator<NewRows | CursorPosition> {
    const query = this.#query;
    const { value, until, backfill } = this.#position;
    if (!until && !backfill) {
      const bounds = await boundsOf(query, query, this.#before, value?.readAt);
      // A target that goes by keys is also given a row that has changed twice within one tick of the cursor.
      const key = this.#mustNotRepeat ? await query.key() : undefined;
      this.#next = new NextPosition(query.cursor, bounds, this.#before?.last, query.fields, key);
      if (this.#position.edits)
        this.#nextByValues = new NextPosition(query.cursor, bounds, this.#before?.last, query.fields);
    }
    yield* this.#lateRows();
    yield* this.#next && this.#run.start ? this.#newRowsInOrder(this.#run.start.commitRows) : this.#newRows();
    if (!backfill) yield until ?? this.#reached();
  }

  get #mustNotRepeat(): boolean {
    return this.#position.mustNotRepeat && !this.#position.replacesRows;
  }

  #noteNext(...row: Parameters<RowTest>): void {
    this.#next?.note(...row);
    this.#nextByValues?.note(...row);
  }

  #soFar(): CursorPosition {
    const position = this.#next!.finish(this.#mustNotRepeat);
    if (!this.#nextByValues) return position;
    const { seen, columns, isKey } = this.#nextByValues.finish(false);
    return { ...position, byValues: { seen, columns, isKey } };
  }

  #reached(): CursorPosition {
    const { value } = this.#position;
    if (this.#next!.rows > 0 || !value) return this.#soFar();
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
  async *#lateRows(): AsyncGenerator<NewRows> {
    const windows = this.#windows;
    if (windows.length === 0) return;
    const byValues = this.#beforeByValues;
    const held = new BatchStore(this.#run.memory, this.#run.spill());
    const failures: Rows["failures"][] = [];
    const note: RowTest = (...row) => {
      const within = windows.filter((window) => window.isInWindow(row[0]));
      for (const window of within) window.note(...row);
      if (byValues?.isInWindow(row[0])) byValues.note(...row);
      if (within.length > 0) this.#noteNext(...row);
      return within.length > 0;
    };
    for await (const all of this.#query.select(windows.map(({ window }) => window).join(" OR "))) {
      const rows = this.#only(all, note);
      if (rows.length === 0) continue;
      held.push(Batch.of(rows.columns, new Float64Array(rows.length)));
      failures.push(rows.failures);
    }
    for (const window of windows) window.settle(this.#mustNotRepeat);
    byValues?.settle(false);
    for (const failed of failures) {
      const { columns, length } = held.shift()!;
      const areEdits: boolean[] = [];
      const isGiven: RowTest = (...row) => {
        const isWanted = this.#isWanted(...row);
        const hasChanged = Boolean(byValues?.isInWindow(row[0]) && byValues.isNew(...row));
        if (isWanted || hasChanged) areEdits.push(!isWanted);
        return isWanted || hasChanged;
      };
      yield {
        ...this.#only({ columns, length, failures: failed, statements: new Int32Array(length) }, isGiven),
        areEdits,
      };
    }
  }

  /** The condition and the test for the wanted rows that are in no window. */
  #beyondWindows(): { where?: string; take: RowTest } {
    const windows = this.#windows;
    const least = this.#range?.from ?? this.#before?.last;
    const most = this.#range?.to ?? this.#limit?.last;
    const isAll = windows.length === 0 && !this.#range;
    const take: RowTest = (value, columns, row) => {
      if (!isAll && (windows.some((window) => window.isInWindow(value)) || !this.#isWanted(value, columns, row)))
        return false;
      this.#noteNext(value, columns, row);
      return true;
    };
    return { where: isAll ? undefined : this.#query.cursor.between(least, most), take };
  }

  async *#newRows(): AsyncGenerator<Rows> {
    const { where, take } = this.#beyondWindows();
    for await (const rows of this.#query.select(where)) yield this.#only(rows, take);
  }

  /** A position holds between two values, once all rows up to the greatest that was given have been. */
  async *#newRowsInOrder(commitRows: number): AsyncGenerator<Rows | CursorPosition> {
    const { where, take } = this.#beyondWindows();
    const { sql, blur } = this.#query.cursor.order;
    const next = this.#next!;
    const isPast = (value: Exact | null) =>
      value !== null && next.last !== undefined && !isAtLeast(blur ? later(next.last, blur) : next.last, value);
    let due = commitRows;
    for await (const rows of this.#query.select(where, sql)) {
      const valueAt = this.#valuesOf(rows);
      let kept: number[] = [];
      for (let row = 0; row < rows.length; row++) {
        if (due <= 0 && isPast(valueAt(row))) {
          yield picked(rows, kept);
          yield this.#soFar();
          kept = [];
          due = Math.max(commitRows, next.isLarge ? LARGE_COMMIT_ROWS : 0);
        }
        if (!take(valueAt(row), rows.columns, row)) continue;
        kept.push(row);
        due--;
      }
      yield picked(rows, kept);
    }
  }

  #valuesOf({ columns }: Rows) {
    const { cursor, fields } = this.#query;
    return cursor.valuesOf(columns[fields.indexOf(cursor.field)]);
  }

  #only(rows: Rows, test: RowTest): Rows {
    const valueAt = this.#valuesOf(rows);
    const kept: number[] = [];
    for (let row = 0; row < rows.length; row++) if (test(valueAt(row), rows.columns, row)) kept.push(row);
    return picked(rows, kept);
  }
}

function picked(rows: Rows, kept: number[]): Rows {
  if (kept.length === rows.length) return rows;
  const indexes = Int32Array.from(kept);
  return {
    columns: rows.columns.map((column) => column.take(indexes)),
    length: kept.length,
    statements: new Int32Array(kept.length),
    failures: rows.failures.flatMap(([row, failure]) => (kept.includes(row) ? [[kept.indexOf(row), failure]] : [])),
  };
}

/** How the step gives some batches while it shares its connection. */
export type Through = (batches: AsyncGenerator<Batch>) => AsyncIterable<Batch>;

/**
 * A cursor's rows as a step gives them. They may be fetched far ahead of being given, so what goes with a batch waits until
 * that is given: its failures, and the position before it.
 */
export async function* giveRows(
  found: AsyncIterable<NewRows | CursorPosition>,
  through: Through,
  base: number,
  run: StepRun,
) {
  const waiting: { failures: Rows["failures"]; position?: CursorPosition }[] = [];
  let last: CursorPosition | undefined;
  async function* batches(): AsyncGenerator<Batch> {
    let origin = base + 1;
    for await (const part of found) {
      if (!("statements" in part)) last = part;
      else if (part.length > 0) {
        waiting.push({ failures: part.failures, position: last });
        last = undefined;
        for (const [row, isEdit] of part.areEdits?.entries() ?? []) if (isEdit) run.position!.edits!.add(origin + row);
        yield Batch.of(part.columns, originRange(origin, part.length));
        origin += part.length;
      }
    }
  }
  let rows = 0;
  for await (const batch of through(batches())) {
    const { failures, position } = waiting.shift()!;
    if (position) {
      run.position!.moveTo(position);
      yield new Marker({ rows, position: null });
    }
    const reject = run.rejecter(batch);
    for (const [row, failure] of failures) reject(row, failure);
    run.count("input", batch.length);
    rows += batch.length;
    yield batch;
  }
  if (last) run.position!.moveTo(last);
  if (run.start) yield new Marker({ rows, position: null, isLast: true });
}
