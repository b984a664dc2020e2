import type { Failure } from "../../../../shared/run.ts";
import type { Column } from "../../../data/column.ts";
import { asText, columnOf } from "../../../data/column.ts";
import type { Database } from "../connections/database.ts";
import type { Padding } from "./key-padding.ts";
import { hasOuterSpaces, spacesAsIn, zerosUpTo } from "./key-padding.ts";
import { SHORT_KEY } from "./key-settings.ts";
import { findMatches, firstWithSameKey } from "./matching.ts";
import type { TableKeys } from "./table-keys.ts";

const SAMPLED_ROWS = 1000;
const MOST_PADDINGS = 8;

const DOUBTS = {
  zeros: ["may have lost its leading zeros, and be a key of", "Restore the zeros with pad_left"],
  bare: ["may be stored without its leading zeros in", "Restore the zeros there"],
  spaces: ["differs only in its outer spaces from a key of", "Trim the keys"],
};
type Doubt = keyof typeof DOUBTS;

const trim: Padding = (key) => key.trim();
const textsOf = (column: Column, pad: Padding) => asText(column).strings.map((text) => text && pad(text));

/** Finds the text keys that a table lacks, but has with other padding: `12` for `00012`, `Leeds ` for `Leeds`, or the reverse. */
export class PaddedKeys {
  readonly #keys: TableKeys;
  readonly #inserts: boolean;
  /** By the place of each text operand, the ways in which the table's first rows and the run's rows are padded, by name. */
  readonly #paddings = new Map<number, Map<string, { pad: Padding; doubt: Doubt }>>();

  constructor(keys: TableKeys, inserts = true) {
    this.#keys = keys;
    this.#inserts = inserts;
  }

  /** Whether any of these keys could be padded in another way. */
  concerns(values: Column[]): boolean {
    return [...this.#paddings].some(
      ([at, known]) => known.size > 0 || asText(values[at]).strings.some((text) => text && hasOuterSpaces(text)),
    );
  }

  /** Call it before any row is written. Keys that have no padding, in a table that has none, then cost no further search. */
  async watch(database: Database, { shortKeys }: { shortKeys: "fail" | "differ" }): Promise<void> {
    const { operands, table, areEqualities } = this.#keys;
    if (shortKeys !== "fail" || !areEqualities || database.conventions.databaseCasts === "loose") return;
    for (const [at, { type, target }] of operands.entries()) {
      if (type !== "text" || !/^[\w ]*(char|text)[\w ]*(\(\w+\))?$/i.test(target.declared)) continue;
      this.#paddings.set(at, new Map());
      const query = `SELECT ${target.quoted} FROM ${table.quoted} WHERE ${target.quoted} IS NOT NULL`;
      for (const [key] of await database.texts(database.dialect.firstRows(query, SAMPLED_ROWS), 1)) {
        const width = /^(0\d+) *$/.exec(key)?.[1].length;
        if (width) this.#note(at, [`zeros ${width}`, zerosUpTo(width)], "zeros");
        else if (/^[1-9]\d* *$/.test(key)) this.#note(at, ["bare", zerosUpTo(0)], "bare");
        if (hasOuterSpaces(key)) this.#note(at, spacesAsIn(key), "spaces");
      }
    }
  }

  #note(at: number, [name, pad]: [string, Padding], doubt: Doubt): void {
    const known = this.#paddings.get(at)!;
    if (known.size < MOST_PADDINGS) known.set(name, { pad, doubt });
  }

  /** By row, the failures of those that are not found as they are. */
  async failures(database: Database, values: Column[], rows: Int32Array, isFound: (row: number) => boolean) {
    const failures = new Map<number, Failure>();
    if (!this.concerns(values)) return failures;
    const spaced = new Set<number>();
    for (const at of this.#paddings.keys()) {
      const { strings } = asText(values[at]);
      for (const row of rows.filter((each) => hasOuterSpaces(strings[each] ?? ""))) {
        spaced.add(row);
        this.#note(at, spacesAsIn(strings[row]!), "spaces");
      }
    }
    const missing = rows.filter((row) => !isFound(row));
    const fail = (row: number, doubt: Doubt, other: string) => {
      const [reason, advice] = DOUBTS[doubt];
      const detail = `${other}. ${advice}, or set shortKeys: differ`;
      if (!failures.has(row)) failures.set(row, { ...this.#keys.failure(values, row, SHORT_KEY, reason), detail });
    };
    const search = async (searched: Column[], doubt: Doubt) => {
      const pairs = Array.from(this.#paddings.keys(), (at) => [
        asText(searched[at]).strings,
        asText(values[at]).strings,
      ]);
      const others = missing.filter((row) => pairs.some(([one, other]) => one[row] !== other[row]));
      if (others.length === 0) return;
      const found = await findMatches(database, this.#keys, searched, others, { columns: [], fields: [] });
      for (const row of others) if (found.has(row)) fail(row, doubt, `the table has ${this.#spelling(searched, row)}`);
    };
    if (missing.length === 0) return failures;

    const padded = (at: number, pad: Padding) => columnOf("text", textsOf(values[at], pad));
    const trimmed = values.map((column, at) => (spaced.size > 0 && this.#paddings.has(at) ? padded(at, trim) : column));
    if (spaced.size > 0) await search(trimmed, "spaces");
    for (const [at, known] of this.#paddings)
      for (const { pad, doubt } of known.values()) await search(trimmed.with(at, padded(at, pad)), doubt);
    if (spaced.size === 0 || !this.#inserts) return failures;

    // The table does not have the new keys of this batch yet.
    const fresh = missing.filter((row) => !failures.has(row));
    const firstOf = await firstWithSameKey(database, this.#keys, values, fresh);
    const firstAlike = await firstWithSameKey(database, this.#keys, trimmed, fresh);
    for (const row of fresh)
      if (firstOf(row) !== firstOf(firstAlike(row)))
        fail(row, "spaces", `an earlier row has ${this.#spelling(values, firstAlike(row))}`);
    return failures;
  }

  /** The texts of a row's key, in quotes that show their spaces. */
  #spelling(values: Column[], row: number): string {
    return Array.from(this.#paddings.keys(), (at) => JSON.stringify(asText(values[at]).strings[row])).join(", ");
  }
}
