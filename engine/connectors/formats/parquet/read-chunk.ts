import type { ColumnMetaData, PageHeader } from "hyparquet";
import { parquetHeader } from "hyparquet/src/column.js";
import { joinColumns } from "../../../data/column.ts";
import { viewOf } from "../../../data/slices.ts";
import type { OpenFile } from "../../../sdk/file-system.ts";
import type { CodecName } from "./codecs.ts";
import { loadCodec } from "./codecs.ts";
import type { Element } from "./elements.ts";
import { meaningOf } from "./elements.ts";
import type { LaterColumn, Page } from "./read-page.ts";
import { dataPage, dictionaryPage } from "./read-page.ts";
import { damaged } from "./read-values.ts";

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

/** Reads the values of one plain column in one row group, holding a page at a time. */
export class ChunkReader {
  readonly #opened: OpenFile;
  readonly #chunk: ColumnMetaData;
  readonly #element: Element;
  #at: number;
  #dictionary: LaterColumn | undefined;
  #page: Page | undefined;

  constructor(opened: OpenFile, chunk: ColumnMetaData, element: Element) {
    this.#opened = opened;
    this.#chunk = chunk;
    this.#element = element;
    this.#at = startOfChunk(chunk);
  }

  /** How many rows can be read before another page is needed. There must be a row. */
  async rowsInPage(): Promise<number> {
    while (!this.#page?.left) await this.#turnPage(0);
    return this.#page.left;
  }

  async read(count: number): Promise<LaterColumn> {
    const parts: LaterColumn[] = [];
    while (count > 0) {
      const rows = Math.min(count, await this.rowsInPage());
      parts.push(this.#page!.take(rows));
      count -= rows;
    }
    return parts.length === 1 ? parts[0] : () => joinColumns(parts.map((part) => part()));
  }

  async skip(count: number): Promise<void> {
    while (count > 0) {
      const rows = Math.min(count, this.#page?.left ?? 0, SKIPPED_AT_ONCE);
      if (rows > 0) this.#page!.take(rows);
      count -= rows || (await this.#turnPage(count));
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
    const element = this.#element;
    const codec = await loadCodec(this.#chunk.codec as CodecName);
    const source = { element, meaning: meaningOf(element)!, codec, dictionary: this.#dictionary };
    if (dictionary) this.#dictionary = dictionaryPage(header, stored, source);
    else this.#page = dataPage(header, stored, rows, source);
    return 0;
  }
}
