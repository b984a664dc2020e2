import type { Failure } from "../../../../shared/run.ts";
import type { Batch } from "../../../data/batch.ts";
import { rowRange } from "../../../data/batch.ts";
import type { Column } from "../../../data/column.ts";
import { columnOf, constantColumn } from "../../../data/column.ts";
import { KeyTable } from "../../../data/key-table.ts";
import { keysOf } from "../../../data/keys.ts";
import type { Reject, Value } from "../../../data/value.ts";
import type { StepRun } from "../../../sdk/step.ts";
import type { Done } from "../sessions/row-worker.ts";
import type { Session } from "../sessions/session.ts";
import { bind } from "../values/mapping.ts";
import { bindAsStored } from "../values/stored-values.ts";
import type { IdLogs } from "./id-logs.ts";
import { RecordFinder } from "./record-finder.ts";
import type { RecordNode } from "./record-tree.ts";
import { nodesOf } from "./record-tree.ts";
import type { PlannedPath, RelatedSettings } from "./related-settings.ts";
import { RowHashes } from "./row-hashes.ts";
import type { BoundNode, Surroundings } from "./row-records.ts";
import { RowRecords } from "./row-records.ts";
import type { SimilarIds } from "./similar-ids.ts";
import { inWaves, ownReferences } from "./waves.ts";

export interface LoaderOptions {
  /** The number of incoming fields. */
  width: number;
  fixedValues: string[];
  round: boolean;
  /** Other runs may be creating the records of lookups too. */
  sharesLookups: boolean;
  /** The rows are set-aside ones, which come without the others of their run. */
  isRetry: boolean;
  paths: PlannedPath[];
  changedRows: RelatedSettings["changedRows"];
  similarIds: RelatedSettings["similarIds"];
}

/** After a row that had to wait for those before it, at least this many are tried together. */
const FEWEST_ROWS = 16;

/** Loads rows as related records, with the result of going row by row. */
export class RelatedLoader {
  readonly #root: RecordNode;
  readonly #surroundings: Surroundings;
  readonly #fixedValues: string[];
  readonly #isRetry: boolean;
  readonly #failsChanged: boolean;
  readonly #failsSimilar: boolean;
  readonly #seenIds = new KeyTable();
  /** Those of earlier runs. They are read when the first new id comes, so before anything is written. */
  #earlierIds: SimilarIds | undefined;

  constructor(root: RecordNode, session: Session, logs: IdLogs, options: LoaderOptions) {
    const { database } = session;
    const { fixedValues, round, sharesLookups } = options;
    const width = options.width + fixedValues.length;
    const nodes = nodesOf(root);
    function bound(node: RecordNode): BoundNode {
      const { table, values, legacyId, isNew, creates } = node;
      const addsToTable = (other: RecordNode) => other.table === table && (other.isNew || (other.creates && !creates));
      return {
        binding: isNew || creates ? bindAsStored(values, table, database, round) : undefined,
        ids: legacyId && bind([{ ...legacyId, column: "legacy_id" }], logs.of(table)!.table, database, false),
        finder: !isNew || node === root ? new RecordFinder(node, session, { width, round }) : undefined,
        mayBeAdded: !isNew && nodes.some(addsToTable),
      };
    }
    this.#root = root;
    this.#isRetry = options.isRetry;
    this.#failsChanged = options.changedRows === "fail";
    this.#failsSimilar = options.similarIds === "fail";
    this.#fixedValues = fixedValues;
    const all = new Map(nodes.map((node) => [node, bound(node)]));
    const hashes = options.isRetry ? undefined : new RowHashes(options.paths);
    this.#surroundings = { database, logs, sharesLookups, hashes, bound: all, references: ownReferences(root, all) };
  }

  async adviseIndexes(run: StepRun): Promise<void> {
    const { bound, database } = this.#surroundings;
    for (const [node, { finder }] of bound) if (!node.legacyId) await finder?.keys.adviseIndex(database, run);
  }

  /**
   * Gives the rows' legacy ids, and rejects those that cannot stand for their rows. A repeated one would otherwise pass for
   * a row that is loaded already.
   */
  legacyIds(batch: Batch, reject: Reject): Column {
    const { name: field } = this.#root.legacyId!.field;
    const unfit = new Set<number>();
    const [ids] = this.#surroundings.bound.get(this.#root)!.ids!.fit(batch, (row, failure) => {
      unfit.add(row);
      reject(row, failure);
    });
    let next = this.#seenIds.size;
    for (const [row, number] of this.#seenIds.add(keysOf([ids], [ids], batch.length)).entries()) {
      const isFirst = number === next;
      if (isFirst) next++;
      if (unfit.has(row)) continue;
      const value = ids.get(row) as string | null;
      if (!value) reject(row, { code: "NULL_KEY", field, reason: "is empty, so the row has no legacy id" });
      else if (!isFirst)
        reject(row, { code: "DUPLICATE_KEY", field, value, reason: "is the legacy id of an earlier row" });
    }
    return ids;
  }

  /** Loads those of the rows that are not in the log, and gives the needed values of each row's own record. */
  async load(batch: Batch, ids: Column, rows: Int32Array): Promise<Done & { records: Map<number, Value[]> }> {
    const { bound, logs, hashes, references = [] } = this.#surroundings;
    const failures: [number, Failure][] = [];
    const { finder } = bound.get(this.#root)!;
    const {
      found: records,
      missing,
      logged,
    } = await finder!.byLegacyId(
      ids,
      [...rows],
      logs.of(this.#root.table)!,
      (...failure) => void failures.push(failure),
    );
    if (this.#isRetry) {
      // A row that was set aside was not loaded, so the entry is taken for another row's.
      const { name: field } = this.#root.legacyId!.field;
      const reason = "is the legacy id of a row that is loaded already";
      for (const row of records.keys())
        failures.push([row, { code: "DUPLICATE_KEY", field, value: ids.get(row) as string, reason }]);
      records.clear();
    }
    for (const row of this.#failsChanged ? records.keys() : []) {
      const { rowHash } = logged.get(ids.get(row) as string)!;
      const change = rowHash && hashes!.change(batch, row, rowHash);
      if (!change) continue;
      failures.push([row, change]);
      records.delete(row);
    }
    for (const [row, failure] of await this.#respelt(ids, [...missing.keys()])) {
      failures.push([row, failure]);
      missing.delete(row);
    }
    const unchanged = records.size;
    const fixed = this.#fixedValues.map((value) => constantColumn("text", value, batch.length));
    const whole = batch.append(fixed);
    const fresh = Int32Array.from(missing.keys());
    // An id that does not fit fails its row later.
    const referred = references.map((node) => bound.get(node)!.ids!.fit(whole, () => {})[0]);
    let output = 0;
    for (const wave of referred.length > 0 ? inWaves(fresh, ids, referred) : [fresh]) {
      for (let start = 0, size = wave.length; start < wave.length;) {
        const some = wave.subarray(start, start + size);
        const piece = new RowRecords(whole.select(some), this.#surroundings);
        const count = await piece.load(this.#root, rowRange(0, some.length));
        piece.faults.release(0, count, (row, failure) => void failures.push([some[row], failure]));
        for (const [row, values] of piece.recordsOf(this.#root)) records.set(some[row], values);
        output += piece.inserted;
        start += count;
        size = Math.max(2 * count, FEWEST_ROWS);
      }
    }
    return { records, failures, output, unchanged };
  }

  /** The failures of the rows whose new ids may be logged ones in another spelling. */
  async #respelt(ids: Column, rows: number[]): Promise<[number, Failure][]> {
    if (!this.#failsSimilar || rows.length === 0) return [];
    const { table, legacyId } = this.#root;
    const { field, source } = legacyId!;
    this.#earlierIds ??= await this.#surroundings.logs.of(table)!.similarIds(table, source);
    const values = rows.map((row) => ids.get(row) as string);
    return this.#earlierIds.find(values).flatMap((logged, at): [number, Failure][] => {
      if (logged === undefined) return [];
      const reason = "may be another spelling of a legacy id that is loaded already";
      const detail = `the log has "${logged}". Spell it so, or set similarIds: differ`;
      return [[rows[at], { code: "SIMILAR_ID", field: field.name, value: values[at], reason, detail }]];
    });
  }

  /** The primary key of each row's record, which must be one column. */
  keysOf(records: Map<number, Value[]>, rows: Int32Array): Column {
    const [key] = this.#root.needed;
    return columnOf(
      key.type,
      Array.from(rows, (row) => records.get(row)?.[0] ?? null),
    );
  }
}
