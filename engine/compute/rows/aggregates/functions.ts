import type { Field } from "../../../../shared/fields.ts";
import { isCode } from "../../../data/codes.ts";
import { describeFailure } from "../../../../shared/run.ts";
import { asNumbers } from "../../../data/column.ts";
import { notFinite } from "../../../data/non-finite.ts";
import type { NumberType } from "../../../data/number-column.ts";
import type { StepResources } from "../resources.ts";
import type { Accumulator } from "./accumulator.ts";
import { counter } from "./accumulator.ts";
import type { Cells } from "./cells.ts";
import { concatenation, distinctCounter } from "./collections.ts";
import { percentile, percentilePlaces } from "./percentiles.ts";
import type { Pick } from "./picks.ts";
import { picker } from "./picks.ts";
import type { QuotientDigits } from "./sums.ts";
import { deviation, movingAverage, summer } from "./sums.ts";

export interface AggregateOptions {
  separator?: string;
  percent?: number;
  size?: number;
  wholeAverages?: boolean;
  nullIfNone?: boolean;
  givesNaN?: boolean;
  quotientDigits?: QuotientDigits;
  /** Then joining nothing gives empty text, which only a script can tell from null. */
  emptyTextIsNull?: boolean;
}

interface Aggregate {
  result: Omit<Field, "name">;
  start(resources: StepResources, cells: Cells): Accumulator;
}

export interface AggregateFunction {
  label: string;
  /** By default values of any type. For `text`, other values are spelt first. */
  takes?: "nothing" | "numbers" | "text";
  /** It has a value at each row, not one for the group. */
  running?: boolean;
  /** It needs a `percent`. */
  needsPercent?: boolean;
  plan(field: Field, options: AggregateOptions): Aggregate;
}

const INTEGER = { type: "integer" } as const;
const FLOAT = { type: "float" } as const;

/** A result that may be longer than the values, is no code, and is spelt like them if it has their type. */
function like({ length: _length, mayBeCode: _code, ...field }: Field, type = field.type): Omit<Field, "name"> {
  return type === field.type ? field : { type };
}

const picking = (label: string, pick: Pick, takesNulls?: boolean): AggregateFunction => ({
  label,
  plan: (field) => ({ result: field, start: () => picker({ ...field, byValue: field.mayBeNumber }, pick, takesNulls) }),
});

const summing = (label: string, gives: "sum" | "average", running = false): AggregateFunction => ({
  label,
  takes: "numbers",
  running,
  plan(field, { wholeAverages, quotientDigits }) {
    const from = field.type as NumberType;
    const type = gives === "average" && from === "integer" && (running || !wholeAverages) ? "float" : from;
    return {
      result: like(field, type),
      start: (_room, cells) => summer(cells, from, gives, type, running, quotientDigits),
    };
  },
});

/** Gives NaN where the accumulator gives null. */
function withNaN(accumulator: Accumulator, wanted?: boolean): Accumulator {
  if (!wanted) return accumulator;
  return {
    ...accumulator,
    results(from, to) {
      const column = asNumbers(accumulator.results!(from, to));
      for (let row = 0; row < column.length; row++) if (column.isNull(row)) column.set(row, "NaN");
      return column;
    },
  };
}

const ranking = (label: string, method: keyof typeof percentilePlaces, fixed?: number): AggregateFunction => ({
  label,
  takes: "numbers",
  needsPercent: fixed === undefined,
  plan(field, { percent = 50, givesNaN }) {
    const type = field.type === "decimal" ? "decimal" : "float";
    const place = (count: number) => percentilePlaces[method](fixed ?? percent, count);
    return { result: like(field, type), start: (resources) => withNaN(percentile(type, place, resources), givesNaN) };
  },
});

const spread = (label: string, of: "population" | "sample"): AggregateFunction => ({
  label,
  takes: "numbers",
  plan: (_field, { givesNaN }) => ({ result: FLOAT, start: (_room, cells) => deviation(cells, of, givesNaN) }),
});

const functions = {
  sum: summing("Sum", "sum"),
  average: summing("Average", "average"),
  "count-rows": {
    label: "Count rows",
    takes: "nothing",
    plan: () => ({ result: INTEGER, start: (_room, cells) => counter(cells, "rows") }),
  },
  count: {
    label: "Count values",
    plan: () => ({ result: INTEGER, start: (_room, cells) => counter(cells, "values") }),
  },
  "count-distinct": {
    label: "Count distinct values",
    plan: (field, { nullIfNone }) => ({
      result: INTEGER,
      start: (resources) => distinctCounter({ ...field, asWritten: isCode(field) }, resources, nullIfNone),
    }),
  },
  minimum: picking("Minimum", "minimum"),
  maximum: picking("Maximum", "maximum"),
  first: picking("First value", "first"),
  last: picking("Last value", "last"),
  "first-or-null": picking("First value, even if null", "first", true),
  "last-or-null": picking("Last value, even if null", "last", true),
  concatenate: {
    label: "Join as text",
    takes: "text",
    plan: (_, { separator = ", ", emptyTextIsNull }) => ({
      result: { type: "text" },
      start: (resources) => concatenation(separator, resources, emptyTextIsNull),
    }),
  },
  median: ranking("Median", "inclusive", 50),
  percentile: ranking("Percentile", "inclusive"),
  "percentile-exclusive": ranking("Percentile, exclusive", "exclusive"),
  "percentile-nearest": ranking("Percentile, nearest rank", "nearest"),
  deviation: spread("Standard deviation of a population", "population"),
  "sample-deviation": spread("Standard deviation of a sample", "sample"),
  "row-number": {
    label: "Row number",
    takes: "nothing",
    running: true,
    plan: () => ({ result: INTEGER, start: (_room, cells) => counter(cells, "rows", true) }),
  },
  "running-sum": summing("Running sum", "sum", true),
  "running-average": summing("Running average", "average", true),
  "moving-average": {
    label: "Moving average",
    takes: "numbers",
    running: true,
    plan: (_, { size = 3 }) => ({ result: FLOAT, start: () => movingAverage(size) }),
  },
} satisfies Record<string, AggregateFunction>;

export type AggregateName = keyof typeof functions;

/** A group's result belongs to no one row, so a value that nothing can be calculated from stops the run. */
function onFiniteValues(aggregate: AggregateFunction): AggregateFunction {
  if (aggregate.takes !== "numbers") return aggregate;
  const guarded = (accumulator: Accumulator, { name }: Field): Accumulator => ({
    ...accumulator,
    add(groups, count, column) {
      const found = asNumbers(column)
        .nonFinite()
        .find(([row]) => groups[row] >= 0);
      if (found)
        throw new Error(`${describeFailure({ ...notFinite(found[1]), field: name })}. Filter such rows out first`);
      return accumulator.add(groups, count, column);
    },
  });
  return {
    ...aggregate,
    plan(field, options) {
      const { result, start } = aggregate.plan(field, options);
      return { result, start: (...given) => guarded(start(...given), field) };
    },
  };
}

export const aggregateFunctions = Object.fromEntries(
  Object.entries(functions).map(([name, aggregate]) => [name, onFiniteValues(aggregate)]),
) as Record<AggregateName, AggregateFunction>;

export const aggregateLabels = (wanted: (each: AggregateFunction) => boolean = () => true) =>
  Object.fromEntries(
    Object.entries(aggregateFunctions).flatMap(([name, each]) => (wanted(each) ? [[name, each.label]] : [])),
  ) as Record<AggregateName, string>;
