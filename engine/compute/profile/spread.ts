import type { Share } from "../../../shared/api/profile.ts";
import type { FieldType } from "../../../shared/fields.ts";
import { isTemporal } from "../../../shared/fields.ts";
import type { Tail } from "./extremes.ts";
import { boundText, widening } from "./intervals.ts";

export const MOST_BARS = 24;
/** In widths of the middle half: a value this far outside it is an outlier. */
const OUTLIER_WIDTHS = 1.5;
/** Values that are this far out share a bar at each end, so that they do not squeeze the others into one. */
const FAR_WIDTHS = 6;

type Bounds = { from?: number; above?: number; below?: number };

export const isWithin = (value: number, { from, above, below }: Bounds) =>
  !Number.isNaN(value) &&
  (from === undefined || value >= from) &&
  (above === undefined || value > above) &&
  (below === undefined || value < below);

/** How a column's numbers or times are spread. */
export class Spread {
  readonly #type: FieldType;
  readonly #values: Float64Array;
  readonly #rows: Float64Array;
  /** The rows between these bounds are known only from a sample. */
  readonly #sampled: [low: number, high: number] | undefined;

  /** With `sample`, the counts are those of a sample of so many rows, whose tails are known in full. */
  constructor(type: FieldType, values: Float64Array, counts: Float64Array, sample?: { rows: number; tails: Tail[] }) {
    this.#type = type;
    this.#values = values;
    this.#rows = counts;
    if (!sample) return;
    const [low, high] = sample.tails.map((tail) => tail.rows);
    const tails = [...low.beyond, ...high.beyond];
    const middle = counts.map((count, at) => (values[at] >= low.bound && values[at] <= high.bound ? count : 0));
    const scale = (sample.rows - tails.length) / (middle.reduce((sum, count) => sum + count, 0) || 1);
    this.#values = Float64Array.from([...values, ...tails]);
    this.#rows = new Float64Array(this.#values.length).fill(1);
    this.#rows.set(middle.map((count) => count * scale));
    this.#sampled = [low.bound, high.bound];
  }

  /** `first` and `third` are the quartiles. Where they are equal there is no measure of what is far. */
  outliers(first: number, third: number): Share[] {
    const reach = (third - first) * OUTLIER_WIDTHS;
    if (!(reach > 0 && Number.isFinite(reach))) return [];
    const unit = this.#type === "date" ? 86_400e6 : isTemporal(this.#type) ? 1e6 : Number(this.#type === "integer");
    const round = (fence: number, inwards: (value: number) => number) =>
      unit > 0 ? inwards(fence / unit) * unit : Number(fence.toPrecision(15));
    const below = Math.min(first, round(first - reach, Math.ceil));
    const above = Math.max(third, round(third + reach, Math.floor));
    return [
      this.#share(`Below ${boundText(below, this.#type)}`, { below }),
      this.#share(`Above ${boundText(above, this.#type)}`, { above }),
    ].filter(({ rows }) => rows > 0);
  }

  histogram(first: number, third: number): Share[] {
    const reach = third > first ? (third - first) * FAR_WIDTHS : Infinity;
    const near = this.#values.filter(
      (value, at) => this.#rows[at] > 0 && Number.isFinite(value) && !(value < first - reach || value > third + reach),
    );
    if (near.length === 0) return [];
    const least = near.reduce((one, other) => Math.min(one, other));
    const most = near.reduce((one, other) => Math.max(one, other));
    for (const intervals of widening(this.#type, least, most, MOST_BARS)) {
      const start = intervals.indexOf(least);
      const length = intervals.indexOf(most) - start + 1;
      if (!(length <= MOST_BARS)) continue;
      const edge = (bar: number) => intervals.startOf(start + bar);
      const bars = Array.from({ length }, (_, bar) =>
        this.#share(intervals.label(start + bar), { from: edge(bar), below: edge(bar + 1) }),
      );
      const before = this.#share(`Below ${boundText(edge(0), this.#type)}`, { below: edge(0) });
      const after = this.#share(`${boundText(edge(length), this.#type)} and above`, { from: edge(length) });
      return [before, ...bars, after].filter((bar) => bar.rows > 0 || (bar !== before && bar !== after));
    }
    return [];
  }

  #share(label: string, test: Bounds): Share {
    const values = this.#values;
    let rows = 0;
    for (let at = 0; at < values.length; at++) if (isWithin(values[at], test)) rows += this.#rows[at];
    const { from = -Infinity, above = -Infinity, below = Infinity } = test;
    const [low, high] = this.#sampled ?? [NaN, NaN];
    return { label, test, rows: Math.round(rows), estimated: below > low && from <= high && above < high };
  }
}
