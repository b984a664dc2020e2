import type { MemoryBudget } from "../../../data/memory.ts";
import type { RawTable } from "../records/raw-table.ts";
import { tableOf } from "../records/raw-table.ts";
import type { RawRecord } from "../records/record.ts";
import { WaitingTables } from "../records/waiting-tables.ts";
import type { OuterPath } from "./xml-paths.ts";
import type { Surroundings } from "./xml-rows.ts";
import type { TreeNode } from "./xml-tree.ts";
import { ancestorOf } from "./xml-tree.ts";

/** Rows that wait for a value further on are put away once they have about this many bytes. */
const BYTES_AT_HAND = 2 ** 21;
const BYTES_A_CELL = 32;

function recordsOf({ numbers, cells, faults }: RawTable): RawRecord[] {
  const records = Array.from(numbers, (number, row): RawRecord => ({
    number,
    cells: cells.map(({ strings }) => strings[row] ?? undefined),
    kinds: [],
  }));
  for (const [row, fault] of faults) records[row].fault = fault;
  return records;
}

export interface OuterField extends OuterPath {
  index: number;
  /** Its value, from the ancestor that its path starts at. */
  read(anchor: TreeNode): string | undefined;
}

/** A field's value for all the rows within one ancestor. */
interface Shared {
  value: string | undefined;
  isKnown: boolean;
}

/**
 * Gives rows the values that lie beside them or their ancestors, while the rows are streamed. Each is read for the first
 * row under its ancestor, and again at that ancestor's end. Rows wait only for a value that had not come by then.
 */
export class OuterFields implements Surroundings {
  readonly #fields: OuterField[];
  readonly #rowDepth: number;
  readonly #waitsForAll: boolean;
  readonly #shared: (Shared | undefined)[] = [];
  /** The values of the rows that wait, with the number of rows that share them. */
  readonly #runs: { shared: Shared[]; rows: number }[] = [];
  /** The earlier of those rows, and the later ones. */
  readonly #putAway: WaitingTables;
  readonly #atHand: RawRecord[] = [];
  #bytesAtHand = 0;

  /** With `waitsForAll`, a value is not known before its ancestor ends, as more of it may follow. */
  constructor(fields: OuterField[], rowDepth: number, waitsForAll: boolean, memory?: MemoryBudget) {
    this.#putAway = new WaitingTables(memory);
    this.#fields = fields;
    this.#rowDepth = rowDepth;
    this.#waitsForAll = waitsForAll;
  }

  wants(depth: number, name: string): boolean {
    return this.#fields.some(({ anchorDepth, names }) => names[depth - anchorDepth - 1] === name);
  }

  closed(ancestor: TreeNode, depth: number): void {
    for (const [at, field] of this.#fields.entries()) {
      const shared = this.#shared[at];
      if (!shared || field.anchorDepth !== depth) continue;
      shared.value = field.read(ancestor);
      shared.isKnown = true;
      this.#shared[at] = undefined;
    }
  }

  add(record: RawRecord, row: TreeNode): void {
    const shared = this.#fields.map((field, at) => (this.#shared[at] ??= this.#firstLook(field, row)));
    const last = this.#runs.at(-1);
    if (last?.shared.every((each, at) => each === shared[at])) last.rows++;
    else this.#runs.push({ shared, rows: 1 });
    this.#atHand.push(record);
    for (const cell of record.cells) this.#bytesAtHand += BYTES_A_CELL + (cell?.length ?? 0);
  }

  /** The rows that are complete, in their order. */
  *take(): Generator<RawRecord[]> {
    let complete = 0;
    for (const { shared, rows } of this.#runs) {
      if (shared.some(({ isKnown }) => !isKnown)) break;
      complete += rows;
    }
    for (let rows; (rows = this.#putAway.nextRows ?? Infinity) <= complete; complete -= rows)
      yield this.#filled(recordsOf(this.#putAway.shift()));
    if (this.#putAway.nextRows === undefined && complete > 0) {
      this.#bytesAtHand *= 1 - complete / this.#atHand.length;
      yield this.#filled(this.#atHand.splice(0, complete));
    }
    if (this.#bytesAtHand < BYTES_AT_HAND) return;
    const records = this.#atHand.splice(0);
    this.#putAway.push(tableOf(records, records[0].cells.length));
    this.#bytesAtHand = 0;
  }

  close(): void {
    this.#putAway.close();
  }

  #filled(records: RawRecord[]): RawRecord[] {
    let finished = 0;
    for (const { cells } of records) {
      const run = this.#runs[finished];
      for (let at = 0; at < run.shared.length; at++) cells[this.#fields[at].index] = run.shared[at].value;
      if (--run.rows === 0) finished++;
    }
    this.#runs.splice(0, finished);
    return records;
  }

  #firstLook(field: OuterField, row: TreeNode): Shared {
    const value = this.#waitsForAll ? undefined : field.read(ancestorOf(row, this.#rowDepth - field.anchorDepth)!);
    return { value, isKnown: Boolean(value?.trim()) };
  }
}
