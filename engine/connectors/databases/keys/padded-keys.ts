import type { Failure } from "../../../../shared/run.ts";
import type { Column } from "../../../data/column.ts";
import { asText, columnOf } from "../../../data/column.ts";
import type { Database } from "../connections/database.ts";
import { SHORT_KEY } from "./key-settings.ts";
import { findMatches } from "./matching.ts";
import type { TableKeys } from "./table-keys.ts";

const SAMPLED_ROWS = 1000;
const MOST_WIDTHS = 4;

/** Finds the text keys that a table lacks, but has with leading zeros: `12` where it has `00012`. */
export class PaddedKeys {
  readonly #keys: TableKeys;
  /** The lengths of such codes in the table's first rows, each with the place of its operand. */
  readonly #widths: { at: number; width: number }[] = [];

  constructor(keys: TableKeys) {
    this.#keys = keys;
  }

  get areAny(): boolean {
    return this.#widths.length > 0;
  }

  /** Call it before any row is written. A table with no such codes then costs no further search. */
  async watch(database: Database, { shortKeys }: { shortKeys: "fail" | "differ" }): Promise<void> {
    const { operands, table, areEqualities } = this.#keys;
    if (shortKeys !== "fail" || !areEqualities || database.conventions.databaseCasts === "loose") return;
    for (const [at, { type, target }] of operands.entries()) {
      if (type !== "text" || !/^[\w ]*(char|text)[\w ]*(\(\w+\))?$/i.test(target.declared)) continue;
      const query = `SELECT ${target.quoted} FROM ${table.quoted} WHERE ${target.quoted} IS NOT NULL`;
      const sample = await database.texts(database.dialect.firstRows(query, SAMPLED_ROWS), 1);
      const widths = new Set(sample.flatMap(([key]) => /^(0\d+) *$/.exec(key)?.[1].length ?? []));
      this.#widths.push(...[...widths].slice(0, MOST_WIDTHS).map((width) => ({ at, width })));
    }
  }

  /** By row, the failures of those that are not found as they are. */
  async failures(database: Database, values: Column[], rows: Int32Array, isFound: (row: number) => boolean) {
    const failures = new Map<number, Failure>();
    const missing = this.areAny ? rows.filter((row) => !isFound(row)) : new Int32Array();
    for (const { at, width } of missing.length > 0 ? this.#widths : []) {
      const texts = asText(values[at]).strings;
      const short = missing.filter((row) => /^\d+$/.test(texts[row] ?? "") && texts[row]!.length < width);
      if (short.length === 0) continue;
      const padded = texts.map((text) => text?.padStart(width, "0") ?? null);
      const searched = values.with(at, columnOf("text", padded));
      const found = await findMatches(database, this.#keys, searched, short, { columns: [], fields: [] });
      for (const row of short.filter((each) => found.has(each)))
        failures.set(row, {
          ...this.#keys.failure(values, row, SHORT_KEY, "may be a code that has lost its leading zeros"),
          detail: `the table has ${padded[row]}. Restore the zeros with pad_left, or set shortKeys: differ`,
        });
    }
    return failures;
  }
}
