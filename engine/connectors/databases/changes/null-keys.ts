import type { Failure } from "../../../../shared/run.ts";
import type { Column } from "../../../data/column.ts";
import { hasNull } from "../../../data/column.ts";
import { NULL_KEY } from "../keys/key-settings.ts";
import type { TableKeys } from "../keys/table-keys.ts";

const ADVICE = 'Set "A null in a key"';

/** Refuses the changes for which matching null with null would merge, overwrite or double rows. */
export class NullKeys {
  readonly #keys: TableKeys;
  readonly #nullable: number[];
  readonly #generated: number[];
  readonly #isCareful: boolean;
  #first: { values: Column[]; row: number } | undefined;

  constructor(keys: TableKeys, isCareful: boolean) {
    this.#keys = keys;
    this.#isCareful = isCareful;
    this.#nullable = keys.operands.flatMap(({ comparison }, at) => (comparison === "same" ? at : []));
    this.#generated = this.#nullable.filter((at) => keys.operands[at].target.generated);
  }

  /** Whether some of these keys may be refused. */
  concerns(values: Column[]): boolean {
    return this.#isCareful && this.#nullable.every((at) => hasNull(values[at]));
  }

  /** The table would put a number of its own in place of the null, so the row would never find itself. */
  refuseInsert(values: Column[], row: number): Failure | undefined {
    if (!this.#generated.some((at) => values[at].isNull(row))) return undefined;
    return this.#failure(values, row, "would be inserted again by every run, with a new number from the table");
  }

  /**
   * A key of only nulls may well mean a row that has no key, so it is trusted only as the key of one row: the first
   * that has it in the run, where the table has no other. Call this for every row in order.
   */
  refuseChange(values: Column[], row: number, mayOwnRow: boolean): Failure | undefined {
    if (!this.#isCareful || !this.#nullable.every((at) => values[at].isNull(row))) return undefined;
    const first = (this.#first ??= { values, row });
    if (mayOwnRow && first.values === values && first.row === row) return undefined;
    return this.#failure(values, row, "would change other rows that have no key in the table");
  }

  #failure(values: Column[], row: number, reason: string): Failure {
    return { ...this.#keys.failure(values, row, NULL_KEY, reason), detail: ADVICE };
  }
}
