import { isDeepStrictEqual } from "node:util";
import type { ColumnMetaData, FileMetaData, RowGroup, SchemaElement } from "hyparquet";
import { ByteWriter } from "hyparquet-writer/src/bytewriter.js";
import { writeMetadata } from "hyparquet-writer/src/metadata.js";
import { Batch } from "../../../data/batch.ts";
import type { MemoryBudget } from "../../../data/memory.ts";
import { MEGABYTE } from "../../../data/memory.ts";
import { usedBytes } from "../../../data/slices.ts";
import { TextColumn } from "../../../data/text-column.ts";
import type { OpenFile } from "../../../sdk/file-system.ts";
import type { StepRun } from "../../../sdk/step.ts";
import { withOpenFile } from "../../file-systems/file-systems.ts";
import type { OutputFile } from "../../files/output-file.ts";
import type { Codec, CodecName } from "./codecs.ts";
import { loadCodec } from "./codecs.ts";
import { ChunkReader, startOfChunk } from "./read-chunk.ts";
import type { Chunk, Form } from "./write-chunk.ts";
import { ChunkWriter } from "./write-chunk.ts";

const MAGIC = Buffer.from("PAR1");
const GROUP = { rows: 120_000, bytes: 64 * MEGABYTE };
/** Fewer rows wait for more, unless they have so many bytes. More bytes are cut into several pages. */
const PAGE = { rows: 2048, bytes: 4 * MEGABYTE };
/** What the engine needs for a column of a batch, apart from its values. */
const COLUMN_BYTES = 512;

const bytesOf = ({ columns, length }: Batch) =>
  columns.reduce((sum, column) => sum + 8 * length + (column instanceof TextColumn ? usedBytes(column.slices) : 0), 0);

function schemaOf(name: string, { element, isList }: Form): SchemaElement[] {
  const own = { ...element, name, repetition_type: "OPTIONAL" as const };
  if (!isList) return [own];
  return [
    { name, repetition_type: "OPTIONAL", num_children: 1, converted_type: "LIST", logical_type: { type: "LIST" } },
    { name: "list", repetition_type: "REPEATED", num_children: 1 },
    { ...own, name: "element" },
  ];
}

/** Whether the bytes of one form are those of the other. JSON is stored as text is. */
const isStoredAlike = (one: Form, other: Form) =>
  !other.convert && one.element.type === other.element.type && one.element.scale === other.element.scale;

const movedBy = (stated: ColumnMetaData, bytes: number): ColumnMetaData => ({
  ...stated,
  data_page_offset: stated.data_page_offset + BigInt(bytes),
  dictionary_page_offset:
    stated.dictionary_page_offset === undefined ? undefined : stated.dictionary_page_offset + BigInt(bytes),
});

/** A row group that is in the draft. */
interface Written {
  group: RowGroup;
  forms: Form[];
  pageRows: number;
}

/** One file. Its row groups go to the draft as they fill, each in the forms that suit the values so far. */
export class ParquetFile {
  readonly #file: OutputFile;
  readonly #shared: ParquetWriter;
  #written: Written[] = [];
  #size = 0;
  #forms: Form[] = [];
  #waiting = { batches: [] as Batch[], rows: 0, bytes: 0, held: 0 };
  #group: { writers: ChunkWriter[]; rows: number; bytes: number } | undefined;

  constructor(file: OutputFile, shared: ParquetWriter) {
    this.#file = file;
    this.#shared = shared;
  }

  /** `forms` must suit these rows and all before them, and convert nothing. */
  async add(rows: Batch, forms: Form[]): Promise<void> {
    if (!isDeepStrictEqual(forms, this.#forms)) await this.endGroup();
    this.#forms = forms;
    const bytes = bytesOf(rows);
    const waiting = this.#waiting;
    waiting.rows += rows.length;
    waiting.bytes += bytes;
    waiting.held += bytes + rows.width * COLUMN_BYTES;
    const isEnough = waiting.rows >= PAGE.rows || waiting.bytes >= PAGE.bytes;
    // A copy lets go of the buffers that the rows were cut from.
    waiting.batches.push(isEnough ? rows : Batch.join([rows]));
    if (isEnough) await this.#writePages();
    const held = this.#group?.writers.reduce((sum, writer) => sum + writer.heldBytes, 0) ?? 0;
    await this.#shared.hold(this, held + this.#waiting.held);
  }

  async #writePages(): Promise<void> {
    const { batches, rows, bytes } = this.#waiting;
    if (rows === 0) return;
    this.#waiting = { batches: [], rows: 0, bytes: 0, held: 0 };
    const all = batches.length === 1 ? batches[0] : Batch.join(batches);
    const step = Math.ceil(rows / Math.ceil(bytes / PAGE.bytes));
    for (let first = 0; first < rows; first += step) {
      const page = all.slice(first, first + step);
      const group = (this.#group ??= {
        writers: this.#forms.map((form) => new ChunkWriter(form, this.#shared.codec)),
        rows: 0,
        bytes: 0,
      });
      group.writers.forEach((writer, at) => writer.add(page.column(at)));
      group.rows += page.length;
      group.bytes += (bytes * page.length) / rows;
      if (group.rows >= GROUP.rows || group.bytes >= Math.min(GROUP.bytes, this.#shared.limit)) await this.endGroup();
    }
  }

  async endGroup(): Promise<void> {
    await this.#writePages();
    const group = this.#group;
    if (!group) return;
    this.#group = undefined;
    const { names, compression } = this.#shared;
    const chunks = group.writers.map((writer, at) => writer.end(names[at], compression));
    const pageRows = Math.min(8 * PAGE.rows, Math.ceil((group.rows * PAGE.bytes) / group.bytes));
    this.#written.push({ group: await this.#writeGroup(chunks, group.rows), forms: this.#forms, pageRows });
  }

  async #write(parts: Uint8Array[]): Promise<void> {
    const bytes = Buffer.concat(this.#size === 0 ? [MAGIC, ...parts] : parts);
    this.#size += bytes.length;
    await this.#file.write(bytes);
  }

  async #writeGroup(chunks: Chunk[], rows: number): Promise<RowGroup> {
    const start = this.#size || MAGIC.length;
    let end = start;
    const columns = chunks.map(({ stated }) => {
      const placed = movedBy(stated, end);
      end += Number(stated.total_compressed_size);
      return { file_offset: 0n, meta_data: placed };
    });
    await this.#write(chunks.flatMap(({ bytes }) => bytes));
    return {
      columns,
      num_rows: BigInt(rows),
      file_offset: BigInt(start),
      total_compressed_size: BigInt(end - start),
      total_byte_size: chunks.reduce((sum, { stated }) => sum + stated.total_uncompressed_size, 0n),
    };
  }

  /** A chunk of the draft in another form, which may be stored as it is. */
  async #reformed(draft: OpenFile, { group, forms, pageRows }: Written, at: number, form: Form): Promise<Chunk> {
    const stated = group.columns[at].meta_data!;
    if (isStoredAlike(forms[at], form)) {
      const start = startOfChunk(stated);
      return {
        bytes: [await draft.read(start, start + Number(stated.total_compressed_size))],
        stated: movedBy(stated, -start),
      };
    }
    const { names, codec, compression } = this.#shared;
    const reader = new ChunkReader(draft, stated, forms[at].element);
    const writer = new ChunkWriter(form, codec);
    for (let left = Number(group.num_rows); left > 0; left -= pageRows)
      writer.add((await reader.read(Math.min(left, pageRows)))());
    return writer.end(names[at], compression);
  }

  async #rewrite(draft: OpenFile, forms: Form[]): Promise<void> {
    this.#size = 0;
    for (const written of this.#written) {
      this.#shared.signal.throwIfAborted();
      const chunks: Chunk[] = [];
      for (const [at, form] of forms.entries()) chunks.push(await this.#reformed(draft, written, at, form));
      written.group = await this.#writeGroup(chunks, Number(written.group.num_rows));
    }
  }

  /** Ends the file with each column in the form that suits all its values. Row groups in other forms are written again. */
  async end(forms: Form[]): Promise<void> {
    await this.endGroup();
    await this.#shared.hold(this, 0);
    if (!this.#written.every((written) => forms.every((form, at) => isStoredAlike(written.forms[at], form))))
      await this.#file.rewrite((old) => withOpenFile(old, (draft) => this.#rewrite(draft, forms)));
    const groups = this.#written.splice(0).map(({ group }) => group);
    const { names } = this.#shared;
    const footer = new ByteWriter();
    const metadata: FileMetaData = {
      version: 1,
      created_by: "Samovar version 1",
      schema: [
        { name: "schema", num_children: names.length },
        ...forms.flatMap((form, at) => schemaOf(names[at], form)),
      ],
      num_rows: groups.reduce((sum, group) => sum + group.num_rows, 0n),
      row_groups: groups,
      metadata_length: 0,
    };
    // The writer has the types of an older hyparquet.
    writeMetadata(footer, metadata as Parameters<typeof writeMetadata>[1]);
    await this.#write([footer.getBytes(), MAGIC]);
  }
}

/** What the files of one step share. Together they hold a quarter of the run's memory budget at most. */
export class ParquetWriter {
  readonly names: string[];
  readonly compression: CodecName;
  readonly codec: Codec;
  readonly signal: AbortSignal;
  readonly limit: number;
  readonly #memory: MemoryBudget;
  readonly #held = new Map<ParquetFile, number>();
  #total = 0;

  private constructor(names: string[], compression: CodecName, codec: Codec, { memory, signal }: StepRun) {
    this.names = names;
    this.compression = compression;
    this.codec = codec;
    this.signal = signal;
    this.limit = Math.max(memory.limit / 4, 4 * MEGABYTE);
    this.#memory = memory.account();
  }

  static async open(names: string[], compression: CodecName, run: StepRun): Promise<ParquetWriter> {
    return new ParquetWriter(names, compression, await loadCodec(compression), run);
  }

  begin(file: OutputFile): ParquetFile {
    return new ParquetFile(file, this);
  }

  /** Notes what a file now holds. Beyond the limit, the files that hold the most end their row groups. */
  async hold(file: ParquetFile, bytes: number): Promise<void> {
    this.#note(file, bytes);
    const fullest = this.#total > this.limit ? [...this.#held].sort(([, one], [, other]) => other - one) : [];
    for (const [each] of fullest) {
      await each.endGroup();
      this.#note(each, 0);
      if (this.#total <= this.limit / 2) break;
    }
    this.#memory.release();
    this.#memory.reserve(this.#total);
  }

  #note(file: ParquetFile, bytes: number): void {
    this.#total += bytes - (this.#held.get(file) ?? 0);
    if (bytes > 0) this.#held.set(file, bytes);
    else this.#held.delete(file);
  }
}
