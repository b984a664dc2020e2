import type { ColumnMetaData, Encoding } from "hyparquet";
import { Encodings, PageTypes } from "hyparquet/src/constants.js";
import { ByteWriter } from "hyparquet-writer/src/bytewriter.js";
import { serializeTCompactProtocol } from "hyparquet-writer/src/thrift.js";
import type { Column } from "../../../data/column.ts";
import { TextColumn } from "../../../data/text-column.ts";
import type { Codec, CodecName } from "./codecs.ts";
import { Dictionary } from "./dictionary.ts";
import type { Element } from "./elements.ts";
import { appendRuns } from "./write-runs.ts";
import type { Bounds } from "./write-values.ts";
import { plainBytes, statedBound, storedValues, textBounds, widerBounds, withoutNulls } from "./write-values.ts";

/** How a column is written. */
export interface Form {
  element: Element;
  /** Each row is a list of such elements. */
  isList?: boolean;
  /** For values that are not yet of the element's type. A list's items come with Parquet's levels. */
  convert?(column: Column): { values: Column; levels?: { repetition: Int32Array; definition: Int32Array } };
}

/** The bytes of a column in a row group, and what the file's metadata says of them. Places count from their start. */
export interface Chunk {
  bytes: Uint8Array[];
  stated: ColumnMetaData;
}

/** A number stands for so many rows, of which none is null. */
function appendLevels(writer: ByteWriter, levels: Int32Array | number, width: number): void {
  const start = writer.index;
  writer.appendUint32(0);
  if (typeof levels === "number") {
    writer.appendVarInt(levels << 1);
    writer.appendUint8(1);
  } else appendRuns(writer, levels, width);
  writer.view.setUint32(start, writer.index - start - 4, true);
}

/** Writes one column of one row group, a page for each `add`. */
export class ChunkWriter {
  readonly #form: Form;
  readonly #codec: Codec;
  readonly #dictionary = new Dictionary();
  readonly #pages: Uint8Array[] = [];
  #values = 0;
  #nulls = 0;
  #bounds: Bounds | undefined;
  #compressed = 0;
  #uncompressed = 0;

  constructor(form: Form, codec: Codec) {
    this.#form = form;
    this.#codec = codec;
  }

  get heldBytes(): number {
    return this.#compressed + this.#dictionary.heldBytes;
  }

  add(column: Column): void {
    const { element } = this.#form;
    const { values: all, levels } = this.#form.convert?.(column) ?? { values: column };
    const { present, values } = withoutNulls(all);
    const count = (levels?.definition ?? all).length;
    const writer = new ByteWriter();
    if (levels) appendLevels(writer, levels.repetition, 1);
    appendLevels(writer, levels?.definition ?? present ?? count, levels ? 2 : 1);
    const { slices, bounds } = storedValues(values, element);
    const dictionary = this.#dictionary;
    const known = dictionary.size;
    const numbers = element.type === "BOOLEAN" || values.length === 0 ? undefined : dictionary.add(slices);
    if (numbers) {
      const width = Math.max(1, 32 - Math.clz32(dictionary.size - 1));
      writer.appendUint8(width);
      appendRuns(writer, numbers, width);
    }
    if ((numbers ? dictionary.size > known : values.length > 0) && this.#bounds !== null)
      this.#bounds = widerBounds(
        this.#bounds,
        numbers && values instanceof TextColumn ? textBounds(dictionary.values(known)) : bounds(),
      );
    this.#values += count;
    this.#nulls += count - values.length;
    const runs = Encodings.indexOf("RLE");
    const header = {
      field_1: count,
      field_2: Encodings.indexOf(numbers ? "RLE_DICTIONARY" : "PLAIN"),
      field_3: runs,
      field_4: runs,
    };
    const body = numbers ? writer.getBytes() : plainBytes(slices, element, writer.getBytes());
    this.#pages.push(...this.#page(body, { field_1: PageTypes.indexOf("DATA_PAGE"), field_5: header }));
  }

  end(name: string, codec: CodecName): Chunk {
    const { element, isList } = this.#form;
    const { size } = this.#dictionary;
    const header = {
      field_1: PageTypes.indexOf("DICTIONARY_PAGE"),
      field_7: { field_1: size, field_2: Encodings.indexOf("PLAIN") },
    };
    const dictionary = size > 0 ? this.#page(plainBytes(this.#dictionary.values(), element), header) : undefined;
    const encodings: Encoding[] = dictionary ? ["PLAIN", "RLE", "RLE_DICTIONARY"] : ["PLAIN", "RLE"];
    const [least, most] = this.#bounds?.map((bound) => statedBound(bound, element)) ?? [];
    return {
      bytes: dictionary ? [...dictionary, ...this.#pages] : this.#pages,
      stated: {
        type: element.type!,
        encodings,
        path_in_schema: isList ? [name, "list", "element"] : [name],
        codec,
        num_values: BigInt(this.#values),
        total_uncompressed_size: BigInt(this.#uncompressed),
        total_compressed_size: BigInt(this.#compressed),
        data_page_offset: BigInt(dictionary ? dictionary[0].length + dictionary[1].length : 0),
        dictionary_page_offset: dictionary && 0n,
        statistics: { min_value: least, max_value: most, null_count: BigInt(this.#nulls) },
      },
    };
  }

  /** Thrift knows the members of a header only by their numbers. The second and third are its page's sizes. */
  #page(
    body: Uint8Array,
    { field_1, ...rest }: Parameters<typeof serializeTCompactProtocol>[1],
  ): [header: Uint8Array, body: Uint8Array] {
    const compressed = this.#codec.compress(body);
    const header = new ByteWriter(64);
    serializeTCompactProtocol(header, { field_1, field_2: body.length, field_3: compressed.length, ...rest });
    this.#uncompressed += header.index + body.length;
    this.#compressed += header.index + compressed.length;
    return [header.getBytes(), compressed];
  }
}
