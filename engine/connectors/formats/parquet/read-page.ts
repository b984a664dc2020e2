import type { PageHeader } from "hyparquet";
import type { Column } from "../../../data/column.ts";
import type { Codec } from "./codecs.ts";
import type { Element, Meaning } from "./elements.ts";
import type { NextValues } from "./read-values.ts";
import { booleanValues, damaged, dictionaryValues, plainValues, readRuns } from "./read-values.ts";

/** Gives a column, which is decoded when it is first asked for. So a column that no step uses costs little. */
export type LaterColumn = () => Column;

/** What the pages of one column in one row group share. */
export interface PageSource {
  element: Element;
  meaning: Meaning;
  codec: Codec;
  dictionary: LaterColumn | undefined;
}

function decompress(stored: Buffer, size: number, codec: Codec | undefined): Buffer {
  const bytes = stored.length === 0 || !codec ? Buffer.from(stored) : codec.decompress(stored, size);
  if (bytes.length !== size) throw damaged();
  return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
}

export function dictionaryPage(
  header: PageHeader,
  stored: Buffer,
  { element, meaning, codec }: PageSource,
): LaterColumn {
  const count = header.dictionary_page_header!.num_values;
  if (!(count >= 0 && count <= header.uncompressed_page_size * 8)) throw damaged();
  const page = new Page(count, () =>
    plainValues(decompress(stored, header.uncompressed_page_size, codec), element, meaning),
  );
  return page.take(count);
}

/** The bytes that tell which rows are null, and those of the values. */
function partsOf(
  header: PageHeader,
  stored: Buffer,
  { element, codec }: PageSource,
): { levels: Buffer; values: Buffer } {
  const { data_page_header_v2: second, uncompressed_page_size: size } = header;
  if (second) {
    const start = second.repetition_levels_byte_length;
    const end = start + second.definition_levels_byte_length;
    const values = decompress(stored.subarray(end), size - end, second.is_compressed ? codec : undefined);
    return { levels: stored.subarray(start, end), values };
  }
  const bytes = decompress(stored, size, codec);
  if (element.repetition_type === "REQUIRED") return { levels: bytes.subarray(0, 0), values: bytes };
  const encoding = header.data_page_header!.definition_level_encoding;
  if (encoding !== "RLE") throw new Error(`its nulls are in the encoding ${encoding}, which is not supported`);
  const end = 4 + bytes.readUInt32LE();
  return { levels: bytes.subarray(4, end), values: bytes.subarray(end) };
}

function valuesOf(header: PageHeader, bytes: Buffer, count: number, source: PageSource): NextValues {
  const { encoding } = (header.data_page_header ?? header.data_page_header_v2)!;
  const { element, meaning, dictionary } = source;
  if (encoding === "PLAIN" || count === 0) return plainValues(bytes, element, meaning);
  if (encoding === "RLE" && meaning.type === "boolean") return booleanValues(readRuns(bytes.subarray(4), 1, count));
  if (encoding?.endsWith("DICTIONARY") && dictionary) return dictionaryValues(bytes, dictionary(), count);
  throw damaged();
}

function countPresent(present: Int32Array): number {
  let count = 0;
  for (let row = 0; row < present.length; row++) count += present[row];
  return count;
}

/** `present` has for each row 1 unless it is null. */
function withNulls(next: NextValues, present: Int32Array): NextValues {
  let done = 0;
  return (count) => {
    const places = new Int32Array(count);
    let values = 0;
    for (let row = 0; row < count; row++) places[row] = present[done + row] === 1 ? values++ : -1;
    done += count;
    return next(values).take(places);
  };
}

export const dataPage = (header: PageHeader, stored: Buffer, rows: number, source: PageSource) =>
  new Page(rows, () => {
    const { levels, values } = partsOf(header, stored, source);
    const present = source.element.repetition_type === "REQUIRED" ? undefined : readRuns(levels, 1, rows);
    if (!present?.includes(0)) return valuesOf(header, values, rows, source);
    return withNulls(valuesOf(header, values, countPresent(present), source), present);
  });

/** Hands out its rows in turn. They can only be decoded in that order, so asking for some decodes those before them. */
export class Page {
  left: number;
  readonly #open: () => NextValues;
  #next: NextValues | undefined;
  readonly #waiting: { count: number; column?: Column }[] = [];
  #fault: Error | undefined;

  constructor(rows: number, open: () => NextValues) {
    this.left = rows;
    this.#open = open;
  }

  take(count: number): LaterColumn {
    const wanted: { count: number; column?: Column } = { count };
    this.#waiting.push(wanted);
    this.left -= count;
    return () => {
      while (!wanted.column) this.#decodeFirst();
      return wanted.column;
    };
  }

  #decodeFirst(): void {
    if (this.#fault) throw this.#fault;
    try {
      const first = this.#waiting.shift()!;
      first.column = (this.#next ??= this.#open())(first.count);
    } catch (error) {
      throw (this.#fault = error as Error);
    }
  }
}
