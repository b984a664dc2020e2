import type { FieldType } from "../../shared/fields.ts";
import { NumberColumn } from "./number-column.ts";
import type { Slices } from "./slices.ts";
import { allocateSlices, joinSlices } from "./slices.ts";
import { TextColumn } from "./text-column.ts";
import type { Value } from "./value.ts";
import { noSlices } from "./written-text.ts";

export type Column = NumberColumn | TextColumn;

/** A column of values that are already in the form of their type. */
export function columnOf(type: FieldType, values: readonly Value[]): Column {
  if (type === "text") return TextColumn.fromStrings(values as readonly (string | null)[]);
  if (type === "binary") return binaryColumn(values as readonly (Uint8Array | null)[]);
  const column = new NumberColumn(type, new Float64Array(values.length));
  for (let row = 0; row < values.length; row++) column.set(row, values[row]);
  return column;
}

function binaryColumn(values: readonly (Uint8Array | null)[]): TextColumn {
  const slices = allocateSlices(
    values.length,
    values.reduce((bytes, value) => bytes + (value?.length ?? 0), 0),
  );
  let at = 0;
  values.forEach((value, row) => {
    if (value) slices.bytes.set(value, at);
    slices.starts[row] = value ? at : -1;
    slices.ends[row] = value ? (at += value.length) : -1;
  });
  return TextColumn.fromSlices(slices, "binary");
}

export function constantColumn(type: FieldType, value: Value, length: number): Column {
  const single = columnOf(type, [value]);
  const stored = single instanceof TextColumn ? TextColumn.fromSlices(single.slices, single.type) : single;
  return stored.take(new Int32Array(length));
}

export function valuesOf(column: Column): readonly Value[] {
  if (column instanceof TextColumn && column.type === "text") return column.strings;
  const values = new Array<Value>(column.length);
  for (let row = 0; row < values.length; row++) values[row] = column.get(row);
  return values;
}

export function hasNull(column: Column): boolean {
  if (column instanceof NumberColumn) return column.values.includes(NaN);
  return column.hasSlices ? column.slices.starts.includes(-1) : column.strings.includes(null);
}

/** Narrows a column whose field is known to be a number, time or boolean. */
export function asNumbers(column: Column): NumberColumn {
  if (column instanceof NumberColumn) return column;
  throw new TypeError(`Expected a column of numbers, not of ${column.type}`);
}

/** Narrows a column whose field is known to be text or binary. */
export function asText(column: Column): TextColumn {
  if (column instanceof TextColumn) return column;
  throw new TypeError(`Expected a column of text, not of ${column.type}`);
}

/** One or more columns of a type, end to end. The result shares no memory with them. */
export function joinColumns(parts: readonly Column[]): Column {
  const [first] = parts;
  if (first instanceof TextColumn) {
    return TextColumn.fromSlices(joinSlices(parts.map((part) => asText(part).slices)), first.type);
  }
  const joined = new NumberColumn(first.type, new Float64Array(parts.reduce((rows, part) => rows + part.length, 0)));
  let offset = 0;
  for (const { values, decimals } of parts.map(asNumbers)) {
    joined.values.set(values, offset);
    if (decimals) (joined.decimals ??= new Int8Array(joined.length)).set(decimals, offset);
    offset += values.length;
  }
  const joinedTexts = (textsOf: (part: NumberColumn) => Slices | undefined) =>
    parts.map(asNumbers).some(textsOf)
      ? joinSlices(parts.map((part) => textsOf(asNumbers(part)) ?? noSlices(Buffer.alloc(0), part.length)))
      : undefined;
  const wide = joinedTexts(({ wide: own }) => (own?.size ? own.slices : undefined));
  if (wide) joined.keepWide(wide);
  joined.written = joinedTexts(({ written }) => written);
  return joined;
}
