import type { ChartData, ChartQuery } from "../../../shared/api/profile.ts";
import type { Field } from "../../../shared/fields.ts";
import { isTemporal } from "../../../shared/fields.ts";
import { counted, formatCount } from "../../../shared/run-words.ts";
import type { Batch } from "../../data/batch.ts";
import { asNumbers } from "../../data/column.ts";
import { Categories, leadingSeries } from "./categories.ts";
import { randomNumbers } from "../rows/reservoir.ts";

const MOST_POINTS = 5000;

/** A point for each row or, of very many rows, for a uniform sample. */
export class ChartPoints {
  readonly #fields: Field[];
  readonly #query: ChartQuery;
  readonly #series: Categories;
  readonly #random = randomNumbers(1);
  readonly #points: { x: number; y: number; series: number }[] = [];
  #placed = 0;
  #unplaced = 0;

  constructor(fields: Field[], query: ChartQuery) {
    this.#fields = fields;
    this.#query = query;
    this.#series = Categories.ofSeries(fields, query.split);
  }

  add(batch: Batch): void {
    const [xs, ys] = [this.#query.x, this.#query.y!].map((column) => asNumbers(batch.column(column)).values);
    const series = this.#series.numbers(batch);
    for (let row = 0; row < batch.length; row++) {
      if (!Number.isFinite(xs[row]) || !Number.isFinite(ys[row])) {
        this.#unplaced++;
        continue;
      }
      const at = ++this.#placed <= MOST_POINTS ? this.#placed - 1 : Math.floor(this.#random() * this.#placed);
      if (at < MOST_POINTS) this.#points[at] = { x: xs[row], y: ys[row], series: series[row] };
    }
  }

  finish(): ChartData {
    const [x, y] = [this.#fields[this.#query.x], this.#fields[this.#query.y!]];
    const { names, placeOf } = leadingSeries(this.#series);
    const pointsOf = (place: number) =>
      this.#points.filter(({ series }) => placeOf(series) === place).map((point) => ({ x: point.x, y: point.y }));
    const notes = [
      this.#placed > MOST_POINTS && `A random ${formatCount(MOST_POINTS)} of ${counted(this.#placed, "point")}`,
      this.#unplaced > 0 && `Leaves out ${counted(this.#unplaced, "row")} with a null or no finite number`,
    ];
    return {
      query: this.#query,
      xTitle: x.name,
      yTitle: y.name,
      axis: isTemporal(x.type) ? "times" : "numbers",
      labels: [],
      series: names.map((name, place) => ({ name, points: pointsOf(place) })),
      notes: notes.filter((note) => note !== false),
    };
  }
}
