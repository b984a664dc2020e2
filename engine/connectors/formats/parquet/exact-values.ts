import type { FileMetaData } from "hyparquet";
import type { Field } from "../../../../shared/fields.ts";
import type { Column } from "../../../data/column.ts";
import { columnOf } from "../../../data/column.ts";
import { decimalFromUnits, narrow } from "../../../data/exact.ts";
import { toJson } from "../../../data/json.ts";
import { outOfRange, tooFine } from "../../../data/masks/date-parts.ts";
import { isInRange } from "../../../data/time.ts";
import type { Reject, Value } from "../../../data/value.ts";
import type { OpenFile } from "../../../sdk/file-system.ts";
import { bigEndian } from "./read-values.ts";

/** DuckDB reads a decimal of over 38 digits as a wrong float, and cuts the nanoseconds of an instant. This reader does not. */

export const MOST_DUCKDB_DIGITS = 38;

/** A decimal's bytes, or a time's nanoseconds. */
type Stored = Uint8Array | bigint | null | undefined;

/** A file as hyparquet takes it. */
export const asyncBuffer = (opened: OpenFile, size: number) => ({
  byteLength: size,
  slice: async (start: number, end = size) => new Uint8Array(await opened.read(start, end)).buffer,
});

export async function openExactValues(opened: OpenFile, size: number) {
  const { parquetMetadataAsync, parquetRead } = await import("hyparquet");
  const { compressors } = await import("hyparquet-compressors");
  const file = asyncBuffer(opened, size);
  const stated = await parquetMetadataAsync(file);
  // Without their annotation, wide decimals are given as their bytes.
  const schema = stated.schema.map((element) =>
    (element.precision ?? 0) > MOST_DUCKDB_DIGITS
      ? { ...element, converted_type: undefined, logical_type: undefined }
      : element,
  );
  const metadata: FileMetaData = { ...stated, schema };

  /** A column's values, one row group at a time. */
  async function* groupsOf(name: string, onTime = (nanoseconds: bigint) => nanoseconds): AsyncGenerator<Stored[]> {
    let rowStart = 0;
    for (const { num_rows: rows } of metadata.row_groups) {
      const values = new Array<Stored>(Number(rows));
      await parquetRead({
        file,
        metadata,
        compressors,
        columns: [name],
        rowStart,
        rowEnd: rowStart + values.length,
        utf8: false,
        parsers: { timestampFromNanoseconds: onTime },
        onChunk({ columnData, rowStart: first }) {
          for (let row = 0; row < columnData.length; row++) values[first - rowStart + row] = columnData[row];
        },
      });
      rowStart += values.length;
      yield values;
    }
  }

  return {
    /** Whether a time in a column, however deep, is finer than a microsecond. It looks at about `mostRows`. */
    async hasNanoseconds(name: string, mostRows = Infinity): Promise<boolean> {
      let found = false;
      const note = (nanoseconds: bigint) => {
        found ||= nanoseconds % 1000n !== 0n;
        return nanoseconds;
      };
      let rows = 0;
      for await (const values of groupsOf(name, note)) if (found || (rows += values.length) >= mostRows) break;
      return found;
    },

    /** Gives the next values of a column, as many as it is asked for. */
    reader(name: string): (count: number) => Promise<Stored[]> {
      const groups = groupsOf(name);
      let group: Stored[] = [];
      let at = 0;
      return async (count) => {
        const values: Stored[] = [];
        while (values.length < count) {
          if (at < group.length) values.push(group[at++]);
          else {
            const next = await groups.next();
            if (next.done) throw new Error(`the column ${name} has fewer values than the file has rows`);
            group = next.value;
            at = 0;
          }
        }
        return values;
      };
    },
  };
}

export function wideDecimals(stored: Stored[], scale: number): Column {
  return columnOf(
    "decimal",
    stored.map((bytes) => (bytes ? decimalFromUnits(bigEndian(bytes as Uint8Array), scale) : null)),
  );
}

/** Times of the field's type, or with `asText` in ISO 8601 with all their digits. */
export function nanosecondTimes(stored: Stored[], { name, type }: Field, asText: boolean, reject: Reject): Column {
  function valueOf(nanoseconds: bigint, row: number): Value {
    const rest = ((nanoseconds % 1000n) + 1000n) % 1000n;
    const time = narrow((nanoseconds - rest) / 1000n);
    if (!isInRange(time)) {
      reject(row, { ...outOfRange, field: name, value: `${nanoseconds} nanoseconds from 1970` });
      return null;
    }
    if (rest === 0n) return asText ? toJson(time, { type }) : time;
    const [, seconds, decimals = "", zone] = /^([^.Z]+)(?:\.(\d+))?(Z?)$/.exec(String(toJson(time, { type })))!;
    const text = `${seconds}.${decimals.padEnd(6, "0")}${String(rest).padStart(3, "0")}${zone}`;
    if (!asText) reject(row, { ...tooFine, field: name, value: text });
    return asText ? text : null;
  }
  return columnOf(
    asText ? "text" : type,
    stored.map((each, row) => (typeof each === "bigint" ? valueOf(each, row) : null)),
  );
}
