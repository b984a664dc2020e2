import type { Failure } from "../../../../shared/run.ts";
import { headingKind, namesCode } from "../detection/heading-words.ts";
import type { NumberFormat, RawRecord } from "../records/record.ts";
import { Kind } from "../records/record.ts";
import { isAmount } from "../tables/amounts.ts";
import { isFilled } from "../tables/sample-row.ts";
import type { Merge } from "./cell-values.ts";
import type { ExcelInputSettings } from "./input-settings.ts";
import type { SheetRows } from "./sheet-rows.ts";

export const mergedAmountFailure = (field: string, value: string, others: string[]): Failure => ({
  code: "MERGED_CELL",
  field,
  value,
  reason: "is merged over several rows, and may count once or for each",
  detail: [
    ...others.map((name) => `so is "${name}"`),
    "set the field's merged to once or each, or Cells merged over rows (mergedCells) for all fields",
  ].join("; "),
});

/** Headings under which a whole number names a thing, where it stands before the row's own values. */
const NAMES_THING =
  /^(order|invoice|customer|account|project|store|branch|room|batch|group|year|quarter|month|week|zip|postcode|auftrag|bestellung|rechnung|kunde|konto|jahr|quartal|monat|kw|plz|commande|facture|année|pedido|factura|año)$/i;
const ENDS_AS_NUMBER = /(#|nummer|\b(number|num|numéro|número|year))$/i;

/** What a merged number plainly is, by its heading and how it is written. Undefined if it may be either. */
function meaningOf(heading: string, cell: string, format: NumberFormat | undefined, isBefore: boolean) {
  if (format?.isSureCode || /^0\d+$/.test(cell)) return "label";
  if (format?.currency || format?.unit) return "amount";
  if (namesCode(heading) || (ENDS_AS_NUMBER.test(heading) && /^(19|20)\d\d$/.test(cell))) return "label";
  if (!/^\d+$/.test(cell) || format?.decimals) return "amount";
  const isCounted = /\b(total|per|of)\b/i.test(heading);
  if (ENDS_AS_NUMBER.test(heading) && !/year$/i.test(heading) && !isCounted) return "label";
  if (isBefore && NAMES_THING.test(heading)) return "label";
  return !isBefore || headingKind(heading) === "amount" ? "amount" : undefined;
}

/** Whether a row below the first of a merged number has that number too. Undefined if only the user can say. */
export function repeatsNumber(
  { name, column, merged, repeat }: ExcelInputSettings["fields"][number],
  how: ExcelInputSettings["mergedCells"],
  number: { cell: string; format: NumberFormat | undefined; isBefore: boolean },
): boolean | undefined {
  if (merged) return merged === "each";
  if (repeat || how === "repeat") return true;
  const meaning = meaningOf(column ?? name, number.cell.trim(), number.format, number.isBefore);
  return meaning === "label" || (meaning === "amount" && how === "labels" ? false : undefined);
}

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
    const mergedNumbers = new Map<number, boolean>();
    const firstOwn = row.cells.findIndex(isFilled);
    for (const { merge, source } of covering) {
      const { column } = merge;
      const cell = source.cells[column];
      if (!cell || cells[column]) continue;
      if (source.kinds[column] === Kind.number || isAmount(cell)) mergedNumbers.set(column, column < firstOwn);
      [cells[column], kinds[column], formats[column]] = [cell, source.kinds[column], source.formats?.[column]];
    }
    return { ...row, cells, kinds, formats, mergedNumbers };
  }
}
