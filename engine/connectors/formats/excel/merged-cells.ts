import type { Failure } from "../../../../shared/run.ts";
import type { RawRecord } from "../records/record.ts";
import { Kind } from "../records/record.ts";
import { isFilled } from "../tables/sample-row.ts";
import type { Merge } from "./cell-values.ts";
import type { ExcelInputSettings } from "./input-settings.ts";
import type { SheetRows } from "./sheet-rows.ts";

export const mergedAmountFailure = (field: string, value: string): Failure => ({
  code: "MERGED_CELL",
  field,
  value,
  reason: "is merged over several rows, and may count once or for each",
  detail: "set Cells merged over rows (mergedCells)",
});

function byTop(merges: Merge[]): Map<number, Merge[]> {
  const found = new Map<number, Merge[]>();
  for (const merge of merges) found.set(merge.top, [...(found.get(merge.top) ?? []), merge]);
  return found;
}

/** Gives the value of a cell that is merged downwards to the rows that it covers. */
export class MergedCells {
  readonly #merges: () => Promise<Merge[]>;
  readonly #how: ExcelInputSettings["mergedCells"];
  /** By their first row. To find them may take a pass over the sheet, so that waits until a cell could be covered. */
  #byTop: Map<number, Merge[]> | undefined;
  #open: { merge: Merge; source: RawRecord }[] = [];
  #above: RawRecord | undefined;
  readonly #covering = new Map<number, { merge: Merge; source: RawRecord }[]>();

  constructor(merges: () => Promise<Merge[]>, how: ExcelInputSettings["mergedCells"]) {
    this.#merges = merges;
    this.#how = how;
  }

  /** Passes on a table's filled rows as they are, which is how totals among them are told. */
  async *note(chunks: AsyncIterable<RawRecord[]>): AsyncGenerator<RawRecord[]> {
    for await (const rows of chunks) {
      for (const row of this.#how === "first" ? [] : rows) {
        const source = this.#above;
        this.#above = row;
        if (!source || (!this.#byTop && !source.cells.some((cell, column) => cell && !row.cells[column]))) continue;
        this.#byTop ??= byTop(await this.#merges());
        for (const merge of this.#byTop.get(source.number) ?? []) this.#open.push({ merge, source });
        if (this.#open.length === 0) continue;
        this.#open = this.#open.filter(({ merge }) => merge.bottom >= row.number);
        this.#covering.set(row.number, [...this.#open]);
      }
      yield rows;
    }
  }

  /** Fills the covered cells of the rows that `note` has seen. */
  async *fill(chunks: AsyncIterable<SheetRows>): AsyncGenerator<SheetRows> {
    for await (const some of chunks)
      yield this.#covering.size === 0 ? some : { ...some, records: some.records.map((row) => this.#filled(row)) };
  }

  #filled(row: RawRecord): RawRecord {
    const covering = this.#covering.get(row.number);
    if (!covering) return row;
    this.#covering.delete(row.number);
    const [cells, kinds, formats] = [row.cells.slice(), row.kinds.slice(), row.formats?.slice() ?? []];
    const repeatedAmounts: number[] = [];
    const firstOwn = row.cells.findIndex(isFilled);
    for (const { merge, source } of covering) {
      const { column } = merge;
      const cell = source.cells[column];
      if (!cell || cells[column]) continue;
      // A whole number before the row's own values names its group, as a year or the number of an order does.
      const isAmount = source.kinds[column] === Kind.number && (column > firstOwn || !Number.isInteger(Number(cell)));
      if (isAmount && this.#how === "labels") continue;
      if (isAmount && this.#how === "check") repeatedAmounts.push(column);
      [cells[column], kinds[column], formats[column]] = [cell, source.kinds[column], source.formats?.[column]];
    }
    return { ...row, cells, kinds, formats, repeatedAmounts };
  }
}
