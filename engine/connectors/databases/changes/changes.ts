import type { Failure } from "../../../../shared/run.ts";
import type { Batch } from "../../../data/batch.ts";
import type { Column } from "../../../data/column.ts";
import type { Database } from "../connections/database.ts";
import type { TableDescription } from "../connections/catalog.ts";
import type { PlannedKey } from "../tables/key-settings.ts";
import type { Binding, Mapped } from "../tables/mapping.ts";
import { bind } from "../tables/mapping.ts";
import type { Match, Wanted } from "../tables/matching.ts";
import { findMatches, firstWithSameKey, MOST_KEYS, sameCell } from "../tables/matching.ts";
import type { Done, Faults, RowWorker } from "../sessions/row-worker.ts";
import { TableKeys } from "../tables/table-keys.ts";
import type { Changes } from "./updates.ts";
import { Updates } from "./updates.ts";

/** What a row asks for. `merge` is an update if its key is in the table, and else an insert. */
export type Intent = "merge" | "insert" | "update" | "delete" | "nothing";

export interface ChangeRules {
  keys: PlannedKey[];
  /** Written by inserts and updates, and by inserts alone. */
  updated: Mapped[];
  insertedOnly: Mapped[];
  mayInsert: boolean;
  /** An update or delete whose key is not in the table fails its row. */
  demandsKey: boolean;
  round: boolean;
}

/** What is known of one key, as the rows that have it go by. */
interface KeyState {
  exists: boolean;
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

/**
 * Inserts, updates and deletes by key, with the results of going row by row. It finds what the table holds for a
 * batch's keys, follows the rows in memory, and makes their changes in waves in which no key comes twice.
 */
export class TableChanger {
  readonly keys: TableKeys;
  readonly #rules: ChangeRules;
  readonly #updated: Binding;
  readonly #insertedOnly: Binding;
  readonly #updates: Updates;
  readonly #wanted: Wanted;
  readonly #same: ReturnType<typeof sameCell>[];
  /** Rows may overlap in what they match, but no change alters what any matches. */
  readonly #inOrder: boolean;

  constructor(rules: ChangeRules, table: TableDescription, worker: RowWorker) {
    const { database } = worker.session;
    const keys = (this.keys = new TableKeys(rules.keys, table, worker.session));
    this.#rules = rules;
    this.#updated = bind(rules.updated, table, database, rules.round);
    this.#insertedOnly = bind(rules.insertedOnly, table, database, rules.round);
    const { targets, fields } = this.#updated;
    this.#updates = new Updates(worker.session, keys, targets);
    this.#wanted = { columns: targets, fields, firstTwo: true };
    this.#same = targets.map(sameCell);

    const written = [...targets, ...this.#insertedOnly.targets];
    const sources = [...rules.updated, ...rules.insertedOnly];
    const staysTrue = ({ target, comparison, first }: (typeof keys.conditions)[number]) => {
      if (!written.includes(target)) return !rules.mayInsert;
      return !comparison.endsWith("null") && sources[written.indexOf(target)].index === keys.operands[first].index;
    };
    const keysAreStable = keys.areEqualities && keys.conditions.every(staysTrue);
    const onlyUpdates = !rules.mayInsert && targets.length > 0;
    this.#inOrder = !keysAreStable && onlyUpdates && !keys.conditions.some(({ target }) => targets.includes(target));
    const onlyDeletes = written.length === 0 && !rules.demandsKey;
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
    return async (given: Int32Array, database: Database): Promise<Done> => {
      const rows = given.filter((row) => intentOf(row) !== "nothing");
      if (!this.#rules.demandsKey && rows.every((row) => intentOf(row) === "delete")) {
        return { updated: await this.#updates.delete(fitted.keyValues, rows) };
      }
      const matches = await findMatches(database, this.keys, fitted.keyValues, rows, this.#wanted);
      const alone = rows.length === 1 || this.#inOrder;
      const firstOf = alone
        ? (row: number) => row
        : await firstWithSameKey(database, this.keys, fitted.keyValues, rows);
      const states = new Map<number, KeyState>();
      const waves: Wave[] = [];
      const failures: [number, Failure][] = [];
      for (const row of rows) {
        let state = states.get(firstOf(row));
        if (!state) states.set(row, (state = initialState(matches.get(row))));
        found[row] = Number(state.exists);
        const action = this.#decide(row, intentOf(row), state, fitted);
        if (Array.isArray(action)) failures.push(...action.map((failure): [number, Failure] => [row, failure]));
        else if (action) (waves[state.changes++] ??= { insert: [], update: [], delete: [] })[action].push(row);
      }
      return { ...(await this.#apply(waves, fitted, database)), input: matches.size, failures };
    };
  }

  #decide(row: number, intent: Intent, state: KeyState, fitted: Fitted): keyof Wave | Failure[] | undefined {
    const { exists, holder } = state;
    const { columns, differs } = fitted;
    if (intent === "insert" || (intent === "merge" && !exists)) {
      if (fitted.unfit.insert.has(row)) return fitted.unfit.insert.get(row);
      state.exists = true;
      state.holder = exists ? undefined : { columns, row };
      return "insert";
    }
    if (!exists) return this.#rules.demandsKey ? [this.keys.missing(fitted.keyValues, row)] : undefined;
    if (intent === "delete") {
      state.exists = false;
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
    state.holder = { columns, row };
    return "update";
  }

  async #apply(waves: Wave[], fitted: Fitted, database: Database): Promise<Done> {
    const done = { output: 0, updated: 0 };
    const updates = this.#updates;
    let waiting: number[] = [];
    const flush = async () => {
      await database.execute(updates.statements(fitted, waiting));
      waiting = [];
    };
    for (const { insert, update, delete: deleted } of waves) {
      const joins = !this.#inOrder && updates.isWorthJoining(update);
      if (joins || deleted.length > 0) await flush();
      if (deleted.length > 0) done.updated += await updates.delete(fitted.keyValues, deleted);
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
    return done;
  }
}

function initialState(matches: Match[] = []): KeyState {
  const holder = matches.length === 1 && !matches[0].failure ? matches[0] : undefined;
  return { exists: matches.length > 0, holder, changes: 0 };
}
