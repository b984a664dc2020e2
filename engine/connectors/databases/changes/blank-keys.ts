import type { Column } from "../../../data/column.ts";
import { asText, hasNull } from "../../../data/column.ts";
import { KeyTable } from "../../../data/key-table.ts";
import { keysOf } from "../../../data/keys.ts";
import { BLANK_KEY } from "../keys/key-settings.ts";
import type { TableKeys } from "../keys/table-keys.ts";
import type { Faults } from "../sessions/row-worker.ts";

const ADVICE = "Fill in the key or, if these are one record, set nullKeys: match";

function blankTest(column: Column): ((row: number) => boolean) | undefined {
  if (column.type !== "text") return hasNull(column) ? (row) => column.isNull(row) : undefined;
  const { strings } = asText(column);
  return (row) => !strings[row]?.trim();
}

/** A key with a blank part may not tell rows apart, so the rows of one run that share it must be equal. */
export class BlankKeys {
  readonly #keys: TableKeys;
  readonly #watched: number[];
  readonly #seen = new KeyTable();
  /** By the number of a key, a hash of the values of its first row. */
  readonly #firsts: (number | undefined)[] = [];

  constructor(keys: TableKeys, isCareful: boolean) {
    this.#keys = keys;
    this.#watched = keys.operands.flatMap(({ comparison }, at) => (isCareful && comparison === "same" ? at : []));
  }

  /** Fails the rows that differ from the first with their key. Rows of different `dates` are not compared. */
  check(
    { keyValues, written, dates }: { keyValues: Column[]; written: Column[]; dates?: Column },
    faults: Faults,
    effectOf: (row: number) => "writes" | "deletes" | undefined = () => "writes",
  ): void {
    const tests = this.#watched.flatMap((at) => blankTest(keyValues[at]) ?? []);
    if (tests.length === 0 || written.length === 0) return;
    const sound = faults.soundRows(0, keyValues[0].length);
    const rows = sound.filter((row) => tests.some((isBlank) => isBlank(row)) && effectOf(row));
    if (rows.length === 0) return;
    const keyed = (all: Column[]) => {
      const columns = all.map((column) => column.take(rows));
      return keysOf(columns, columns, rows.length);
    };
    const numbers = this.#seen.add(keyed(dates ? [...keyValues, dates] : keyValues));
    const { hashes } = keyed(written);
    for (const [at, row] of rows.entries()) {
      if (effectOf(row) === "deletes") this.#firsts[numbers[at]] = undefined;
      else if ((this.#firsts[numbers[at]] ??= hashes[at]) !== hashes[at]) {
        const reason = "would replace an earlier row with the same incomplete key in the table";
        faults.add(row, { ...this.#keys.failure(keyValues, row, BLANK_KEY, reason), detail: ADVICE });
      }
    }
  }
}
