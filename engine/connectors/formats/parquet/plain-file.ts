import type { FileMetaData, RowGroup } from "hyparquet";
import { parquetMetadataAsync } from "hyparquet/src/metadata.js";
import type { Field } from "../../../../shared/fields.ts";
import { isTemporal } from "../../../../shared/fields.ts";
import type { Failure } from "../../../../shared/run.ts";
import { Batch, originRange } from "../../../data/batch.ts";
import type { Column } from "../../../data/column.ts";
import { outOfRange } from "../../../data/masks/date-parts.ts";
import { NumberColumn } from "../../../data/number-column.ts";
import { isInRange } from "../../../data/time.ts";
import type { Reject } from "../../../data/value.ts";
import { losslessConverter } from "../../../data/widen.ts";
import type { OpenFile } from "../../../sdk/file-system.ts";
import { isCodec } from "./codecs.ts";
import { meaningOf } from "./elements.ts";
import { asyncBuffer } from "./exact-values.ts";
import type { LaterColumn } from "./read-page.ts";
import { ChunkReader, readHeader, startOfChunk } from "./read-chunk.ts";

/*
 * Files of plain columns are read here, as DuckDB's rows must all be copied on one thread, and hyparquet makes a
 * JavaScript value of each cell. Any other file is left to DuckDB.
 */

const ENCODINGS = new Set(["PLAIN", "PLAIN_DICTIONARY", "RLE_DICTIONARY", "RLE", "BIT_PACKED"]);
const BYTES_A_BATCH = 2 ** 21;
const BYTES_A_SPAN = 20 * 2 ** 20;
const BATCHES_A_SPAN = 16;

/** Rows of one row group that are read together, and so many at a time. `first` counts the group's rows before them. */
export interface Span {
  group: number;
  first: number;
  rows: number;
  step: number;
  rowsBefore: number;
}

function isPlain({ schema: [, ...columns], row_groups: groups, num_rows: rows }: FileMetaData): boolean {
  const names = new Set(columns.map(({ name }) => name.toLowerCase()));
  const isPlainGroup = (group: RowGroup) =>
    group.columns.length === columns.length &&
    group.columns.every(
      ({ meta_data: chunk, file_path: elsewhere }) =>
        chunk &&
        !elsewhere &&
        isCodec(chunk.codec) &&
        chunk.num_values === group.num_rows &&
        chunk.encodings.every((each) => ENCODINGS.has(each)),
    );
  const areCounted = groups.reduce((sum, group) => sum + group.num_rows, 0n) === rows;
  const areNamed = names.size === columns.length && names.size > 0 && !names.has("");
  return areNamed && areCounted && columns.every(meaningOf) && groups.every(isPlainGroup);
}

/** About how many bytes a row has in these columns. A text from a dictionary counts in full for each row. */
async function bytesPerRow(opened: OpenFile, { columns, num_rows: rows }: RowGroup, places: number[]): Promise<number> {
  let bytes = 0;
  for (const place of places) {
    const chunk = columns[place].meta_data!;
    bytes += Math.max(8, Number(chunk.total_uncompressed_size) / Number(rows));
    if (chunk.type !== "BYTE_ARRAY" || !chunk.encodings.some((each) => each.endsWith("DICTIONARY"))) continue;
    const { header } = await readHeader(opened, startOfChunk(chunk));
    bytes += header.uncompressed_page_size / (header.dictionary_page_header?.num_values || Infinity);
  }
  return bytes;
}

/** About `step` rows. A batch that ends where a page does need not be copied together. */
async function batchSize(readers: ChunkReader[], step: number): Promise<number> {
  let rows = Infinity;
  for (const reader of readers) rows = Math.min(rows, await reader.rowsInPage());
  return rows >= step / 4 && rows < step * 2 ? rows : step;
}

function explained(later: LaterColumn, explain: (error: unknown) => never): Column {
  try {
    return later();
  } catch (error) {
    return explain(error);
  }
}

function withinYears(column: Column, { name }: Field, reject: Reject): Column {
  if (!(column instanceof NumberColumn) || !isTemporal(column.type)) return column;
  for (const [row, value] of column.wide ?? []) {
    if (typeof value !== "bigint" || isInRange(value)) continue;
    column.set(row, null);
    reject(row, { ...outOfRange, field: name, value: `${value} microseconds from 1970` });
  }
  return column;
}

/** Undefined unless all the file's columns, encodings and codecs are plain. */
export async function openPlainFile(opened: OpenFile, size: number) {
  const metadata = await parquetMetadataAsync(asyncBuffer(opened, size), { initialFetchSize: 2 ** 16 }).then(
    (found) => (isPlain(found) ? found : undefined),
    // DuckDB says what is wrong with it.
    () => undefined,
  );
  if (!metadata) return undefined;
  const elements = metadata.schema.slice(1);
  const own = elements.map((element): Field => {
    const { type, scale } = meaningOf(element)!;
    return { name: element.name, type, ...(scale && { scale }) };
  });

  async function spans(places: number[], batchRows: number): Promise<Span[]> {
    const found: Span[] = [];
    let rowsBefore = 0;
    for (const [group, stated] of metadata!.row_groups.entries()) {
      const total = Number(stated.num_rows);
      if (total === 0) continue;
      const bytes = await bytesPerRow(opened, stated, places);
      const step = Math.min(batchRows, Math.ceil(BYTES_A_BATCH / bytes));
      const most = Math.ceil(
        total / Math.ceil(total / Math.min(step * BATCHES_A_SPAN, Math.ceil(BYTES_A_SPAN / bytes))),
      );
      for (let first = 0; first < total; first += most)
        found.push({ group, first, rows: Math.min(most, total - first), step, rowsBefore: rowsBefore + first });
      rowsBefore += total;
    }
    return found;
  }

  /** Reads the columns at `places` as these fields, for spans in rising order. */
  function spanReader(places: number[], fields: Field[], explain: (error: unknown) => never) {
    const converters = places.map((place, at) =>
      losslessConverter({ ...own[place], name: fields[at].name }, fields[at]),
    );
    let current: { group: number; row: number; readers: ChunkReader[] } | undefined;
    return async function* ({ group, first, rows, step, rowsBefore }: Span) {
      if (current?.group !== group) {
        const { columns } = metadata!.row_groups[group];
        const readers = places.map((place) => new ChunkReader(opened, columns[place].meta_data!, elements[place]));
        current = { group, row: 0, readers };
      }
      for (const reader of current.readers) await reader.skip(first - current.row);
      current.row = first + rows;
      for (let done = 0, count; done < rows; done += count) {
        count = Math.min(await batchSize(current.readers, step), rows - done);
        const failures: [number, Failure][] = [];
        const reject: Reject = (row, failure) => void failures.push([row, failure]);
        const columns: (Column | LaterColumn)[] = [];
        for (const [at, reader] of current.readers.entries()) {
          const later = await reader.read(count);
          const { type } = own[places[at]];
          // Only a time, or a value that changes its type, can fail its row. Others wait until a step asks for them.
          const mayFail = isTemporal(type) || type !== fields[at].type;
          if (mayFail) columns.push(converters[at](withinYears(later(), fields[at], reject), reject));
          else columns.push(() => explained(later, explain));
        }
        const batch = Batch.of([], originRange(rowsBefore + done + 1, count)).with(columns);
        yield { batch, failures, progress: (rowsBefore + done + count) / Number(metadata!.num_rows) };
      }
    };
  }

  return { names: own, fields: async () => own, spans, spanReader };
}
