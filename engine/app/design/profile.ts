import type { ColumnProfile } from "../../../shared/api/preview.ts";
import type { Field, FieldType } from "../../../shared/fields.ts";
import { isNumeric, isTemporal } from "../../../shared/fields.ts";
import { compareExact } from "../../data/exact.ts";
import { toJson } from "../../data/json.ts";
import type { Value } from "../../data/value.ts";

const BARS = 12;
const LABEL_CHARACTERS = 40;

type Known = NonNullable<Value>;

/** The order of a type's values, with null first. */
export function compareValues(type: FieldType): (one: Value, other: Value) => number {
  return (one, other) => {
    if (one === null || other === null) return Number(other === null) - Number(one === null);
    if (type === "binary") return Buffer.compare(one as Uint8Array, other as Uint8Array);
    if (isNumeric(type) || isTemporal(type)) return compareExact(one as number | string, other as number | string);
    return one < other ? -1 : Number(one > other);
  };
}

function intervals(counts: Map<Known, number>, [least, most]: Known[], label: (value: Known) => string) {
  const width = (Number(most) - Number(least)) / BARS;
  const bars = Array.from({ length: BARS }, () => ({ rows: 0, low: most, high: least }));
  for (const [value, rows] of counts) {
    const bar = bars[Math.min(BARS - 1, Math.floor((Number(value) - Number(least)) / width) || 0)];
    bar.rows += rows;
    if (Number(value) < Number(bar.low)) bar.low = value;
    if (Number(value) > Number(bar.high)) bar.high = value;
  }
  return bars.map(({ rows, low, high }) => ({ rows, label: rows > 0 ? `${label(low)} to ${label(high)}` : "" }));
}

export function profileOf(values: readonly Value[], field: Field): ColumnProfile {
  const binary = field.type === "binary";
  const shownAs: Field = binary ? { ...field, type: "text" } : field;
  const counts = new Map<Known, number>();
  let nulls = 0;
  for (const given of values) {
    const value = binary ? toJson(given, field) : given;
    if (value === null) nulls++;
    else counts.set(value, (counts.get(value) ?? 0) + 1);
  }
  const totals = { rows: values.length, nulls, empty: counts.get("") ?? 0, distinct: counts.size };
  if (counts.size === 0) return { ...totals, histogram: [] };

  const label = (value: Known) => String(toJson(value, shownAs)).slice(0, LABEL_CHARACTERS);
  const order = compareValues(shownAs.type);
  const distinct = [...counts.keys()];
  const ends = [-1, 1].map((sign) => distinct.reduce((best, value) => (sign * order(value, best) > 0 ? value : best)));
  const ranged = isNumeric(field.type) || isTemporal(field.type);
  const histogram =
    ranged && counts.size > BARS
      ? intervals(counts, ends, label)
      : [...counts]
          .sort(ranged ? ([one], [other]) => order(one, other) : ([, one], [, other]) => other - one)
          .slice(0, BARS)
          .map(([value, rows]) => ({ label: label(value), rows }));
  return { ...totals, range: [label(ends[0]), label(ends[1])], histogram };
}
