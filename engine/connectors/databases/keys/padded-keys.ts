import type { Failure } from "../../../../shared/run.ts";
import type { Column } from "../../../data/column.ts";
import { asText, columnOf } from "../../../data/column.ts";
import type { Database } from "../connections/database.ts";
import { SHORT_KEY } from "./key-settings.ts";
import { findMatches } from "./matching.ts";
import type { TableKeys } from "./table-keys.ts";

const SAMPLED_ROWS = 1000;
const MOST_WIDTHS = 4;

/** A code with zeros up to a width, or with none if the width is 0. Other text stays as it is. */
function respelt(text: string | null, width: number): string | null {
  if (text === null || !/^\d+$/.test(text)) return text;
  return width > 0 ? text.padStart(width, "0") : text.replace(/^0+(?=\d)/, "");
}

/** Finds the text keys that a table lacks, but has with or without leading zeros: `12` for `00012`, or the reverse. */
export class PaddedKeys {
  readonly #keys: TableKeys;
  /** The lengths of such codes in the table's first rows, each with the place of its operand. 0 stands for codes without zeros. */
  readonly #widths: { at: number; width: number }[] = [];

  constructor(keys: TableKeys) {
    this.#keys = keys;
  }

  concerns(values: Column[]): boolean {
    return this.#widths.some(({ at, width }) =>
      asText(values[at]).strings.some((text) => respelt(text, width) !== text),
    );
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
      if (sample.some(([key]) => /^[1-9]\d* *$/.test(key))) this.#widths.push({ at, width: 0 });
    }
  }

  /** By row, the failures of those that are not found as they are. */
  async failures(database: Database, values: Column[], rows: Int32Array, isFound: (row: number) => boolean) {
    const failures = new Map<number, Failure>();
    const missing = this.#widths.length > 0 ? rows.filter((row) => !isFound(row)) : new Int32Array();
    for (const { at, width } of missing.length > 0 ? this.#widths : []) {
      const texts = asText(values[at]).strings;
      const short = missing.filter((row) => respelt(texts[row], width) !== texts[row]);
      if (short.length === 0) continue;
      const padded = texts.map((text) => respelt(text, width));
      const [reason, advice] =
        width > 0
          ? ["may have lost its leading zeros, and be a key of", "Restore the zeros with pad_left"]
          : ["may be stored without its leading zeros in", "Restore the zeros there"];
      const searched = values.with(at, columnOf("text", padded));
      const found = await findMatches(database, this.#keys, searched, short, { columns: [], fields: [] });
      for (const row of short.filter((each) => found.has(each)))
        failures.set(row, {
          ...this.#keys.failure(values, row, SHORT_KEY, reason),
          detail: `the table has ${padded[row]}. ${advice}, or set shortKeys: differ`,
        });
    }
    return failures;
  }
}
