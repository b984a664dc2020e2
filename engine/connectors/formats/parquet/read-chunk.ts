import type { ColumnMetaData, PageHeader } from "hyparquet";
import { parquetHeader } from "hyparquet/src/column.js";
import type { Column } from "../../../data/column.ts";
import { joinColumns } from "../../../data/column.ts";
import { viewOf } from "../../../data/slices.ts";
import type { OpenFile } from "../../../sdk/file-system.ts";
import type { CodecName } from "./codecs.ts";
import { loadCodec } from "./codecs.ts";
import type { Element, Meaning } from "./elements.ts";
import { meaningOf } from "./elements.ts";
import type { NextValues } from "./read-values.ts";
import { booleanValues, damaged, dictionaryValues, plainValues, readRuns } from "./read-values.ts";

const USUAL_HEADER = 2 ** 8;
const SKIPPED_AT_ONCE = 2 ** 13;

/** Some writers give 0 for a dictionary that is not there, and some a data page's place that lies before it. */
export const startOfChunk = ({ dictionary_page_offset: dictionary, data_page_offset: data }: ColumnMetaData) =>
  Number(dictionary && (dictionary < data || !data) ? dictionary : data);

/** The header of the page at `start`, and where its body starts. */
export async function readHeader(opened: OpenFile, start: number): Promise<{ header: PageHeader; body: number }> {
  for (let size = USUAL_HEADER; ; size *= 16) {
    const bytes = await opened.read(start, start + size);
    const reader = { view: viewOf(bytes), offset: 0 };
    try {
      const header = parquetHeader(reader);
      if (reader.offset < size && header.compressed_page_size >= 0) return { header, body: start + reader.offset };
    } catch {
      // A header that has statistics may be of any length.
    }
    if (bytes.length < size || size >= 2 ** 28) throw damaged();
  }
}

/** A page whose rows are being read. */
interface Page {
  rows: number;
  done: number;
  /** For each row, 1 unless it is null. None if no row is. */
  present: Int32Array | undefined;
  next: NextValues;
}

function countPresent(present: Int32Array): number {
  let count = 0;
  for (let row = 0; row < present.length; row++) count += present[row];
  return count;
}

function nextRows(page: Page, count: number): Column {
  const present = page.present?.subarray(page.done, page.done + count);
  page.done += count;
  if (!present) return page.next(count);
  const places = new Int32Array(count);
  let values = 0;
  for (let row = 0; row < count; row++) places[row] = present[row] === 1 ? values++ : -1;
  return page.next(values).take(places);
}

/** Reads the values of one plain column in one row group, holding a page at a time. */
export class ChunkReader {
  readonly #opened: OpenFile;
  readonly #chunk: ColumnMetaData;
  readonly #element: Element;
  readonly #meaning: Meaning;
  #at: number;
  #dictionary: Column | undefined;
  #page: Page | undefined;

  constructor(opened: OpenFile, chunk: ColumnMetaData, element: Element) {
    this.#opened = opened;
    this.#chunk = chunk;
    this.#element = element;
    this.#meaning = meaningOf(element)!;
    this.#at = startOfChunk(chunk);
  }

  /** How many rows can be read before another page is needed. There must be a row. */
  async rowsInPage(): Promise<number> {
    while (!this.#page || this.#page.done === this.#page.rows) await this.#turnPage(0);
    return this.#page.rows - this.#page.done;
  }

  async read(count: number): Promise<Column> {
    const parts: Column[] = [];
    while (count > 0) {
      const rows = Math.min(count, await this.rowsInPage());
      parts.push(nextRows(this.#page!, rows));
      count -= rows;
    }
    return parts.length === 1 ? parts[0] : joinColumns(parts);
  }

  async skip(count: number): Promise<void> {
    while (count > 0) {
      const page = this.#page;
      if (!page || page.done === page.rows) count -= await this.#turnPage(count);
      else count -= nextRows(page, Math.min(count, page.rows - page.done, SKIPPED_AT_ONCE)).length;
    }
  }

  /** Goes to the next page. One of no more than `unwanted` rows is not read, and the result is its number of rows. */
  async #turnPage(unwanted: number): Promise<number> {
    const chunkEnd = startOfChunk(this.#chunk) + Number(this.#chunk.total_compressed_size);
    if (this.#at >= chunkEnd)
      throw new Error(`the column ${this.#chunk.path_in_schema[0]} has fewer values than the file has rows`);
    const { header, body } = await readHeader(this.#opened, this.#at);
    this.#at = body + header.compressed_page_size;
    this.#page = undefined;
    const { dictionary_page_header: dictionary } = header;
    const rows = (header.data_page_header ?? header.data_page_header_v2)?.num_values ?? 0;
    if (!(rows >= 0 && rows <= this.#chunk.num_values)) throw damaged();
    if (!dictionary && rows <= unwanted) return rows;
    const stored = await this.#opened.read(body, this.#at);
    if (!dictionary) this.#page = await this.#dataPage(header, stored, rows);
    else {
      const bytes = await this.#decompress(stored, header.uncompressed_page_size);
      if (!(dictionary.num_values >= 0 && dictionary.num_values <= bytes.length * 8)) throw damaged();
      this.#dictionary = plainValues(bytes, this.#element, this.#meaning)(dictionary.num_values);
    }
    return 0;
  }

  async #decompress(stored: Buffer, size: number, codec = this.#chunk.codec as CodecName): Promise<Buffer> {
    const bytes = stored.length === 0 ? stored : (await loadCodec(codec)).decompress(stored, size);
    if (bytes.length !== size) throw damaged();
    return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  }

  /** The bytes that tell which rows are null, and those of the values. */
  async #partsOf(header: PageHeader, stored: Buffer): Promise<{ levels: Buffer; values: Buffer }> {
    const { data_page_header_v2: second, uncompressed_page_size: size } = header;
    if (second) {
      const start = second.repetition_levels_byte_length;
      const end = start + second.definition_levels_byte_length;
      const codec = second.is_compressed ? undefined : "UNCOMPRESSED";
      return {
        levels: stored.subarray(start, end),
        values: await this.#decompress(stored.subarray(end), size - end, codec),
      };
    }
    const bytes = await this.#decompress(stored, size);
    if (this.#element.repetition_type === "REQUIRED") return { levels: bytes.subarray(0, 0), values: bytes };
    const encoding = header.data_page_header!.definition_level_encoding;
    if (encoding !== "RLE") throw new Error(`its nulls are in the encoding ${encoding}, which is not supported`);
    const end = 4 + bytes.readUInt32LE();
    return { levels: bytes.subarray(4, end), values: bytes.subarray(end) };
  }

  async #dataPage(header: PageHeader, stored: Buffer, rows: number): Promise<Page> {
    const { levels, values } = await this.#partsOf(header, stored);
    const present = this.#element.repetition_type === "REQUIRED" ? undefined : readRuns(levels, 1, rows);
    if (present?.includes(0) === false)
      return { rows, done: 0, present: undefined, next: this.#valuesOf(header, values, rows) };
    return { rows, done: 0, present, next: this.#valuesOf(header, values, present ? countPresent(present) : rows) };
  }

  #valuesOf(header: PageHeader, bytes: Buffer, count: number): NextValues {
    const { encoding } = (header.data_page_header ?? header.data_page_header_v2)!;
    if (encoding === "PLAIN" || count === 0) return plainValues(bytes, this.#element, this.#meaning);
    if (encoding === "RLE" && this.#meaning.type === "boolean")
      return booleanValues(readRuns(bytes.subarray(4), 1, count));
    if (encoding?.endsWith("DICTIONARY") && this.#dictionary) return dictionaryValues(bytes, this.#dictionary, count);
    throw damaged();
  }
}
