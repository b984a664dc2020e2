import type { Failure } from "../../../../shared/run.ts";
import { describeFailure } from "../../../../shared/run.ts";
import type { Batch } from "../../../data/batch.ts";
import type { Column } from "../../../data/column.ts";
import { RefusedError } from "../connections/database-error.ts";
import type { Database } from "../connections/database.ts";
import type { TableDescription } from "../connections/catalog.ts";
import type { PlannedKey } from "../keys/key-settings.ts";
import { KeySpellings } from "../keys/key-spellings.ts";
import type { Binding, Mapped } from "../values/mapping.ts";
import type { Match, Matches } from "../keys/matches.ts";
import type { Wanted } from "../keys/matching.ts";
import { findMatches, firstWithSameKey, isEmptyForNull, MOST_KEYS, sameCell } from "../keys/matching.ts";
import type { Done, Faults, RowWorker } from "../sessions/row-worker.ts";
import { bindAsStored } from "../values/stored-values.ts";
import { TableKeys } from "../keys/table-keys.ts";
import type { RetryFacts, WrittenKeys } from "../../../sdk/written-keys.ts";
import type { Undoing } from "./key-history.ts";
import { heldBack, KeyHistory } from "./key-history.ts";
import { BlankKeys } from "./blank-keys.ts";
import { NullKeys } from "./null-keys.ts";
import type { Changes } from "./updates.ts";
import { Updates } from "./updates.ts";
import { PaddedKeys } from "../keys/padded-keys.ts";

/** What a row asks for. `merge` is an update if its key is in the table, and else an insert. */
export type Intent = "merge" | "insert" | "update" | "delete" | "nothing";

export interface ChangeRules {
  keys: PlannedKey[];
  /** The keys as an insert stores them, if they are not searched for in that form. */
  storedKeys?: PlannedKey[];
  /** Written by inserts and updates, and by inserts alone. */
  updated: Mapped[];
  insertedOnly: Mapped[];
  mayInsert: boolean;
  deletes: WrittenKeys["deletes"];
  /** The intents that fail their row if its key is not in the table. */
  demandsKey: Intent[];
  /** A key of only nulls may change no row but its own, and different rows may not share a key that has a blank part. */
  guardsNulls: boolean;
  /** A key may not match one that is spelt otherwise. */
  guardsSpelling: boolean;
  /** The first match alone says whether a row changes anything. */
  comparesFirst: boolean;
  round: boolean;
  /** Set in a retry, where only confirmed rows may undo what a later row may have done. */
  retry?: RetryFacts;
  /** Rows fail as they would, but nothing is written. */
  onlyLooks?: boolean;
}

/** What is known of one key, as the rows that have it go by. */
interface KeyState {
  /** The rows that have the key, as far as their keys' spelling goes. */
  matches: Match[];
  /** The one row that has the key: in the table, or the row of the batch that last wrote it. */
  holder: Match | undefined;
  /** The number of changes so far. A key's nth change is made in the nth wave. */
  changes: number;
}

type Wave = Record<"insert" | "update" | "delete", number[]>;

interface Fitted extends Changes {
  differs: boolean[];
  insertedOnly: Column[];
  /** By row, why it cannot be updated, and why it cannot be inserted. */
  unfit: Record<"update" | "insert", Map<number, Failure[]>>;
}

/** What is known of some rows of a batch once their keys have been searched for. */
interface Following {
  matches: Matches;
  firstOf(row: number): number;
  intentOf(row: number): Intent;
  /** Whether that action of a row, if it is the first on its key, could undo a later row's. */
  mayBeOlder(row: number, action: Undoing): boolean;
  /** Is filled in. */
  found: Float64Array;
}

/**
 * Inserts, updates and deletes by key, with the results of going row by row. It finds what the table holds for a
 * batch's keys, follows the rows in memory, and makes their changes in waves in which no key comes twice.
 */
export class TableChanger {
  readonly keys: TableKeys;
  readonly history: KeyHistory;
  readonly padded: PaddedKeys;
  readonly #rules: ChangeRules;
  readonly #worker: RowWorker;
  readonly #storedKeys: TableKeys | undefined;
  readonly #updated: Binding;
  readonly #insertedOnly: Binding;
  readonly #updates: Updates;
  readonly #spellings: KeySpellings;
  readonly #nulls: NullKeys;
  readonly #blanks: BlankKeys;
  readonly #wanted: Wanted;
  readonly #same: ReturnType<typeof sameCell>[];
  /** Rows may overlap in what they match, but no change alters what any matches. */
  readonly #inOrder: boolean;
  readonly #deletesOverlap: boolean;

  constructor(rules: ChangeRules, table: TableDescription, worker: RowWorker) {
    const { database } = worker.session;
    const keys = (this.keys = new TableKeys(rules.keys, table, worker.session));
    this.padded = new PaddedKeys(keys, rules.mayInsert);
    this.#rules = rules;
    this.#worker = worker;
    this.#storedKeys = rules.storedKeys && new TableKeys(rules.storedKeys, table, worker.session);
    this.#updated = bindAsStored(rules.updated, table, database, rules.round, keys.targets);
    this.#insertedOnly = bindAsStored(rules.insertedOnly, table, database, rules.round, keys.targets);
    const { targets, fields } = this.#updated;
    this.#updates = new Updates(worker.session, keys, targets);
    this.#spellings = new KeySpellings(keys, rules.guardsSpelling);
    this.#nulls = new NullKeys(keys, rules.guardsNulls);
    this.#blanks = new BlankKeys(keys, rules.guardsNulls);
    // A change reaches every match, and any of them may be spelt otherwise.
    this.#wanted = this.#spellings.including({ columns: targets, fields, firstTwo: !this.#spellings.comparesAny });
    this.#same = targets.map(sameCell).map((same) => {
      if (!rules.comparesFirst || !database.conventions.emptyTextIsNull) return same;
      return (stored, storedRow, given, row) =>
        same(stored, storedRow, given, row) || (given.isNull(row) && isEmptyForNull(stored.get(storedRow), null));
    });

    const written = [...targets, ...this.#insertedOnly.targets];
    const sources = [...rules.updated, ...rules.insertedOnly];
    const staysTrue = ({ target, comparison, first }: (typeof keys.conditions)[number]) => {
      if (!written.includes(target)) return !rules.mayInsert;
      return !comparison.endsWith("null") && sources[written.indexOf(target)].index === keys.operands[first].index;
    };
    const keysAreStable = keys.areEqualities && keys.conditions.every(staysTrue);
    const isExact = keysAreStable && (rules.guardsSpelling || keys.operands.every(({ type }) => type !== "text"));
    this.history = new KeyHistory(keys, rules.deletes, isExact, rules.retry);
    const onlyUpdates = !rules.mayInsert && targets.length > 0;
    this.#inOrder = !keysAreStable && onlyUpdates && !keys.conditions.some(({ target }) => targets.includes(target));
    const onlyDeletes = written.length === 0 && rules.demandsKey.length === 0;
    this.#deletesOverlap = onlyDeletes && !keysAreStable;
    if (!keysAreStable && !this.#inOrder && !onlyDeletes) worker.mostRows = 1;
    else if (keys.operands.some(({ type }) => type === "text")) worker.mostRows = Math.min(worker.mostRows, MOST_KEYS);
  }

  /** The work for a batch. It notes in `found` the rows whose keys were in the table. */
  work(batch: Batch, intentOf: (row: number) => Intent, faults: Faults, found = new Float64Array(batch.length)) {
    const unfit: Fitted["unfit"] = { update: new Map(), insert: new Map() };
    const note =
      (...maps: Map<number, Failure[]>[]) =>
      (row: number, failure: Failure) => {
        for (const map of maps) map.set(row, [...(map.get(row) ?? []), failure]);
      };
    const fitted: Fitted = {
      keyValues: this.keys.values(batch, faults.add),
      columns: this.#updated.fit(batch, note(unfit.update, unfit.insert)),
      differs: this.#same.map(() => false),
      insertedOnly: this.#insertedOnly.fit(batch, note(unfit.insert)),
      unfit,
    };
    const written = [...fitted.columns, ...fitted.insertedOnly];
    this.#blanks.check({ keyValues: fitted.keyValues, written }, faults, (row) => {
      if (intentOf(row) === "delete") return "deletes";
      return intentOf(row) === "nothing" || unfit.update.has(row) ? undefined : "writes";
    });
    if (this.#roundsAnyKey(batch, fitted.keyValues)) this.#worker.mostRows = 1;
    const { retry } = this.#rules;
    const hashes = this.history.hashesOf(fitted.keyValues, batch.length);
    const noteWritten = (rows: Int32Array) => this.history.note(rows.map((row) => hashes[row]));
    const mustLook =
      retry !== undefined ||
      this.#rules.demandsKey.includes("delete") ||
      this.#spellings.comparesAny ||
      this.padded.concerns(fitted.keyValues) ||
      this.#nulls.concerns(fitted.keyValues);
    return async (given: Int32Array, database: Database): Promise<Done> => {
      const rows = given.filter((row) => intentOf(row) !== "nothing");
      if (!mustLook && rows.every((row) => intentOf(row) === "delete")) {
        const deleted = await this.#updates.delete(fitted.keyValues, rows);
        noteWritten(rows);
        return { updated: deleted, deleted, unchanged: given.length - rows.length };
      }
      const matches = await findMatches(database, this.keys, fitted.keyValues, rows, this.#wanted);
      const alone = rows.length === 1 || this.#inOrder;
      const firstOf = alone
        ? (row: number) => row
        : await firstWithSameKey(database, this.keys, fitted.keyValues, rows);
      const mayBeOlder = (row: number, action: Undoing) =>
        retry !== undefined && !retry.confirmed.has(batch.origins[row]) && this.history.mayUndo(action, hashes[row]);
      const short = await this.padded.failures(database, fitted.keyValues, rows, (row) => matches.has(row));
      const { waves, failures, unchanged } = this.#follow(
        short.size > 0 ? rows.filter((row) => !short.has(row)) : rows,
        { matches, firstOf, intentOf, mayBeOlder, found },
        fitted,
      );
      failures.push(...short);
      // An earlier row may delete what this one is refused for, so the batch is narrowed down to it.
      if (this.#deletesOverlap && rows.length > 1 && failures.length > 0) {
        throw new RefusedError("REFUSED", describeFailure(failures[0][1]));
      }
      const done = await this.#apply(this.#rules.onlyLooks ? [] : waves, fitted, database);
      const failed = new Set(failures.map(([row]) => row));
      noteWritten(failed.size > 0 ? rows.filter((row) => !failed.has(row)) : rows);
      return { ...done, input: matches.size, unchanged: unchanged + given.length - rows.length, failures };
    };
  }

  /** Once it is inserted, such a row does not match its own key and may match another, so rows must go one by one. */
  #roundsAnyKey(batch: Batch, searched: Column[]): boolean {
    const stored = this.#storedKeys?.values(batch, () => {}) ?? [];
    return stored.some((column, at) => {
      // A time is searched for to the microsecond, however coarse its column is.
      const same = sameCell({ ...this.keys.operands[at].target, scale: undefined, tick: undefined });
      for (let row = 0; row < batch.length; row++) if (!same(column, row, searched[at], row)) return true;
      return false;
    });
  }

  /** Decides what each row does, as if those before it had been written. */
  #follow(rows: Int32Array, { matches, firstOf, intentOf, mayBeOlder, found }: Following, fitted: Fitted) {
    const repeated = new Set<number>();
    for (const row of rows) if (firstOf(row) !== row) repeated.add(firstOf(row));
    const states = new Map<number, KeyState>();
    const waves: Wave[] = [];
    const failures: [number, Failure][] = [];
    let unchanged = 0;
    for (const row of rows) {
      const first = firstOf(row);
      const state = first === row ? initialState(this.#rules.comparesFirst, matches.get(row)) : states.get(first)!;
      if (repeated.has(row)) states.set(row, state);
      found[row] = Number(state.matches.length > 0);
      const action = this.#decide(row, intentOf(row), state, fitted, state.changes === 0 ? mayBeOlder : undefined);
      if (Array.isArray(action)) for (const failure of action) failures.push([row, failure]);
      else if (action) (waves[state.changes++] ??= { insert: [], update: [], delete: [] })[action].push(row);
      else unchanged++;
    }
    return { waves, failures, unchanged };
  }

  #decide(
    row: number,
    intent: Intent,
    state: KeyState,
    fitted: Fitted,
    mayBeOlder: Following["mayBeOlder"] | undefined,
  ): keyof Wave | Failure[] | undefined {
    const { matches, holder } = state;
    const { columns, differs, keyValues } = fitted;
    const nullKey = this.#nulls.refuseChange(keyValues, row, this.#rules.mayInsert && matches.length < 2);
    if (intent === "insert" || (intent === "merge" && matches.length === 0)) {
      if (fitted.unfit.insert.has(row)) return fitted.unfit.insert.get(row);
      const numbered = this.#nulls.refuseInsert(keyValues, row);
      if (numbered) return [numbered];
      if (mayBeOlder?.(row, "insert")) return [heldBack(this.keys, keyValues, row)];
      const own = this.#spellings.ofRow(keyValues, row);
      state.matches = matches.length > 0 ? [matches[0], own] : [own];
      state.holder = matches.length > 0 ? undefined : { columns, row };
      return "insert";
    }
    if (matches.length === 0) {
      if (intent === "delete" && mayBeOlder?.(row, "refill")) return [heldBack(this.keys, keyValues, row)];
      return this.#rules.demandsKey.includes(intent) ? [this.keys.missing(keyValues, row)] : undefined;
    }
    const conflict = this.#spellings.conflict(keyValues, row, matches);
    if (conflict) return [conflict];
    if (intent === "delete") {
      if (nullKey) return [nullKey];
      if (mayBeOlder?.(row, "change")) return [heldBack(this.keys, keyValues, row)];
      state.matches = [];
      return "delete";
    }
    if (fitted.unfit.update.has(row)) return fitted.unfit.update.get(row);
    const isKnown = holder !== undefined && !this.#inOrder;
    let changes = false;
    for (let at = 0; at < columns.length; at++) {
      if (changes && differs[at]) continue;
      if (!isKnown || !this.#same[at](holder.columns[at], holder.row, columns[at], row)) changes = differs[at] = true;
    }
    if (!changes) return undefined;
    // The other matches may differ in any column, as may one that holds empty text for a null.
    if (this.#rules.comparesFirst) this.#noteHiddenChanges(state, fitted, row);
    if (nullKey) return [nullKey];
    if (mayBeOlder?.(row, "change")) return [heldBack(this.keys, keyValues, row)];
    state.holder = { columns, row };
    return "update";
  }

  #noteHiddenChanges({ matches, holder }: KeyState, { columns, differs }: Fitted, row: number): void {
    for (let at = 0; at < columns.length; at++)
      differs[at] ||= matches.length > 1 || (columns[at].isNull(row) && !holder?.columns[at].isNull(holder.row));
  }

  async #apply(waves: Wave[], fitted: Fitted, database: Database): Promise<Done> {
    const done = { output: 0, updated: 0, deleted: 0 };
    const updates = this.#updates;
    let waiting: number[] = [];
    const flush = async () => {
      await updates.updateEach(fitted, waiting);
      waiting = [];
    };
    for (const { insert, update, delete: deleted } of waves) {
      const joins = !this.#inOrder && updates.isWorthJoining(update);
      if (joins || deleted.length > 0) await flush();
      if (deleted.length > 0) done.deleted += await updates.delete(fitted.keyValues, deleted);
      if (joins) await updates.updateDistinct(fitted, update);
      else waiting.push(...update);
      done.updated += update.length;
      if (insert.length === 0) continue;
      await flush();
      await database.insert({
        table: this.keys.table.quoted,
        targets: [...this.#updated.targets, ...this.#insertedOnly.targets],
        columns: [...fitted.columns, ...fitted.insertedOnly],
        rows: Int32Array.from(insert),
      });
      done.output += insert.length;
    }
    await flush();
    return { ...done, updated: done.updated + done.deleted };
  }
}

function initialState(comparesFirst: boolean, matches: Match[] = []): KeyState {
  const isDecisive = comparesFirst ? matches.length > 0 : matches.length === 1;
  const holder = isDecisive && !matches[0].failure ? matches[0] : undefined;
  return { matches, holder, changes: 0 };
}
