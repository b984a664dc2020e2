import { MAIN } from "../../../../shared/flow.ts";
import { counted } from "../../../../shared/run-words.ts";
import type { Batch, Lineage } from "../../../data/batch.ts";
import { rowRange } from "../../../data/batch.ts";
import { BatchStore } from "../../../data/batch-store.ts";
import { asNumbers } from "../../../data/column.ts";
import { KeyTable } from "../../../data/key-table.ts";
import { keysOf } from "../../../data/keys.ts";
import { NumberColumn } from "../../../data/number-column.ts";
import type { StepRun } from "../../../sdk/step.ts";

type Outputs = Record<string, Batch>;

/** Which row of an ancestor a row was made of. */
const rowIn = (ancestor: Lineage, lineage: Lineage, row: number): number =>
  lineage === ancestor ? row : rowIn(ancestor, lineage.parent!.lineage, lineage.parent!.rows[row]);

/**
 * Holds back the children that replace a parent's old ones, and in the end gives only those of each parent's last version.
 * Their writer waits for all the deleting anyway.
 */
export class LastVersions {
  readonly #key: number[];
  readonly #run: StepRun;
  /** By output. Each row has two more columns: the number of its parent's key, and that of its parent. */
  readonly #held: Map<string, BatchStore>;
  readonly #keys = new KeyTable();
  /** By the number of a key, the last parent that has it. */
  readonly #last: number[] = [];
  #parents = 0;
  #repeats = 0;

  constructor(key: number[], outputs: string[], run: StepRun) {
    this.#key = key;
    this.#run = run;
    this.#held = new Map(outputs.map((output) => [output, new BatchStore(run.memory, run.spill())]));
  }

  /** Gives the outputs that need not wait. */
  hold(outputs: Outputs, hasFailed: (lineage: Lineage, row: number) => boolean): Outputs {
    const { lineage, length } = outputs[MAIN];
    const columns = this.#key.map((at) => outputs[MAIN].column(at));
    const keys = this.#keys.add(keysOf(columns, columns, length, false));
    const first = this.#parents;
    this.#parents += length;
    for (const [row, key] of keys.entries()) {
      if (key < 0 || hasFailed(lineage, row)) continue;
      if (this.#last[key] !== undefined) this.#repeats++;
      this.#last[key] = first + row;
    }
    for (const [output, store] of this.#held) {
      const children: Batch | undefined = outputs[output];
      if (!children) continue;
      const parents = Float64Array.from(children.origins, (_, row) => rowIn(lineage, children.lineage, row));
      const numbers = [parents.map((row) => keys[row]), parents.map((row) => first + row)];
      store.push(children.append(numbers.map((values) => new NumberColumn("integer", values))));
    }
    return Object.fromEntries(Object.entries(outputs).filter(([output]) => !this.#held.has(output)));
  }

  *release(): Generator<Outputs> {
    if (this.#repeats > 0)
      this.#run.log.warn(
        `${counted(this.#repeats, "row")} had the key of an earlier one. Only the children of a key's last row go on`,
      );
    for (const [output, store] of this.#held) {
      for (let batch = store.shift(); batch; batch = store.shift()) {
        const width = batch.width - 2;
        const [keys, parents] = batch.columns.slice(width).map((column) => asNumbers(column).values);
        yield { [output]: batch.with([...rowRange(0, width)]).filter((row) => this.#last[keys[row]] === parents[row]) };
      }
    }
  }
}
