import { asNumbers } from "../../../data/column.ts";
import type { Decimal, Exact } from "../../../data/exact.ts";
import {
  addDecimals,
  decimalDividers,
  DecimalSum,
  fitsInteger,
  NARROW_LIMIT,
  narrow,
  powersOfTen,
  scaleOf,
} from "../../../data/exact.ts";
import type { NumberType } from "../../../data/number-column.ts";
import { NumberColumn } from "../../../data/number-column.ts";
import type { Value } from "../../../data/value.ts";
import type { Accumulator } from "./accumulator.ts";
import { numbersOf } from "./accumulator.ts";
import type { Cells } from "./cells.ts";

export type QuotientDigits = keyof typeof decimalDividers;

/** Values with more decimals take the slow path, as a finer unit would leave too few digits before the point. */
const MOST_DECIMALS = 9;
const BYTES_OF_A_REST = 100;

/** Adds a value as whole units, unless it is finer than they are or the sum would lose digits. */
function addUnits(sums: Float64Array, at: number, value: number, factor: number): boolean {
  const units = Math.floor(value * factor + 0.5);
  const sum = sums[at] + units;
  if (units / factor !== value || Math.abs(units) >= NARROW_LIMIT || Math.abs(sum) >= NARROW_LIMIT) return false;
  sums[at] = sum;
  return true;
}

/**
 * A sum and a count for each group. An exact sum is an integer in units of its last decimal; any overflow is kept
 * separately.
 */
class Sums {
  readonly #type: NumberType;
  readonly #cells: Cells;
  /** The offset of a group's sum. Its count follows. */
  readonly #offset: number;
  #decimals = 0;
  #factor = 1;
  readonly #rests = new Map<number, DecimalSum>();

  constructor(cells: Cells, type: NumberType) {
    this.#cells = cells;
    this.#offset = cells.claim(2);
    this.#type = type;
  }

  get bytes(): number {
    return this.#cells.bytes(2) + this.#rests.size * BYTES_OF_A_REST;
  }

  /** Adds the rows from `from` up to `to`. The cells must have room for their groups. */
  add(groups: Int32Array, { values, wide }: NumberColumn, from: number, to: number): void {
    const { values: cells, width } = this.#cells;
    const offset = this.#offset;
    const isFloat = this.#type === "float";
    for (let row = from; row < to; row++) {
      const group = groups[row];
      const value = values[row];
      if (group < 0 || Number.isNaN(value)) continue;
      const at = group * width + offset;
      cells[at + 1]++;
      if (isFloat) cells[at] += value;
      else if (wide !== undefined && wide.has(row)) this.#addToRest(group, wide.get(row)!);
      else if (!addUnits(cells, at, value, this.#factor)) this.#addUnusual(group, at, value);
    }
  }

  #addUnusual(group: number, at: number, value: number): void {
    const decimals = scaleOf(value);
    if (decimals > this.#decimals && decimals <= MOST_DECIMALS) this.#rescale(decimals);
    else this.#empty(group, at);
    if (!addUnits(this.#cells.values, at, value, this.#factor)) this.#addToRest(group, value);
  }

  #rescale(decimals: number): void {
    const { values, width } = this.#cells;
    const by = powersOfTen[decimals - this.#decimals];
    for (let group = 0, at = this.#offset; at < values.length; group++, at += width) {
      if (Math.abs(values[at] * by) >= NARROW_LIMIT) this.#empty(group, at);
      values[at] *= by;
    }
    this.#decimals = decimals;
    this.#factor *= by;
  }

  #empty(group: number, at: number): void {
    const { values } = this.#cells;
    if (values[at] !== 0) this.#addToRest(group, values[at] / this.#factor);
    values[at] = 0;
  }

  #addToRest(group: number, value: Exact): void {
    if (!this.#rests.has(group)) this.#rests.set(group, new DecimalSum());
    this.#rests.get(group)!.add(value);
  }

  #total(group: number): Decimal {
    const near = this.#cells.get(group, this.#offset) / this.#factor;
    const rest = this.#rests.size > 0 ? this.#rests.get(group) : undefined;
    return rest === undefined ? near : addDecimals(rest.value, near);
  }

  sum(group: number): Value {
    if (this.#cells.get(group, this.#offset + 1) === 0) return null;
    const total = this.#total(group);
    if (Number.isNaN(total)) return "NaN";
    if (this.#type !== "integer" || typeof total === "number") return total;
    const whole = BigInt(total);
    if (fitsInteger(whole)) return narrow(whole);
    throw new Error(`A sum of ${total} is too large for an integer. Change the field to a decimal first`);
  }

  average(group: number, type: NumberType, digits: QuotientDigits): Value {
    const count = this.#cells.get(group, this.#offset + 1);
    if (count === 0) return null;
    const total = this.#total(group);
    if (type === "float") return Number.isNaN(total) ? "NaN" : Number(total) / count;
    if (type === "decimal") return decimalDividers[digits](total, count);
    return typeof total === "number" ? (total - (total % count)) / count : narrow(BigInt(total) / BigInt(count));
  }
}

/** The sum or average of each group or, if `running`, of the group's rows so far. An integer average is cut. */
export function summer(
  cells: Cells,
  from: NumberType,
  gives: "sum" | "average",
  type: NumberType,
  running = false,
  digits: QuotientDigits = "full",
): Accumulator {
  const sums = new Sums(cells, from);
  const valueOf = (group: number) => (gives === "sum" ? sums.sum(group) : sums.average(group, type, digits));
  const bytes = () => sums.bytes;
  if (running) {
    return {
      bytes,
      add(groups, count, column) {
        const results = new NumberColumn(type, new Float64Array(groups.length));
        cells.growTo(count);
        for (let row = 0; row < groups.length; row++) {
          sums.add(groups, asNumbers(column), row, row + 1);
          results.set(row, valueOf(groups[row]));
        }
        return results;
      },
    };
  }
  return {
    bytes,
    add: (groups, _count, column) => cells.defer((from, to) => sums.add(groups, asNumbers(column), from, to)),
    results(first, end) {
      const results = new NumberColumn(type, new Float64Array(end - first));
      for (let group = first; group < end; group++) results.set(group - first, valueOf(group));
      return results;
    },
  };
}

/** Welford's method, which does not lose the small differences of large values. */
export function deviation(cells: Cells, of: "population" | "sample", givesNaN = false): Accumulator {
  // A count, a mean and a sum of squared differences.
  const offset = cells.claim(3);
  return {
    add(groups, count, column) {
      const { values } = asNumbers(column);
      const all = cells.growTo(count);
      for (let row = 0; row < groups.length; row++) {
        if (groups[row] < 0 || Number.isNaN(values[row])) continue;
        const at = groups[row] * cells.width + offset;
        const difference = values[row] - all[at + 1];
        all[at + 1] += difference / ++all[at];
        all[at + 2] += difference * (values[row] - all[at + 1]);
      }
    },
    results(from, to) {
      const column = numbersOf(from, to, (group) => {
        const divisor = cells.get(group, offset) - (of === "sample" ? 1 : 0);
        return divisor > 0 ? Math.sqrt(cells.get(group, offset + 2) / divisor) : NaN;
      });
      if (givesNaN && of === "sample")
        for (let group = from; group < to; group++) if (cells.get(group, offset) === 1) column.set(group - from, "NaN");
      return column;
    },
    bytes: () => cells.bytes(3),
  };
}

/** The average of a group's last `size` values, at each row that has a value, once there are that many. */
export function movingAverage(size: number): Accumulator {
  const windows: number[][] = [];
  let held = 0;
  return {
    add(groups, _count, column) {
      const { values } = asNumbers(column);
      return numbersOf(0, groups.length, (row) => {
        const window = (windows[groups[row]] ??= []);
        if (Number.isNaN(values[row])) return NaN;
        if (window.push(values[row]) > size) window.shift();
        else held++;
        return window.length < size ? NaN : window.reduce((sum, value) => sum + value) / size;
      });
    },
    bytes: () => windows.length * 200 + held * 16,
  };
}
