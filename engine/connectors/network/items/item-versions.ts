import type { Field } from "../../../../shared/fields.ts";
import { findField } from "../../../../shared/fields.ts";
import { columnOf } from "../../../data/column.ts";
import { KeyTable } from "../../../data/key-table.ts";
import { keysOf } from "../../../data/keys.ts";
import type { Position } from "../../../sdk/position.ts";
import type { RawRecord } from "../../formats/records/record.ts";
import type { CursorPosition } from "./cursor-window.ts";
import { greatest, NewestItems, NO_VALUE, sightingOf } from "./cursor-window.ts";
import { hashOfCells, sourceName } from "./item-identity.ts";

/** Follows the hash of a key of which some version was given. */
const GIVEN = "!";

function latestByHash(seen: string[]): Map<string, bigint> {
  const rising = seen.map(sightingOf).toSorted(([one], [other]) => Number(one - other));
  return new Map(rising.map(([value, hash]) => [hash, value]));
}

/** A table that goes by keys keeps the last row that it gets of each. This sees to it that this is an item's latest version. */
export class ItemVersions {
  /** The older versions that were left out. */
  passedOver = 0;
  readonly #cells: Field[];
  readonly #key: number[];
  /** A target that keeps every version, so that none may be left out or given twice. */
  readonly #keepsAll: string | undefined;
  readonly #keys = new KeyTable();
  /** By the number of a key, its latest value, and whether this run has given any version of it. */
  readonly #latest: bigint[] = [];
  readonly #isGiven: boolean[] = [];
  /** By the hashes of keys, the versions that earlier runs left in the table. */
  #held = new Map<string, bigint>();
  /** How far a clock may have been put back, so that a lower value is no sign of an older version. */
  #clockChange = 0n;
  /** In a resumed load, the versions on the committed pages. */
  #committed = new Map<string, bigint>();
  #newest = new NewestItems();
  /** Below this value, the versions on the committed pages are forgotten. */
  #forgotten: bigint | undefined;

  private constructor(cells: Field[], key: number[], keepsAll: string | undefined) {
    this.#cells = cells;
    this.#key = key;
    this.#keepsAll = keepsAll;
  }

  /** Undefined if no target keeps just one version. Items with no key of their own go by that of a target. */
  static open(cells: Field[], ownKey: number[], cursor: number, targets: Position["targets"] = []) {
    const keys = targets.map(({ keyFields, history }) =>
      history ? undefined : keyFields?.map((name) => findField(cells, name)),
    );
    const key = ownKey.length > 0 ? ownKey : keys.find((each) => each?.every((at) => at >= 0 && at !== cursor));
    if (!key || key.includes(cursor)) return undefined;
    const keepsOne = keys.map((each) => each?.every((at) => at < 0 || key.includes(at)) ?? false);
    if (!keepsOne.includes(true)) return undefined;
    return new ItemVersions(cells, key, targets.find((_, at) => !keepsOne[at])?.label);
  }

  get #keyNames(): string[] {
    return this.#key.map((at) => sourceName(this.#cells[at]));
  }

  /** Takes what `toStore` gave in the run before. */
  startFrom({ seen, hashed }: CursorPosition = { seen: [] }, clockChange: bigint): void {
    if (String(hashed) === String(this.#keyNames)) this.#held = latestByHash(seen);
    this.#clockChange = clockChange;
  }

  /** The versions that the table has after this run, of those whose values are `isKept`. */
  toStore(isKept: (value: bigint) => boolean): CursorPosition["versions"] {
    const listed = [...latestByHash(this.newest.seen)];
    const given = listed.flatMap(([hash, value]) =>
      hash.endsWith(GIVEN) ? [[hash.slice(0, -1), value] as const] : [],
    );
    const kept = new NewestItems();
    for (const [hash, value] of new Map([...listed, ...this.#held, ...given]))
      if (!hash.endsWith(GIVEN) && isKept(value)) kept.add([value, hash]);
    return { seen: kept.position().seen, hashed: this.#keyNames };
  }

  /** Takes what `newest` was at the last commit of a resumable load. */
  goOnFrom({ from, seen }: CursorPosition): void {
    this.#committed = latestByHash(seen);
    this.#newest = new NewestItems({ from, seen });
    this.#forgotten = this.#newest.floor;
  }

  get newest(): CursorPosition {
    return this.#newest.position();
  }

  /** Whether a version that is forgotten may be later than one of these, or have replaced one that `isLoaded`. */
  mustRecall(values: bigint[], isLoaded: (at: number) => boolean): boolean {
    const forgotten = this.#forgotten;
    return forgotten !== undefined && values.some((value, at) => value < forgotten || isLoaded(at));
  }

  /** Takes items of the committed pages again. */
  recall(items: RawRecord[], values: bigint[], isNew: boolean[]): void {
    this.#forgotten = undefined;
    for (const [at, key] of this.#keysOf(items).entries()) {
      if (key < 0 || values[at] === NO_VALUE) continue;
      this.#latest[key] = greatest(this.#latest[key], values[at])!;
      if (isNew[at]) this.#isGiven[key] = true;
    }
  }

  #keysOf(items: RawRecord[]) {
    const columns = this.#key.map((at) =>
      columnOf(
        "text",
        items.map(({ cells }) => cells[at] ?? null),
      ),
    );
    return this.#keys.add(keysOf(columns, columns, items.length, false)).slice(0, items.length);
  }

  /** The items to give, where `isNew` tells those that are not loaded yet. */
  choose(items: RawRecord[], values: bigint[], isNew: boolean[]): RawRecord[] {
    const keys = this.#keysOf(items);
    return items.filter((item, at) => {
      const key = keys[at];
      const value = values[at];
      if (key < 0 || value === NO_VALUE) return isNew[at];
      const hash = hashOfCells(item, this.#key);
      this.#isGiven[key] ??= this.#committed.has(hash + GIVEN);
      const before = greatest(this.#committed.get(hash), this.#committed.get(hash + GIVEN));
      const latest = greatest(this.#latest[key], before) ?? value;
      this.#latest[key] = value > latest ? value : latest;
      const sinceHeld = value - (this.#held.get(hash) ?? value);
      const isLate = isNew[at] && (value < latest || sinceHeld < -this.#clockChange);
      // What was taken for a change of the clock was an older version after all.
      const isBack = sinceHeld > 0n && sinceHeld <= this.#clockChange;
      const wasReplaced = !isNew[at] && (this.#isGiven[key] ? value > latest : isBack);
      if (this.#keepsAll && (isLate || wasReplaced)) throw this.#outOfOrder(item);
      if (isLate) this.passedOver++;
      const isGiven = Boolean(wasReplaced || (isNew[at] && !isLate));
      this.#isGiven[key] ||= isGiven;
      this.#newest.add([value, isGiven ? hash + GIVEN : hash]);
      return isGiven;
    });
  }

  #outOfOrder({ cells }: RawRecord): Error {
    const item = this.#key.map((at) => `${this.#cells[at].name} ${cells[at]}`).join(", ");
    return new Error(
      `The item with ${item} comes in an older version after a later version. That would replace the later one in a table ` +
        `that goes by keys, yet ${this.#keepsAll} needs it. Have the API list the oldest first, or load the two in separate flows`,
    );
  }
}
