import type { DuckDBDataChunk, DuckDBResult, DuckDBType } from "@duckdb/node-api";
import type { Content, Field, FieldType } from "../../../../shared/fields.ts";
import { contentOf } from "../../../../shared/fields.ts";
import type { Failure } from "../../../../shared/run.ts";
import { Batch, originRange } from "../../../data/batch.ts";
import type { Column } from "../../../data/column.ts";
import { decimalFromUnits, narrow, NARROW_DIGITS, NARROW_LIMIT, powersOfTen } from "../../../data/exact.ts";
import { outOfRange, tooFine } from "../../../data/masks/date-parts.ts";
import type { NumberType } from "../../../data/number-column.ts";
import { NumberColumn } from "../../../data/number-column.ts";
import { allocateSlices, copyRange, viewOf } from "../../../data/slices.ts";
import type { TextType } from "../../../data/text-column.ts";
import { TextColumn } from "../../../data/text-column.ts";
import { isInRange } from "../../../data/time.ts";
import type { Reject } from "../../../data/value.ts";
import type { Session } from "./session.ts";

/** A column of a query: its field, the SQL that makes it one of the few forms read here, and that form's bytes. */
export interface ResultColumn {
  field: Field;
  sql: string;
  bytes: 1 | 8 | 16;
  /** For a column of nanoseconds: SQL that spells the values which `sql` would cut, and is null for the others. */
  finer?: string;
}

const contents: Partial<Record<string, Content>> = { BIT: "bits", UUID: "uuid" };

function resultColumn(name: string, given: DuckDBType, position: number): ResultColumn {
  const own = `#${position + 1}`;
  const spelt = String(given);
  const column = (type: FieldType, cast: string, bytes: ResultColumn["bytes"] = 8, scale = 0): ResultColumn => ({
    field: { name, type, ...(scale > 0 && { scale }) },
    sql: `${own}::${cast}`,
    bytes,
  });
  const [, width, scale] = (/^DECIMAL\((\d+),\s*(\d+)\)$/.exec(spelt) ?? []).map(Number);
  if (width)
    return width <= 18 ? column("decimal", `DECIMAL(18, ${scale})`, 8, scale) : column("decimal", spelt, 16, scale);
  if (/^(UBIGINT|UHUGEINT|BIGNUM)$/.test(spelt)) return column("decimal", "DECIMAL(38, 0)", 16);
  if (/^U?(TINYINT|SMALLINT|INTEGER|BIGINT|HUGEINT)$/.test(spelt)) return column("integer", "BIGINT");
  // By way of text, so that 0.1 does not become 0.10000000149.
  if (spelt === "FLOAT") return column("float", "VARCHAR::DOUBLE");
  if (spelt === "DOUBLE") return column("float", spelt);
  if (spelt === "BOOLEAN") return column("boolean", spelt, 1);
  if (spelt === "DATE") return column("date", "TIMESTAMP");
  if (spelt === "TIMESTAMP WITH TIME ZONE") return column("instant", spelt);
  if (spelt === "TIMESTAMP_NS") {
    const finer = `CASE WHEN isfinite(${own}) AND epoch_ns(${own}) % 1000 <> 0 THEN ${own}::VARCHAR END`;
    return { ...column("datetime", "TIMESTAMP"), finer };
  }
  if (/^TIMESTAMP\w*$/.test(spelt)) return column("datetime", "TIMESTAMP");
  if (spelt === "BLOB") return column("binary", spelt, 16);
  const isJson = /^(STRUCT|MAP|UNION|VARIANT)|\]$/.test(spelt) || given.alias === "JSON";
  const text = column("text", isJson ? "JSON::VARCHAR" : "VARCHAR", 16);
  const content = isJson ? "json" : spelt.startsWith("TIME") ? "time" : contents[spelt];
  const detail = spelt === "TIME WITH TIME ZONE" ? { zoned: true } : undefined;
  return { ...text, field: { ...text.field, ...contentOf({ content, detail }) } };
}

/** The columns of a query, which is not run. */
export const describeQuery = (session: Session, query: string): Promise<ResultColumn[]> =>
  session.attend(async (connection) => {
    const prepared = await connection.prepare(query);
    try {
      return Array.from({ length: prepared.columnCount }, (_, index) =>
        resultColumn(prepared.columnName(index), prepared.columnType(index), index),
      );
    } finally {
      // A statement keeps its file open, and Windows renames no open file.
      prepared.destroySync();
    }
  });

/** A bit for each row, which is set unless its value is null. There is none if no value is. */
type Validity = Uint8Array | null;
const isValid = (validity: Validity, row: number) => validity === null || ((validity[row >> 3] >> (row & 7)) & 1) === 1;

/** The time that DuckDB keeps for infinity. */
const INFINITY = 2n ** 63n - 1n;

function numberColumn(
  { field, bytes }: ResultColumn,
  data: DataView,
  validity: Validity,
  rows: number,
  reject: Reject,
): Column {
  const { name, type, scale = 0 } = field;
  const column = new NumberColumn(type as NumberType, new Float64Array(rows));
  const { values } = column;
  const limit = type === "decimal" ? (scale <= NARROW_DIGITS ? NARROW_LIMIT : 0) : Number.MAX_SAFE_INTEGER;
  for (let row = 0, at = 0; row < rows; row++, at += bytes) {
    if (!isValid(validity, row)) values[row] = NaN;
    else if (type === "boolean") values[row] = data.getUint8(at);
    else if (type === "float") {
      values[row] = data.getFloat64(at, true);
      if (Number.isNaN(values[row])) column.set(row, "NaN");
    } else {
      const high = data.getInt32(at + 4, true);
      const value = high * 2 ** 32 + data.getUint32(at, true);
      const fits =
        bytes === 8 || (data.getInt32(at + 8, true) === high >> 31 && data.getInt32(at + 12, true) === high >> 31);
      if (fits && Math.abs(value) < limit) {
        values[row] = value / powersOfTen[scale];
        continue;
      }
      const whole =
        bytes === 8
          ? data.getBigInt64(at, true)
          : (data.getBigInt64(at + 8, true) << 64n) + data.getBigUint64(at, true);
      if (type === "decimal") column.set(row, decimalFromUnits(whole, scale));
      else if (type === "integer" || isInRange(narrow(whole))) column.set(row, narrow(whole));
      else if (whole === INFINITY || whole === -INFINITY) column.set(row, whole > 0n ? "Infinity" : "-Infinity");
      else {
        values[row] = NaN;
        reject(row, { ...outOfRange, field: name, value: `${whole} microseconds from 1970` });
      }
    }
  }
  return column;
}

/** Each value has 16 bytes: its length, and then itself if it is short, or else a start and a pointer. */
const LONGEST_INLINE = 12;
/** Far less than a page of memory, so what lies between two values can always be read. */
const WIDEST_GAP = 256;

function textColumn(
  type: TextType,
  data: Uint8Array,
  validity: Validity,
  rows: number,
  follow: (at: number, length: number) => Uint8Array,
): Column {
  const view = viewOf(data);
  let total = 0;
  for (let row = 0; row < rows; row++) if (isValid(validity, row)) total += view.getUint32(row * 16, true);
  const slices = allocateSlices(rows, total);
  const { bytes, starts, ends } = slices;
  const pointerOf = (row: number) =>
    (view.getUint32(row * 16 + 12, true) - upperHalf) * 2 ** 32 + view.getUint32(row * 16 + 8, true);
  let upperHalf = 0;
  /** Following a pointer is costly, so values that lie one after another are fetched together. */
  function runFrom(first: number) {
    upperHalf = view.getUint32(first * 16 + 12, true);
    const start = pointerOf(first);
    let end = start;
    let until = first;
    for (; until < rows; until++) {
      const length = isValid(validity, until) ? view.getUint32(until * 16, true) : 0;
      if (length <= LONGEST_INLINE) continue;
      if (pointerOf(until) < start || pointerOf(until) > end + WIDEST_GAP) break;
      end = Math.max(end, pointerOf(until) + length);
    }
    return { start, until, view: viewOf(follow(first * 16 + 8, end - start)) };
  }
  let run = { start: 0, until: 0, view };
  const out = viewOf(bytes);
  for (let row = 0, at = 0; row < rows; row++) {
    if (!isValid(validity, row)) {
      starts[row] = ends[row] = -1;
      continue;
    }
    const length = view.getUint32(row * 16, true);
    if (length <= LONGEST_INLINE) copyRange(view, row * 16 + 4, length, out, at);
    else {
      if (row >= run.until) run = runFrom(row);
      copyRange(run.view, pointerOf(row) - run.start, length, out, at);
    }
    starts[row] = at;
    ends[row] = at += length;
  }
  return TextColumn.fromSlices(slices, type);
}

/** DuckDB makes each chunk while the one before it is in use. */
async function* chunksOf(session: Session, result: DuckDBResult): AsyncGenerator<DuckDBDataChunk> {
  function fetch() {
    const coming = session.attend(() => result.fetchChunk());
    return { coming, settled: coming.catch(() => null) };
  }
  let next = fetch();
  try {
    for (let chunk; (chunk = await next.coming)?.rowCount;) {
      next = fetch();
      yield chunk;
    }
  } finally {
    await next.settled;
    await session.endResult();
  }
}

/** The rows of a table or file, numbered from 1, and how much of it lies behind. Vectors are copied, with no JavaScript value for a cell. */
export async function* readResult(
  session: Session,
  columns: ResultColumn[],
  from: string,
): AsyncGenerator<{ batch: Batch; failures: [row: number, Failure][]; progress: number }> {
  const { default: native } = await import("@duckdb/node-bindings");
  const counted = await session.attend((connection) => connection.runAndReadAll(`SELECT count(*) FROM ${from}`));
  const total = Number(counted.getRows()[0][0]);
  const checks = columns.flatMap(({ field: { name }, finer }): ResultColumn[] =>
    finer ? [{ field: { name, type: "text" }, sql: finer, bytes: 16 }] : [],
  );
  const selected = [...columns, ...checks];
  const result = await session.attend((connection) =>
    connection.stream(`SELECT ${selected.map(({ sql }) => sql).join(", ")} FROM ${from}`),
  );
  let done = 0;
  for await (const chunk of chunksOf(session, result)) {
    const rows = chunk.rowCount;
    const failures: [number, Failure][] = [];
    const reject: Reject = (row, failure) => void failures.push([row, failure]);
    const read = selected.map((column, index) => {
      const vector = native.data_chunk_get_vector(chunk.chunk, index);
      const data = native.vector_get_data(vector, rows * column.bytes);
      const validity = native.vector_get_validity(vector, Math.ceil(rows / 64) * 8);
      const { type } = column.field;
      if (type !== "text" && type !== "binary") return numberColumn(column, viewOf(data), validity, rows, reject);
      return textColumn(type, data, validity, rows, (at, length) =>
        native.get_data_from_pointer(data.buffer as ArrayBuffer, data.byteOffset + at, length),
      );
    });
    read.splice(columns.length).forEach((finer, index) => {
      for (let row = 0; row < rows; row++) {
        if (!finer.isNull(row))
          reject(row, { ...tooFine, field: checks[index].field.name, value: String(finer.get(row)) });
      }
    });
    // The chunk's memory is outside the heap, so the collector is in no hurry to free it.
    chunk.reset();
    const batch = Batch.of(read, originRange(done + 1, rows));
    done += rows;
    yield { batch, failures, progress: done / total };
  }
  // A stream that fails may just end.
  if (done < total) throw new Error(`it ends after row ${done} of ${total}`);
}
