import { BatchStore } from "../../../data/batch-store.ts";
import { Batch } from "../../../data/batch.ts";
import { asNumbers, asText } from "../../../data/column.ts";
import { MemoryBudget } from "../../../data/memory.ts";
import { NumberColumn } from "../../../data/number-column.ts";
import type { RawTable } from "./raw-table.ts";

/** Tables that wait for a value further on in their document. Beyond the memory budget they wait on disk. */
export class WaitingTables {
  readonly #store: BatchStore;
  readonly #about: { rows: number; width: number; faults: RawTable["faults"] }[] = [];

  constructor(memory = new MemoryBudget(Infinity)) {
    this.#store = new BatchStore(memory);
  }

  /** The number of rows in the first table, if there is one. */
  get nextRows(): number | undefined {
    return this.#about.at(0)?.rows;
  }

  push({ numbers, cells, kinds, faults }: RawTable): void {
    const kindColumns = kinds.map((each) => new NumberColumn("integer", Float64Array.from(each)));
    this.#store.push(Batch.of([...cells, ...kindColumns], numbers));
    this.#about.push({ rows: numbers.length, width: cells.length, faults });
  }

  shift(): RawTable {
    const { columns, origins } = this.#store.shift()!;
    const { width, faults } = this.#about.shift()!;
    const kinds = columns.slice(width).map((column) => Uint8Array.from(asNumbers(column).values));
    return { numbers: origins, cells: columns.slice(0, width).map(asText), kinds, faults };
  }

  close(): void {
    this.#store.clear();
  }
}
