import type { Field, FieldType } from "../../../../shared/fields.ts";
import { isNumeric } from "../../../../shared/fields.ts";
import type { Column } from "../../../data/column.ts";
import type { Exact } from "../../../data/exact.ts";
import { compareExact } from "../../../data/exact.ts";
import type { CursorColumn } from "./cursor-column.ts";
import type { StoredPrints } from "./fingerprints.ts";
import { Differences, fingerprinter, Fingerprints } from "./fingerprints.ts";
import { KeyRanges, storedKeys } from "./key-ranges.ts";

/**
 * Which rows have been loaded. Those before `from` have, and those after `last` have not. The rest are the **window**:
 * each run reads them again, and tells the new ones by their fingerprints. Rows with no value are in the window too.
 */
export type CursorPosition = {
  type: FieldType;
  from?: string;
  last?: string;
  /** The least value that lay in the future. From it on, rows are in the window again. */
  future?: string;
  /** Missing where the user has set the position, and the whole window counts as loaded. */
  seen?: StoredPrints;
  /** The columns that went into the fingerprints, and whether they are a key or the whole row. */
  columns?: string[];
  isKey?: boolean;
  /** With a sketch, the window's keys, if they are integers. */
  keys?: string;
  /** When the run began to read, in milliseconds since 1970. */
  readAt?: number;
  /** For the targets that replace rows, where others only add them: the fingerprints of whole rows. */
  byValues?: Pick<CursorPosition, "seen" | "columns" | "isKey">;
};

export const isAtLeast = (value: Exact, least: Exact | undefined) =>
  least === undefined || compareExact(value, least) >= 0;

const SET_BY_HAND = (last: string | undefined) =>
  `If none of them is new, go on with "samovar state set FLOW ${last ?? "VALUE"}" (under Cursors in the window)`;

/** What a position says of the rows that a query gives now. */
export class LoadedRows {
  readonly from: Exact | undefined;
  readonly last: Exact | undefined;
  readonly future: Exact | undefined;
  readonly #position: CursorPosition;
  readonly #cursor: CursorColumn;
  readonly #indexes: number[];
  readonly #printOf = fingerprinter();
  readonly #now = new Fingerprints();
  /** The differences so far, where the stored fingerprints are listed. */
  readonly #listed: Differences | undefined;
  #isNew: (value: Exact | null, columns: Column[], row: number) => boolean = () => false;

  constructor(position: CursorPosition, cursor: CursorColumn, fields: Field[]) {
    const { type, from, last, future, seen, columns = [] } = position;
    const kindOf = (each: FieldType) => (isNumeric(each) ? "number" : each === "instant" ? each : "clock");
    if (kindOf(type) !== kindOf(cursor.type)) {
      throw new Error(
        `The cursor was stored while ${cursor.field.name} was of the type ${type}, and now it is ${cursor.type}. ` +
          'Give its value with "samovar state set" (under Cursors in the window)',
      );
    }
    this.from = cursor.unspell(from, type);
    this.last = cursor.unspell(last, type);
    this.future = cursor.unspell(future, type);
    this.#position = position;
    this.#cursor = cursor;
    this.#indexes = columns.map((name) => fields.findIndex((field) => field.name === name));
    this.#listed = seen && "list" in seen ? new Differences() : undefined;
    if (seen) for (const print of Fingerprints.from(seen).listed()) this.#listed?.add(print, -1);
  }

  /** A condition that all rows of the window meet. */
  get window(): string {
    const cursor = this.#cursor;
    const parts = [
      this.last !== undefined && cursor.between(this.from, this.last),
      this.future !== undefined && cursor.between(this.future, undefined),
      cursor.withoutValue,
    ];
    return parts.filter(Boolean).join(" OR ");
  }

  isInWindow(value: Exact | null): boolean {
    if (value === null || (this.future !== undefined && isAtLeast(value, this.future))) return true;
    return this.last !== undefined && isAtLeast(value, this.from) && isAtLeast(this.last, value);
  }

  /** Takes note of a row of the window. */
  note(value: Exact | null, columns: Column[], row: number): void {
    if (!this.#position.seen || this.#indexes.includes(-1)) return;
    const print = this.#print(value, columns, row);
    if (this.#listed) this.#listed.add(print, 1);
    else this.#now.add(print);
  }

  /** Works out which rows of the window are new, once all are noted. Where it cannot, all are, or it throws. */
  settle(mustNotRepeat: boolean): void {
    const { seen, keys, isKey, last, columns = [] } = this.#position;
    if (!seen) return;
    const { name } = this.#cursor.field;
    const missing = columns[this.#indexes.indexOf(-1)];
    const differences = missing ? undefined : (this.#listed ?? this.#now.since(Fingerprints.from(seen)));
    if (differences && !(mustNotRepeat && !isKey && differences.hasReplaced)) {
      if (differences.hasNew) this.#isNew = (...row) => differences.take(this.#print(...row));
    } else if (!mustNotRepeat) this.#isNew = () => true;
    else if (keys && !missing) {
      const has = storedKeys(keys);
      this.#isNew = (_, all, row) => !has(all[this.#indexes[0]].get(row));
    } else {
      const why = missing
        ? `the query no longer has the column ${missing}`
        : differences
          ? `some have changed while their ${name} has not. Give the cursor a key`
          : `too many have changed that have no ${name}, or a recent one. Insert or update can load such a table`;
      throw new Error(`Cannot tell new rows from those that are loaded, as ${why}. ${SET_BY_HAND(last)}`);
    }
  }

  /** Ask once for each row. For those of the window, ask after `settle`. */
  isNew(value: Exact | null, columns: Column[], row: number): boolean {
    if (this.isInWindow(value)) return this.#isNew(value, columns, row);
    return this.last === undefined || compareExact(value!, this.last) > 0;
  }

  #print(value: Exact | null, columns: Column[], row: number) {
    return this.#printOf(
      value,
      this.#indexes.map((index) => columns[index]),
      row,
    );
  }
}

export interface Bounds {
  /** Where the next window starts. */
  from: Exact | undefined;
  /** Later values lie in the future, and do not move the cursor. */
  present: Exact | undefined;
  readAt: number;
}

/** Makes the position that follows a read, from every row that is loaded by then. */
export class NextPosition {
  rows = 0;
  readonly #cursor: CursorColumn;
  readonly #bounds: Bounds;
  readonly #identity: { indexes: number[]; columns: string[]; isKey: boolean };
  readonly #printOf = fingerprinter();
  readonly #prints = new Fingerprints();
  readonly #keys: KeyRanges | undefined;
  #last: Exact | undefined;
  #future: Exact | undefined;

  /** Without a `key`, rows are told apart by all their fields. */
  constructor(cursor: CursorColumn, bounds: Bounds, last: Exact | undefined, fields: Field[], key?: number[]) {
    const indexes = key ?? [...fields.keys()];
    this.#cursor = cursor;
    this.#bounds = bounds;
    this.#last = last;
    this.#identity = { indexes, columns: indexes.map((index) => fields[index].name), isKey: key !== undefined };
    this.#keys = key?.length === 1 ? new KeyRanges() : undefined;
  }

  get isLarge(): boolean {
    return this.#prints.areMany;
  }

  /** The greatest value so far that is not in the future. */
  get last(): Exact | undefined {
    return this.#last;
  }

  note(value: Exact | null, columns: Column[], row: number): void {
    const { from, present } = this.#bounds;
    this.rows++;
    if (value !== null) {
      if (isAtLeast(present ?? value, value)) this.#last = isAtLeast(value, this.#last) ? value : this.#last;
      else if (this.#future === undefined || isAtLeast(this.#future, value)) this.#future = value;
      if (!isAtLeast(value, from)) return;
    }
    const own = this.#identity.indexes.map((index) => columns[index]);
    this.#prints.add(this.#printOf(value, own, row));
    this.#keys?.add(own[0].get(row));
  }

  finish(mustNotRepeat: boolean): CursorPosition {
    const keys = this.#prints.areMany ? this.#keys?.store() : undefined;
    const { from, readAt } = this.#bounds;
    const { columns, isKey } = this.#identity;
    const spell = (value: Exact | undefined) => (value === undefined ? undefined : this.#cursor.spell(value));
    return {
      type: this.#cursor.type,
      from: spell(from),
      last: spell(this.#last),
      future: spell(this.#future),
      seen: this.#prints.store(!mustNotRepeat || keys !== undefined),
      columns,
      isKey,
      keys,
      readAt,
    };
  }
}
