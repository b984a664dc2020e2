import { placeAmong } from "../../../data/sorted.ts";
import type { Column } from "../../../data/column.ts";
import { keysOf } from "../../../data/keys.ts";
import type { RetryFacts, WrittenKeys } from "../../../sdk/written-keys.ts";
import type { Operand, TableKeys } from "../keys/table-keys.ts";
import { mayBeSameTable } from "../sessions/table-writes.ts";
import { MAY_BE_OLDER } from "../../../../shared/rejects.ts";
import type { Failure } from "../../../../shared/run.ts";

/** Beyond this, at four bytes each, a retry goes without them. */
const MOST_NOTED = 2_000_000;

/** A Delete that finds no row leads to a `refill` if other steps then write children of its key. */
export type Undoing = "change" | "insert" | "refill";

/** Notes the keys that a step writes and, in a retry, tells which of them other rows have had. */
export class KeyHistory {
  readonly written: WrittenKeys;
  /** The positions of the operands, by the names of their columns. */
  readonly #order: number[];
  /** By action, those that it could undo. Undefined stands for any key. */
  readonly #rivals: Record<Undoing, (Int32Array | undefined)[]>;
  #noted = 0;

  /** With `isExact`, two rows concern the same rows of the table just if their keys are equal. */
  constructor(
    keys: { table: TableKeys["table"]; operands: Pick<Operand, "target" | "type">[] },
    deletes: WrittenKeys["deletes"],
    isExact: boolean,
    retry?: RetryFacts,
  ) {
    const earlier = retry?.written;
    const table = keys.table.reference;
    const nameAt = (at: number) => keys.operands[at].target.name.toLowerCase();
    this.#order = [...keys.operands.keys()].toSorted((a, b) => (nameAt(a) < nameAt(b) ? -1 : 1));
    const columns = this.#order.map(nameAt);
    const types = this.#order.map((at) => keys.operands[at].type);
    this.written = { table, columns, types, deletes, hashes: isExact ? [] : undefined };

    const others = (earlier ?? [{ deletes }]).filter((other) => mayBeSameTable(other.table ?? table, table));
    const hasSameColumns = (other: WrittenKeys) => other.columns?.join() === columns.join();
    // Such a Delete makes room for a parent's new children, and goes before them in a full run too. After a later run it may
    // have cleared them for good, and only its own check in this retry can tell.
    const clearsParents = (other: WrittenKeys) =>
      other.deletes === "only" &&
      !hasSameColumns(other) &&
      other.columns?.every((name) => columns.includes(name)) &&
      (other.hashes !== undefined || retry?.hasDelete);
    // Deletes have the same result in any order, unless each stands for the new children that came after it.
    const replacesChildren = deletes === "only" && others.some((other) => !other.deletes && !hasSameColumns(other));
    const isRival = (other: WrittenKeys) =>
      deletes === "only"
        ? !earlier || (hasSameColumns(other) && (other.deletes !== "only" || replacesChildren))
        : !clearsParents(other);
    const rivals = others.filter(isRival);
    const hashes = rivals.map((other) =>
      isExact && other.hashes && hasSameColumns(other) && other.types?.join() === types.join()
        ? sortedTogether(other.hashes)
        : undefined,
    );
    // A parent with no children now may have lost them to a later version. A table of parents would tell that better.
    const hasOtherTable =
      others.length < (earlier ?? []).filter((other) => other.columns || others.includes(other)).length;
    this.#rivals = {
      change: hashes,
      insert: hashes.filter((_, at) => rivals[at].deletes),
      refill: replacesChildren ? hashes.filter((known) => known ?? !hasOtherTable) : [],
    };
  }

  /** `values` has a column for each operand. */
  hashesOf(values: Column[], rows: number): Int32Array {
    const columns = this.#order.map((at) => values[at]);
    const parts = this.#order.map((at) => ({ type: values[at].type }));
    return new Int32Array(keysOf(columns, parts, rows).hashes);
  }

  note(hashes: Int32Array): void {
    this.#noted += hashes.length;
    if (this.#noted > MOST_NOTED) this.written.hashes = undefined;
    this.written.hashes?.push(hashes);
  }

  /** Whether to change or insert the row of this key could undo what another row has done. */
  mayUndo(action: Undoing, hash: number): boolean {
    return this.#rivals[action].some((hashes) => !hashes || isAmong(hash, hashes));
  }
}

export const heldBack = (keys: TableKeys, values: Column[], row: number): Failure => ({
  ...keys.failure(values, row, MAY_BE_OLDER, "may have been changed by a later row in the table"),
  detail: "look at the table. To write this row all the same, retry it again",
});

function sortedTogether(parts: Int32Array[]): Int32Array {
  return Int32Array.from(parts.flatMap((part) => [...part])).toSorted();
}

function isAmong(value: number, sorted: Int32Array): boolean {
  const low = placeAmong(sorted, value);
  return sorted[low] === value;
}
