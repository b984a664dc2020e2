import type { ChartData, ChartQuery } from "../../../shared/api/profile.ts";
import type { Field } from "../../../shared/fields.ts";
import { isNumeric, isTemporal } from "../../../shared/fields.ts";
import { counted, formatCount } from "../../../shared/run-words.ts";
import type { Batch } from "../../data/batch.ts";
import { asNumbers } from "../../data/column.ts";
import { Categories, leadingSeries } from "./categories.ts";
import type { Intervals } from "./intervals.ts";
import { boundText, widening } from "./intervals.ts";

const MOST_CATEGORIES = 100_000;
const MOST_TOTALS = 1_000_000;
const SHOWN_CATEGORIES = 30;
/** Numbers and times are grouped into wider intervals once they are in more than this many. */
const MOST_GROUPS = 2000;
const usualGroups = { bars: 50, lines: 400, points: 0 };

interface Total {
  count: number;
  sum: number;
  least: number;
  most: number;
}

/** By the number of the series. */
type Group = (Total | undefined)[];

const emptyTotal = (): Total => ({ count: 0, sum: 0, least: Infinity, most: -Infinity });

function addTo(total: Total, count: number, sum: number, least: number, most: number): void {
  total.count += count;
  total.sum += sum;
  if (least < total.least) total.least = least;
  if (most > total.most) total.most = most;
}

function merge(into: Group, group: Group, placeOf = (series: number) => series): Group {
  group.forEach((total, series) => {
    if (total) addTo((into[placeOf(series)] ??= emptyTotal()), total.count, total.sum, total.least, total.most);
  });
  return into;
}

function resultOf(total: Total | undefined, aggregate: ChartQuery["aggregate"]): number | null {
  if (aggregate === "count") return total?.count ?? 0;
  if (!total?.count) return null;
  return aggregate === "average" ? total.sum / total.count : total[aggregate];
}

/** Totals the rows for bars or lines: by each value of text, or by intervals of numbers and times. */
export class ChartGroups {
  readonly #query: ChartQuery;
  readonly #x: Field;
  readonly #y: Field | undefined;
  readonly #series: Categories;
  readonly #categories: Categories | undefined;
  /** By the number of a category or an interval, or else by value. */
  #groups = new Map<number, Group>();
  #intervals: Intervals | undefined;
  #totals = 0;
  #unplaced = 0;
  #unmeasured = 0;

  constructor(fields: Field[], query: ChartQuery) {
    const { x, y, aggregate, split, per } = query;
    const { type } = (this.#x = fields[x]);
    this.#query = query;
    this.#y = aggregate === "count" ? undefined : fields[y!];
    this.#series = Categories.ofSeries(fields, split);
    if (!isNumeric(type) && !isTemporal(type)) this.#categories = new Categories(fields, x, MOST_CATEGORIES);
    if (isTemporal(type) && per) this.#intervals = [...widening(type, 0, 0, 1)].find(({ name }) => name === per);
  }

  add(batch: Batch): void {
    const xs = this.#categories?.numbers(batch) ?? asNumbers(batch.column(this.#query.x)).values;
    const ys = this.#y && asNumbers(batch.column(this.#query.y!)).values;
    const series = this.#series.numbers(batch);
    const intervals = this.#intervals;
    for (let row = 0; row < batch.length; row++) {
      const key = intervals ? intervals.indexOf(xs[row]) : xs[row];
      if (!Number.isFinite(key)) {
        this.#unplaced++;
        continue;
      }
      let group = this.#groups.get(key);
      if (!group) this.#groups.set(key, (group = []));
      if (!group[series[row]]) this.#totals++;
      const total = (group[series[row]] ??= emptyTotal());
      const y = ys ? ys[row] : 0;
      if (Number.isFinite(y)) addTo(total, 1, y, y, y);
      else this.#unmeasured++;
    }
    if (!this.#categories) this.#widen(MOST_GROUPS, "nested");
    else if (this.#totals > MOST_TOTALS)
      throw new Error(`"${this.#x.name}" has too many values to split. Filter or group the rows first`);
  }

  finish(): ChartData {
    const { kind, aggregate, per } = this.#query;
    const notes: string[] = [];
    if (!this.#categories && !per) this.#widen(usualGroups[kind]);
    const intervals = this.#intervals;
    const keys = this.#categories ? this.#leadingCategories(notes) : this.#orderedKeys(notes);
    const isScaled = kind === "lines" && !this.#categories;
    const { names, placeOf } = leadingSeries(this.#series);
    const groups = keys.map((key) => merge([], this.#groups.get(key) ?? [], placeOf));
    const pointsOf = (place: number) =>
      keys.map((key, at) => ({
        x: isScaled ? (intervals?.startOf(key) ?? key) : at,
        y: resultOf(groups[at][place], aggregate),
      }));
    const leaveOut = (rows: number, field?: Field) =>
      rows > 0 && notes.push(`Leaves out ${counted(rows, "row")} whose ${field!.name} is null or not finite`);
    leaveOut(this.#unplaced, this.#x);
    leaveOut(this.#unmeasured, this.#y);
    return {
      query: this.#query,
      xTitle: intervals ? `${this.#x.name}, per ${intervals.name}` : this.#x.name,
      yTitle: this.#y ? `${aggregate[0].toUpperCase()}${aggregate.slice(1)} of ${this.#y.name}` : "Rows",
      axis: !isScaled ? "labels" : isTemporal(this.#x.type) ? "times" : "numbers",
      labels: keys.map((key) => this.#categories?.labels[key] ?? intervals?.label(key) ?? boundText(key, this.#x.type)),
      series: names.map((name, place) => ({ name, points: pointsOf(place) })),
      notes,
    };
  }

  /** Bars go from the highest to the lowest, and a line goes in the order of the labels. */
  #leadingCategories(notes: string[]): number[] {
    const { kind, aggregate } = this.#query;
    const { labels } = this.#categories!;
    const ranked = Array.from(this.#groups, ([key, group]) => {
      const [all] = merge([], group, () => 0);
      return { key, height: resultOf(all, aggregate) ?? -Number.MAX_VALUE };
    }).sort((one, other) => other.height - one.height);
    const most = kind === "bars" ? SHOWN_CATEGORIES : usualGroups.lines;
    if (ranked.length > most) notes.push(`The ${most} highest of ${formatCount(ranked.length)} values`);
    const keys = ranked.slice(0, most).map(({ key }) => key);
    const { compare } = new Intl.Collator("en", { numeric: true });
    return kind === "bars" ? keys : keys.sort((one, other) => compare(labels[one], labels[other]));
  }

  #orderedKeys(notes: string[]): number[] {
    const keys = [...this.#groups.keys()].sort((one, other) => one - other);
    if (!this.#intervals || keys.length === 0) return keys;
    const length = keys.at(-1)! - keys[0] + 1;
    if (length <= Math.max(usualGroups[this.#query.kind], keys.length) * 3)
      return Array.from({ length }, (_, at) => keys[0] + at);
    notes.push("Leaves out the intervals that have no rows");
    return keys;
  }

  /** Regroups into the narrowest intervals of which at most `most` have rows. `nested` ones can be widened again. */
  #widen(most: number, nested?: "nested"): void {
    if (this.#groups.size <= most) return;
    const earlier = this.#intervals;
    const starts = Array.from(this.#groups.keys(), (key) => earlier?.startOf(key) ?? key);
    const ordered = Float64Array.from(starts).sort();
    // By the middle half, so that a few far values do not widen the intervals of all the others.
    const [first, third] = [ordered[ordered.length >> 2], ordered[(ordered.length * 3) >> 2]];
    for (const intervals of widening(this.#x.type, first, third, most)) {
      if ((nested && !intervals.nests) || (earlier && widthOf(intervals) <= widthOf(earlier))) continue;
      const keys = starts.map((start) => intervals.indexOf(start));
      if (new Set(keys).size > most || !keys.every(Number.isFinite)) continue;
      const groups = new Map<number, Group>();
      [...this.#groups.values()].forEach((group, at) => groups.set(keys[at], merge(groups.get(keys[at]) ?? [], group)));
      this.#groups = groups;
      this.#intervals = intervals;
      return;
    }
  }
}

const widthOf = (intervals: Intervals) => intervals.startOf(1) - intervals.startOf(0);
