import type { Failure } from "../../../shared/run.ts";
import { Batch, rowRange } from "../../data/batch.ts";
import { BatchStore } from "../../data/batch-store.ts";
import type { Column } from "../../data/column.ts";
import { asNumbers, hasNull } from "../../data/column.ts";
import type { MemoryBudget } from "../../data/memory.ts";
import { NumberColumn } from "../../data/number-column.ts";
import type { Reject } from "../../data/value.ts";
import type { Rows } from "../databases/connections/results.ts";
import { columnList } from "../databases/drivers/sql-text.ts";
import type { CopyTable } from "./copy-table.ts";
import { batchOf, tally } from "./copy-table.ts";
import { KnownRows, MARKED, Parts } from "./known-rows.ts";
import type { Outcome, Piece, Range, TablePlan } from "./piece.ts";
import { BATCH_BYTES, BATCH_ROWS, noCounts, rangeCondition } from "./piece.ts";
import { referencesAgree } from "./references.ts";
import type { Snapshot } from "./snapshot.ts";
import { sizeOf } from "./snapshot.ts";

/** No more keys than these are held in memory for one piece. */
const MOST_PART_ROWS = 300_000;
/** Each part may have a temporary file open. */
const MOST_PARTS = 100;
const MOST_DOUBTS = 100;

/** What a piece is run with. */
export interface Worker {
  snapshot: Snapshot;
  copy: CopyTable;
  memory: MemoryBudget;
  /** A range that has many more rows than these is compared in parts. */
  rangeRows: number;
  setAside(rows: Batch, failures: Failure[][]): Promise<void>;
  /** Called after each batch that `fill` has inserted. What is in the copy by then may be committed. */
  filled(rows: number): Promise<void>;
}

type Failures = Map<number, Failure[]>;

/** Another row has its unique value or is not there yet, which may change before the run ends. */
const mayPass = ({ code }: Failure) => code === "DUPLICATE_KEY" || code === "FOREIGN_KEY";

/** Counts a range of the source. */
export function countSource(snapshot: Snapshot, table: TablePlan, range: Range, addsKeys = false) {
  const key = table.columns[table.key[0]]?.quoted;
  return snapshot.use((database) =>
    tally(database, table.source, rangeCondition(range, key), addsKeys ? key : undefined),
  );
}

/** A store's batches, with small ones joined. */
function* gathered(store: BatchStore): Generator<Batch> {
  while (store.length > 0) {
    const parts: Batch[] = [];
    for (let rows = 0, bytes = 0; rows < BATCH_ROWS / 2 && bytes < BATCH_BYTES && store.length > 0;) {
      const part = store.shift()!;
      parts.push(part);
      rows += part.length;
      bytes += sizeOf(part);
    }
    yield parts.length === 1 ? parts[0] : Batch.join(parts);
  }
}

/** What a range of the copy needs: the keys of rows that are gone, and the source's rows that differ or are new. */
type Changes = Record<"gone" | "changed" | "added", BatchStore>;

class PieceRun {
  readonly outcome: Outcome = { counts: noCounts(), doubtful: [], needsRepeat: false };
  readonly #piece: Piece;
  readonly #table: TablePlan;
  readonly #worker: Worker;
  readonly #copy: CopyTable;
  readonly #closers: (() => void)[] = [];

  constructor(piece: Piece, worker: Worker) {
    this.#piece = piece;
    this.#table = piece.table;
    this.#worker = worker;
    this.#copy = worker.copy;
  }

  async run(): Promise<void> {
    const piece = this.#piece;
    try {
      if (piece.work === "cursor") await this.#followCursor(piece.condition);
      else if (piece.work === "fill") await this.#fill(piece.range);
      else if (piece.work === "count") await this.#count(piece.range);
      else await this.#compare(piece.range, (await this.#copy.count(piece.range)).rows);
    } finally {
      for (const close of this.#closers) close();
    }
  }

  #read(where: string | Range, keysOnly = false): AsyncIterable<Rows> {
    const { columns, key, source } = this.#table;
    const chosen = keysOnly ? key.map((at) => columns[at]) : columns;
    const condition = typeof where === "string" ? where : rangeCondition(where, columns[key[0]]?.quoted);
    const query = `SELECT ${columnList(chosen)} FROM ${source} WHERE ${condition}`;
    return this.#worker.snapshot.read(
      query,
      chosen.map(({ field }) => field),
      keysOnly ? BATCH_ROWS : this.#table.batchRows,
    );
  }

  /** Fits rows of the source to the copy, and finds those that it cannot hold. */
  #screen(rows: Rows, keysOnly = false) {
    const { columns, key } = this.#table;
    const failures: Failures = new Map();
    const reject: Reject = (row, failure) => void failures.set(row, [...(failures.get(row) ?? []), failure]);
    for (const [row, failure] of rows.failures) reject(row, failure);
    const batch = batchOf(rows.columns);
    const fitted = this.#copy.fit(batch, reject, keysOnly);
    // A column that numbers its rows would take null for its next number.
    for (const [place, at] of key.entries()) {
      const column = fitted[keysOnly ? place : at];
      const { name } = columns[at].field;
      for (const row of hasNull(column) ? rowRange(0, rows.length) : []) {
        if (column.isNull(row) && !failures.get(row)?.some(({ field }) => field === name))
          reject(row, { code: "NULL_NOT_ALLOWED", field: name, reason: "is a part of the key, and has no value" });
      }
    }
    return { batch, fitted, failures };
  }

  /** Rows that a cursor gave are left to a comparison, so that none is set aside twice. */
  async #setAside(batch: Batch, failures: Failures): Promise<void> {
    if (failures.size === 0) return;
    const piece = this.#piece;
    const rows = Int32Array.from(failures.keys()).toSorted();
    if (piece.work === "cursor") return this.#doubt(batch.select(rows));
    this.outcome.doubtful = [piece.range];
    this.outcome.counts.setAside += rows.length;
    await this.#worker.setAside(
      batch.select(rows),
      Array.from(rows, (row) => failures.get(row)!),
    );
  }

  async #report(batch: Batch, failures: Failures): Promise<void> {
    this.outcome.counts.read += batch.length;
    await this.#setAside(batch, failures);
  }

  #doubt(batch: Batch): void {
    const { hasRanges, key } = this.#table;
    const column = batch.column(key[0]);
    if (!hasRanges || hasNull(column) || this.outcome.doubtful.length + batch.length > MOST_DOUBTS) {
      this.outcome.doubtful = [{}];
      return;
    }
    for (let row = 0; row < batch.length; row++) {
      const value = BigInt(column.get(row) as number);
      this.outcome.doubtful.push({ from: String(value), to: String(value + 1n) });
    }
  }

  /** Of the database's refusals, those that are final and that no earlier piece has reported. */
  #final(refused: Map<number, Failure>): Failures {
    const { work } = this.#piece;
    const failures: Failures = new Map();
    for (const [row, failure] of refused) {
      if (work === "cursor" || mayPass(failure) === (work === "repeat")) failures.set(row, [failure]);
      else this.outcome.needsRepeat ||= work !== "repeat";
    }
    return failures;
  }

  async #insert(batch: Batch, fitted = this.#copy.fit(batch), rows = rowRange(0, batch.length)): Promise<void> {
    const refused = await this.#copy.insert(fitted, rows);
    this.outcome.counts.inserted += rows.length - refused.size;
    await this.#setAside(batch, this.#final(refused));
  }

  async #update(batch: Batch): Promise<void> {
    const { counts } = this.outcome;
    const refused = await this.#copy.update(this.#copy.fit(batch));
    counts.updated += batch.length - refused.size;
    const failures = this.#final(refused);
    await this.#setAside(batch, failures);
    if (this.#piece.work === "cursor" || this.#piece.work === "repeat") return;
    counts.stale += failures.size;
    // Two rows that have swapped unique values can only be written once both are out of the way.
    const blocked = batch.filter((row) => refused.has(row) && !failures.has(row));
    if (blocked.length > 0) await this.#copy.remove(this.#copy.keysOf(this.#copy.fit(blocked)));
    counts.displaced += blocked.length;
  }

  /** Without `reports`, the rows have been read and screened before. */
  async #fill(range: Range, reports = this.#piece.work !== "repeat"): Promise<void> {
    for await (const rows of this.#read(range)) {
      const { batch, fitted, failures } = this.#screen(rows);
      const all = rowRange(0, batch.length);
      if (reports) await this.#report(batch, failures);
      await this.#insert(batch, fitted, failures.size > 0 ? all.filter((row) => !failures.has(row)) : all);
      await this.#worker.filled(batch.length);
    }
  }

  async #followCursor(condition: string): Promise<void> {
    const changes = this.#changes();
    for await (const rows of this.#read(condition)) {
      const { batch, fitted, failures } = this.#screen(rows);
      await this.#setAside(batch, failures);
      const sound = batch.filter((row) => !failures.has(row));
      if (sound.length === 0) continue;
      const columns = sound === batch ? fitted : this.#copy.fit(sound);
      const known = new KnownRows(this.#worker.memory);
      try {
        await this.#copy.readMatching(columns, (found) => known.add(found));
        this.#sort(sound, this.#copy.identify(columns), known, changes);
      } finally {
        known.close();
      }
      await this.#write(changes);
    }
  }

  async #count(range: Range): Promise<void> {
    const { hasRanges, references, deletes } = this.#table;
    const [source, copy] = await Promise.all([
      countSource(this.#worker.snapshot, this.#table, range, hasRanges),
      this.#copy.count(range, hasRanges),
    ]);
    if (source.rows !== copy.rows || source.keys !== copy.keys) {
      // Rows that are kept would make the references differ in any case.
      const mayBeDeletions = copy.rows > source.rows && !(references && deletes === "keep");
      const byKeys = mayBeDeletions ? await this.#differences(range, copy.rows, true) : undefined;
      if (byKeys?.added.rows !== 0) return this.#compare(range, copy.rows);
      await this.#write(byKeys);
    }
    if (!(await referencesAgree(this.#worker.snapshot, this.#copy, this.#table, range)))
      await this.#compare(range, copy.rows);
  }

  async #compare(range: Range, copied: number): Promise<void> {
    const { key, deletes, mark } = this.#table;
    if (copied === 0 && !mark) return this.#fill(range);
    const changes = await this.#differences(range, copied, false);
    if (key.length > 0 || deletes !== "remove" || changes.gone.rows === 0) return this.#write(changes);
    // With no key, one row cannot be deleted by itself, so all are written again.
    const { counts } = this.outcome;
    const unchanged = copied - changes.gone.rows;
    await this.#copy.removeAll();
    await this.#fill(range, false);
    counts.deleted = changes.gone.rows;
    counts.inserted -= unchanged;
  }

  #changes(): Changes {
    const store = () => new BatchStore(this.#worker.memory);
    const changes = { gone: store(), changed: store(), added: store() };
    this.#closers.push(() => Object.values(changes).forEach((each) => each.clear()));
    return changes;
  }

  /** Adds the source's rows to `changes`, unless the copy has them as they are. Failed rows only keep theirs from going. */
  #sort(batch: Batch, identified: Column[], known: KnownRows, changes: Changes, failed?: Float64Array): void {
    const digests = asNumbers(identified.at(-1)!).values;
    const found = known.match(identified.slice(0, -1));
    const changed: number[] = [];
    const added: number[] = [];
    for (let row = 0; row < batch.length; row++) {
      if (failed?.[row]) this.outcome.counts.stale += Number(found[row] > MARKED);
      else if (Number.isNaN(found[row])) added.push(row);
      else if (found[row] !== digests[row]) changed.push(row);
    }
    if (changed.length > 0) changes.changed.push(batch.select(Int32Array.from(changed)));
    if (added.length > 0) changes.added.push(batch.select(Int32Array.from(added)));
  }

  /** The source's rows that could match one of the copy's, with a last column that is 1 for those that have failed. */
  async *#matchable(source: AsyncIterable<Rows>, keysOnly: boolean, reports: boolean): AsyncGenerator<Batch> {
    const { columns, key } = this.#table;
    const isOfKey = ({ field }: Failure) => key.length === 0 || key.some((at) => columns[at].field.name === field);
    for await (const rows of source) {
      const { batch, failures } = this.#screen(rows, keysOnly);
      const failed = new Float64Array(batch.length);
      for (const row of failures.keys()) failed[row] = 1;
      if (reports) await this.#report(batch, failures);
      const flagged = batch.append([new NumberColumn("integer", failed)]);
      const usable = failures.size === 0 ? flagged : flagged.filter((row) => !failures.get(row)?.some(isOfKey));
      if (usable.length > 0) yield usable;
    }
  }

  /** Reads a range on both sides, in which the copy has about `copied` rows. */
  async #differences(range: Range, copied: number, keysOnly: boolean): Promise<Changes> {
    const { memory, rangeRows } = this.#worker;
    const partRows = Math.min(2 * rangeRows, MOST_PART_ROWS);
    const changes = this.#changes();
    const count = Math.min(Math.max(Math.ceil(copied / partRows), 1), MOST_PARTS);
    const [ofCopy, ofSource] = [new Parts(count, memory), new Parts(count, memory)];
    this.#closers.push(
      () => ofCopy.close(),
      () => ofSource.close(),
    );
    const identify = (batch: Batch) => this.#copy.identify(this.#copy.fit(batch, undefined, keysOnly), keysOnly);
    const source = this.#matchable(this.#read(range, keysOnly), keysOnly, !keysOnly && this.#piece.work !== "repeat");
    await this.#copy.read(range, keysOnly, (batch) => ofCopy.add(batch, batch.columns.slice(0, -1)));
    if (count > 1) for await (const batch of source) ofSource.add(batch, identify(batch).slice(0, -1));
    for (const [part, store] of ofCopy.stores.entries()) {
      const known = new KnownRows(memory);
      try {
        for (const batch of gathered(store)) known.add(batch);
        for await (const flagged of count > 1 ? gathered(ofSource.stores[part]) : source) {
          const batch = flagged.with(flagged.columns.slice(0, -1));
          this.#sort(batch, identify(batch), known, changes, asNumbers(flagged.columns.at(-1)!).values);
        }
        for (const batch of known.unmatched()) changes.gone.push(batch);
      } finally {
        known.close();
      }
    }
    return changes;
  }

  /** Deletions come first, as they may free unique values for the others. */
  async #write({ gone, changed, added }: Changes): Promise<void> {
    const { deletes } = this.#table;
    this.outcome.counts[deletes === "keep" ? "kept" : "deleted"] += gone.rows;
    for (const { columns } of deletes === "keep" ? [] : gathered(gone))
      await (deletes === "mark" ? this.#copy.markDeleted(columns) : this.#copy.remove(columns));
    for (const batch of gathered(changed)) await this.#update(batch);
    for (const batch of gathered(added)) await this.#insert(batch);
  }
}

/** Does a piece's work in the open transaction of its worker's copy. */
export async function runPiece(piece: Piece, worker: Worker): Promise<Outcome> {
  const run = new PieceRun(piece, worker);
  await run.run();
  const { outcome } = run;
  if (piece.work !== "repeat") return outcome;
  const { inserted, setAside } = outcome.counts;
  return { ...outcome, counts: { ...noCounts(), inserted, setAside } };
}
