import type { Field } from "../../../../shared/fields.ts";
import { isNumeric } from "../../../../shared/fields.ts";
import type { Column } from "../../../data/column.ts";
import { asNumbers, asText } from "../../../data/column.ts";
import type { Exact } from "../../../data/exact.ts";
import { decimalToText, scaleOf, toDecimal } from "../../../data/exact.ts";
import { isNonFinite } from "../../../data/non-finite.ts";
import type { TableColumn } from "../connections/catalog.ts";
import { fitter } from "../values/fit.ts";
import type { FitOptions } from "../values/fit.ts";
import { TOO_LONG, TOO_PRECISE } from "../values/fit-checks.ts";

/** How a column is widened for a field's stated size, and which size the values of a field need. */

/** The most that MySQL has, and PostgreSQL has more. A value past these fails its row. */
const MOST_DIGITS = 65;
const MOST_DECIMALS = 30;

export interface NeededField extends Field {
  /** It has values that its column cannot hold, so the column is to get the usual type for such a field. */
  outgrown?: boolean;
}

export function newLabels(column: TableColumn, field: Field): string[] {
  const known = new Set(column.detail?.labels);
  return field.detail?.labels?.filter((label) => !known.has(label)) ?? [];
}

const isExact = ({ type }: Pick<Field, "type">) => type === "integer" || type === "decimal";

const wholeDigits = ({ type, range, length, scale = 0 }: TableColumn) =>
  type === "integer" ? String(range?.[1] ?? 2n ** 63n).length : (length ?? Infinity) - scale;

function widenedNumber(column: TableColumn, { name, length, scale = 0 }: Field): Field | undefined {
  const has = { whole: wholeDigits(column), scale: column.scale ?? 0 };
  if (length === undefined || has.whole === Infinity) return undefined;
  const decimals = Math.max(has.scale, Math.min(scale, MOST_DECIMALS));
  const digits = Math.min(Math.max(has.whole, length - scale) + decimals, MOST_DIGITS);
  const isWider = digits > has.whole + has.scale && digits - decimals >= has.whole;
  return isWider ? { name, type: "decimal", length: digits, scale: decimals } : undefined;
}

function widenedText(column: TableColumn, field: Field): Field | undefined {
  const { name, length } = field;
  if (column.content === "enum") {
    const added = newLabels(column, field);
    const detail = { labels: [...column.detail!.labels!, ...added] };
    return added.length > 0 ? { name, type: "text", content: "enum", detail } : undefined;
  }
  const room = column.length ?? column.bytes ?? Infinity;
  return !column.content && length !== undefined && length > room ? { name, type: "text", length } : undefined;
}

/** A field whose type holds all that the column does, and all that `field` says it has. Undefined if the column will do. */
export function widened(column: TableColumn, field: NeededField): Field | undefined {
  const { name, type, outgrown } = field;
  if (column.content === "bits") return undefined;
  if (column.type === "text") return type === "text" ? widenedText(column, field) : undefined;
  if (isExact(column) && (type === "decimal" || (type === "integer" && column.type === "decimal")))
    return widenedNumber(column, field);
  return outgrown && mayOutgrow(column, field) ? { name, type } : undefined;
}

/** Whether a field may have values that a wider column would hold, and that its stated size does not foretell. */
export function mayOutgrow(column: TableColumn, { type, length, scale }: Field): boolean {
  if (column.generated || column.content || column.members) return false;
  if (column.type === "text") return type === "text" && !length && (column.length ?? column.bytes) !== undefined;
  if (column.type === "float") return type === "float" && Boolean(column.single);
  if (column.type === "date") return type === "datetime";
  if (column.type === "datetime" || column.type === "instant") return type === column.type && (column.scale ?? 6) < 6;
  if (!isExact(column) || !isNumeric(type) || wholeDigits(column) === Infinity) return false;
  return type === "integer"
    ? wholeDigits(column) < 19
    : type === "float" || length === undefined || scale === undefined;
}

function digitsOf(value: Exact): { whole: number; scale: number } {
  const quick = typeof value === "number" && Math.abs(value) < 1e15 ? scaleOf(value) : -1;
  if (quick >= 0) return { whole: String(Math.trunc(Math.abs(value as number))).length, scale: quick };
  const [whole, fraction = ""] = decimalToText(toDecimal(value)).replace("-", "").split(".");
  return { whole: whole.length, scale: fraction.length };
}

/** Finds the size that a field needs, from those of its values that a column is too small for. */
export class SizeWatch {
  readonly #field: Field;
  readonly #column: TableColumn;
  readonly #fit: ReturnType<typeof fitter>;
  #whole = 0;
  #scale = 0;
  #isOutgrown = false;

  constructor(field: Field, column: TableColumn, options: FitOptions) {
    this.#field = field;
    this.#column = column;
    this.#fit = fitter(field, column, options);
  }

  add(values: Column): void {
    this.#fit(values, (row, { code }) => {
      if (code === TOO_LONG || code === TOO_PRECISE || code === "OUT_OF_RANGE") this.#note(values, row);
    });
  }

  /** The field with the size that its values need. Undefined while they all fit. */
  get needed(): NeededField | undefined {
    const { name, type } = this.#field;
    if (!this.#isOutgrown) return undefined;
    // With room to spare, so that the table is not altered for every value that is a little longer.
    if (type === "text") return { name, type, length: 2 ** Math.ceil(Math.log2(this.#whole)) };
    if (type === "integer") return { name, type, length: 19, outgrown: true };
    if (this.#column.type === "float" || !isNumeric(type)) return { name, type, outgrown: true };
    return { name, type: "decimal", length: this.#whole + this.#scale, scale: this.#scale };
  }

  #note(values: Column, row: number): void {
    const { type } = this.#field;
    if (type === "text") {
      const { starts, ends } = asText(values).slices;
      this.#whole = Math.max(this.#whole, ends[row] - starts[row]);
    } else if (isNumeric(type)) {
      const value = asNumbers(values).get(row) as Exact;
      if (isNonFinite(value)) return;
      const { whole, scale } = digitsOf(value);
      // No column would hold it, so it is left to fail its row.
      if (whole + Math.min(scale, MOST_DECIMALS) > MOST_DIGITS) return;
      this.#whole = Math.max(this.#whole, whole);
      this.#scale = Math.max(this.#scale, scale);
    }
    this.#isOutgrown = true;
  }
}
