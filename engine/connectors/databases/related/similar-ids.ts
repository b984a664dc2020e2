import type { Column } from "../../../data/column.ts";
import { asText, columnOf } from "../../../data/column.ts";
import { KeyTable } from "../../../data/key-table.ts";
import { keysOf } from "../../../data/keys.ts";
import { withoutPadding } from "../keys/key-padding.ts";

/** An id without what another export of the same list may change. */
const plainId = (id: string) => withoutPadding(id.normalize("NFC").replace(/^\s*(\d+)\.0+\s*$/, "$1")).toLowerCase();

function plainKeys(ids: string[]) {
  const columns = [columnOf("text", ids.map(plainId))];
  return keysOf(columns, columns, ids.length);
}

/** Finds logged ids by others that differ only in case, outer spaces or the zeros around a whole number. */
export class SimilarIds {
  readonly #plain = new KeyTable();
  /** By the number of a plain id, how the log spells it. */
  readonly #spellings: string[] = [];

  add(logged: Column): void {
    const ids = asText(logged).strings.map((id) => id ?? "");
    for (const [at, number] of this.#plain.add(plainKeys(ids)).entries()) this.#spellings[number] ??= ids[at];
  }

  find(ids: string[]): (string | undefined)[] {
    return this.#plain.size > 0
      ? Array.from(this.#plain.find(plainKeys(ids)), (number) => this.#spellings[number])
      : [];
  }
}
