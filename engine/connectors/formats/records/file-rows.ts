import { suitsPieces, withLocalCopies } from "../../files/local-copies.ts";
import type { Field } from "../../../../shared/fields.ts";
import type { Failure } from "../../../../shared/run.ts";
import { messageOf } from "../../../base/errors.ts";
import { breather } from "../../../base/in-turn.ts";
import { Batch } from "../../../data/batch.ts";
import type { Column } from "../../../data/column.ts";
import { asText, constantColumn } from "../../../data/column.ts";
import { NumberColumn } from "../../../data/number-column.ts";
import type { Reject } from "../../../data/value.ts";
import type { Pieces, PlanContext, Runner, StepRun } from "../../../sdk/step.ts";
import { filesToRead } from "../../files/detected-files.ts";
import type { RowPlace } from "../../files/file-facts.ts";
import { factColumns, factFields } from "../../files/file-facts.ts";
import type { ListedFile } from "../../files/list-files.ts";
import { describeFile } from "../../files/list-files.ts";
import { partOfTable, roomFor, TableBuilder } from "./raw-table.ts";
import type { FilePieces, FileReader, Part, RawRows, TypedRows } from "./reader.ts";
import type { SourceSettings, ValueSettings } from "./settings.ts";
import type { RecordConverter } from "./typed-records.ts";
import { recordConverter, typedAsText } from "./typed-records.ts";
import { stampOf } from "../../../sdk/environment/read-files.ts";
import type { Marker } from "../../../sdk/markers.ts";
import { SmallBatches } from "./small-batches.ts";
import { FileMarkers } from "./file-markers.ts";

type Settings = SourceSettings & ValueSettings;

/** The fields that say where a row was read. They come last, and keep their types in a rejected row. */
export function placeFields({
  sheetField,
  rowField,
  fileFields,
}: Pick<SourceSettings, "sheetField" | "rowField" | "fileFields">): Field[] {
  return [
    ...(sheetField ? [{ name: sheetField, type: "text" as const }] : []),
    ...(rowField ? [{ name: rowField, type: "integer" as const }] : []),
    ...factFields(fileFields),
  ];
}

/**
 * A reader gives what each chunk of bytes held, which makes batches too small. Records go into a table as they come, which
 * spares the garbage collector. A file's tables start small, as it may have only one row.
 */
export async function* gathered(
  parts: ReturnType<FileReader["read"]>,
  rows: number,
  width: number,
): AsyncGenerator<RawRows | TypedRows> {
  let builder: TableBuilder | undefined;
  let last: Part | undefined;
  let seen = 0;
  function whole(): RawRows {
    const { label, unit, sheet, about, progress } = last!;
    const table = builder!.finish();
    builder = undefined;
    return { label, unit, sheet, about, progress, table };
  }
  for await (const part of parts) {
    if (builder && last?.label !== part.label) yield whole();
    last = part;
    if (!("records" in part)) {
      yield part;
      continue;
    }
    seen += part.records.length;
    for (const record of part.records) {
      builder ??= new TableBuilder(Buffer.alloc(0), width, roomFor(width, Math.min(rows, 2 * seen)));
      builder.addRecord(record);
      if (builder.isFull) yield whole();
    }
  }
  if (builder) yield whole();
}

/** A loop of its own, as one inside a large function has all of that function compiled again and again. */
function originsOf(numbers: Float64Array, base: number): Float64Array {
  const origins = new Float64Array(numbers.length);
  for (let row = 0; row < numbers.length; row++) origins[row] = base + numbers[row];
  return origins;
}

const numbersOf = (part: RawRows | TypedRows) => ("batch" in part ? part.batch.origins : part.table.numbers);

/** Turns files into batches, for one run of a step on one thread. */
export class FileRows {
  readonly #settings: Settings;
  readonly #reader: FileReader;
  readonly #context: PlanContext;
  readonly #run: StepRun;
  /** The positions of the incoming fields that go before each row. */
  readonly #kept: number[];
  readonly #placeFields: Field[];
  readonly #convert: RecordConverter;
  readonly #limit: number;
  #rowsBefore = 0;
  #keptRows = 0;
  #markers: FileMarkers | undefined;
  #rejecter: StepRun["rejecter"];

  constructor(settings: Settings, reader: FileReader, kept: number[], context: PlanContext, run: StepRun) {
    this.#settings = settings;
    this.#reader = reader;
    this.#context = context;
    this.#run = run;
    this.#rejecter = (batch) => run.rejecter(batch);
    this.#kept = kept;
    this.#placeFields = placeFields(settings);
    this.#convert = recordConverter(settings, context.conventions, reader.allText);
    this.#limit = settings.limit || Infinity;
  }

  /** Reads the files that the settings list. */
  async ofListedFiles(): Promise<Runner> {
    const { pieces } = this.#reader;
    const retry = (batch: Batch, reject: Reject) => this.retry(batch, reject);
    if (this.#context.onlyRetries) return { retry };
    const { files, inPieces, start } = await this.#run.agree(async () => {
      const listed = await filesToRead(this.#settings, this.#context);
      const dependsOnEarlierRows =
        this.#limit < Infinity || this.#settings.numberKeptRows || this.#settings.fields.some(({ repeat }) => repeat);
      const mayCut = !dependsOnEarlierRows && (await suitsPieces(listed, this.#context.preview));
      if (!mayCut || !(await pieces?.suit(listed))) return { files: listed, inPieces: false, start: this.#run.start };
      return { files: await withLocalCopies(listed, this.#run), inPieces: true, start: this.#run.start };
    });
    this.#markers = start && new FileMarkers(start, files);
    if (files.length === 0) this.#run.log.warn("There is no file to read");
    if (inPieces) return { retry, ...this.#inPieces(files, await pieces!.open(files, this.#run)) };
    return { retry, read: () => (files.length > 1 ? this.#joined(this.#readAll(files)) : this.#readAll(files)) };
  }

  async *#joined(emitted: AsyncIterable<Batch | Marker>): AsyncGenerator<Batch | Marker> {
    const small = new SmallBatches(this.#run, this.#context.batchRows);
    this.#rejecter = (batch) => small.rejecter(batch);
    yield* small.joined(emitted);
  }

  /** Reads the file that each incoming row names in the field at `position`. */
  ofNamedFiles(position: number): Runner {
    const { fileField: field, fields } = this.#settings;
    return {
      process: (batch) => this.#joined(this.#readNamed(batch, position)),
      retry: (batch, reject) => {
        const reason = "stands for a file that was not read. Run the whole flow to read it";
        for (let row = 0; row < batch.length; row++) {
          if (fields.every((_, index) => batch.column(this.#kept.length + index).isNull(row)))
            reject(row, { field, code: "BAD_FILE_NAME", reason });
        }
        return this.retry(batch, reject);
      },
    };
  }

  /** Puts the step's own columns between those that are kept and those about the place. */
  #withOwn(batch: Batch, columns: readonly (Column | (() => Column))[]): Batch {
    const all = [...Array(batch.width).keys()];
    return batch.with([
      ...all.slice(0, this.#kept.length),
      ...columns,
      ...all.slice(batch.width - this.#placeFields.length),
    ]);
  }

  /** Converts rejected rows again. */
  retry(batch: Batch, reject: Reject, convert = this.#convert): Batch {
    const written = batch.with(this.#settings.fields.map((_, index) => this.#kept.length + index));
    return this.#withOwn(batch, convert.retry(written, reject));
  }

  #typed(frame: Batch, { batch, failures: all = [] }: TypedRows, first: number, end: number): Batch {
    const rows = batch.slice(first, end);
    const failures = all.flatMap(([row, failure]): [number, Failure][] =>
      row >= first && row < end ? [[row - first, failure]] : [],
    );
    const later = Array.from({ length: rows.width }, (_, index) => () => rows.column(index));
    if (failures.length === 0) return this.#withOwn(frame, later);
    const { columns } = rows;
    const written = this.#withOwn(frame, typedAsText(columns, this.#settings.fields, failures));
    const reject = this.#rejecter(written);
    for (const [row, failure] of failures) reject(row, failure);
    return this.#withOwn(written, columns);
  }

  /** `leading` is the one row that goes before each of the part's. */
  *#batches(part: RawRows | TypedRows, place: RowPlace, batchRows: number, leading?: Batch): Generator<Batch | Marker> {
    const { sheetField, rowField, fileFields } = this.#settings;
    const { file, rowsBefore, rowsBeforeInFile } = place;
    const { label, unit, about } = part;
    const base = this.#run.source({ label, unit, file: file.path, stamp: stampOf(file), ...about });
    const wanted = Math.min(numbersOf(part).length, this.#limit - rowsBefore);
    const step = wanted < 2 * batchRows ? wanted : batchRows;
    const markers = this.#markers;
    for (let first = markers?.toSkip(rowsBefore) ?? 0, end; first < wanted; first = end) {
      const markerAt = first + (markers?.rowsToMarker(rowsBefore + first) ?? Infinity);
      end = Math.min(wanted, first + step, markerAt);
      const numbers = numbersOf(part).subarray(first, end);
      const here = { file, rowsBefore: rowsBefore + first, rowsBeforeInFile: rowsBeforeInFile + first };
      const around = [
        ...(leading?.select(new Int32Array(numbers.length)).columns ?? []),
        ...(sheetField ? [constantColumn("text", part.sheet ?? null, numbers.length)] : []),
        ...(rowField ? [new NumberColumn("integer", numbers)] : []),
        ...factColumns(fileFields, here, numbers.length),
      ];
      const frame = Batch.of(around, originsOf(numbers, base));
      yield "batch" in part ? this.#typed(frame, part, first, end) : this.#converted(frame, part, first, end);
      if (end === markerAt) yield markers!.after(rowsBefore + end);
    }
  }

  #converted(frame: Batch, { table, convert = this.#convert }: RawRows, first: number, end: number): Batch {
    const cells = convert.read(partOfTable(table, first, end));
    const written = this.#withOwn(frame, cells.written);
    const reject = this.#rejecter(written);
    return this.#settings.numberKeptRows
      ? this.#numberedIfKept((noting) => this.#withOwn(written, cells.typed(noting)), reject)
      : this.#withOwn(written, cells.typed(reject));
  }

  /** The batch that `make` gives, with row numbers that leave no gap for the rows that it rejects. */
  #numberedIfKept(make: (reject: Reject) => Batch, reject: Reject): Batch {
    const failed = new Set<number>();
    const batch = make((row, failure) => {
      failed.add(row);
      reject(row, failure);
    });
    const numbers = batch.origins.map((_, row) => (failed.has(row) ? NaN : ++this.#keptRows));
    const { fileFields } = this.#settings;
    const isRowNumber = (index: number) => fileFields[index - (batch.width - fileFields.length)]?.value === "row";
    return batch.with(
      Array.from({ length: batch.width }, (_, index) =>
        isRowNumber(index) ? new NumberColumn("integer", numbers) : index,
      ),
    );
  }

  /** The rows of one file. */
  async *read(
    file: ListedFile,
    leading?: Batch,
    progress?: (fraction: number) => void,
  ): AsyncGenerator<Batch | Marker> {
    const { skipEmptyFiles, resultFiles, fields } = this.#settings;
    if (this.#rowsBefore >= this.#limit || (skipEmptyFiles && file.regular && file.size === 0)) return;
    if (resultFiles) this.#run.resultFile(file.path);
    const firstRow = this.#rowsBefore;
    const parts = this.#reader.read(file, this.#run);
    for await (const part of gathered(parts, Math.min(this.#context.batchRows, this.#limit), fields.length)) {
      this.#run.signal.throwIfAborted();
      const rowsBefore = this.#rowsBefore;
      yield* this.#batches(
        part,
        { file, rowsBefore, rowsBeforeInFile: rowsBefore - firstRow },
        this.#context.batchRows,
        leading,
      );
      this.#rowsBefore += numbersOf(part).length;
      if (this.#rowsBefore >= this.#limit) return;
      progress?.(part.progress);
    }
  }

  async *#readAll(files: ListedFile[]): AsyncGenerator<Batch | Marker> {
    const total = files.reduce((bytes, { size }) => bytes + size, 0) || 1;
    const markers = this.#markers;
    const from = markers?.from && "file" in markers.from ? markers.from : { file: 0, rowsBefore: 0 };
    this.#rowsBefore = from.rowsBefore;
    let done = 0;
    const breathe = breather(this.#run.signal);
    for (const [index, file] of files.entries()) {
      await breathe();
      if (markers) markers.place = { file: index, rowsBefore: this.#rowsBefore };
      if (index < from.file) this.#register(file, "row");
      else yield* this.read(file, undefined, (part) => this.#run.progress((done + part * file.size) / total));
      done += file.size;
    }
    if (markers) yield markers.after(Math.min(this.#rowsBefore, this.#limit), true);
  }

  async #fileNamed(name: string | null): Promise<ListedFile> {
    const { environment } = this.#context;
    if (!name) throw new Error("it is empty");
    return describeFile(environment.path(this.#settings.expandNames ? environment.expand(name) : name));
  }

  async *#readNamed(batch: Batch, position: number): AsyncGenerator<Batch | Marker> {
    const { fileField: field, fields } = this.#settings;
    for (const [row, name] of asText(batch.column(position)).strings.entries()) {
      if (this.#rowsBefore >= this.#limit) return;
      const leading = batch.slice(row, row + 1).with(this.#kept);
      const file = await this.#fileNamed(name).catch((error: unknown) => {
        const types = [...fields.map(() => "text" as const), ...this.#placeFields.map(({ type }) => type)];
        const rejected = leading.append(types.map((type) => constantColumn(type, null, 1))).detached();
        const failure = { field, value: name ?? undefined, code: "BAD_FILE_NAME", reason: "names no file to read" };
        this.#rejecter(rejected)(0, { ...failure, detail: messageOf(error) });
      });
      if (file) yield* this.read(file, leading);
    }
  }

  #register(file: ListedFile, unit: Part["unit"]): void {
    this.#run.source({ label: file.label, unit, file: file.path, stamp: stampOf(file) });
    if (this.#settings.resultFiles) this.#run.resultFile(file.path);
  }

  #inPieces(files: ListedFile[], all: FilePieces): Pick<Runner, "pieces" | "close"> {
    // Threads must find these registered, in the same order.
    for (const file of files) this.#register(file, all.unit);
    const { batchRows = this.#context.batchRows } = all;
    const batchesOf = (part: (RawRows | TypedRows) & RowPlace) => this.#batches(part, part, batchRows);
    const pieces: Pieces = {
      count: all.count,
      batches: all.batches,
      async *read(index, handoff) {
        for await (const part of all.read(index, handoff)) yield* batchesOf(part);
      },
    };
    return {
      pieces: this.#markers?.marking(pieces, batchRows, all.cut) ?? pieces,
      close: () => all.close(),
    };
  }
}
