import { basename } from "node:path";
import type { Field } from "../../../../shared/fields.ts";
import { MAIN } from "../../../../shared/flow.ts";
import { Batch } from "../../../data/batch.ts";
import type { Column } from "../../../data/column.ts";
import { asText } from "../../../data/column.ts";
import { converter } from "../../../data/convert.ts";
import { spellingOf } from "../../../data/spelling.ts";
import type { Reject } from "../../../data/value.ts";
import { messageOf, SettingError } from "../../../base/errors.ts";
import type { PlanContext, Runner, StepPlan, StepRun } from "../../../sdk/step.ts";
import { filesToRead } from "../../files/detected-files.ts";
import { withoutSpelling } from "../detection/detect-type.ts";
import { factColumns, factFields } from "../../files/file-facts.ts";
import type { ListedFile } from "../../files/list-files.ts";
import { checkFileList, describeFile, listFiles } from "../../files/list-files.ts";
import type { DocumentFormat } from "./documents.ts";
import type { RawTable } from "./raw-table.ts";
import { partOfTable, roomFor, TableBuilder, tableOf } from "./raw-table.ts";
import type { RawRecord } from "./record.ts";
import { Malformed } from "./record.ts";
import type { SourceSettings, ValueSettings } from "./settings.ts";
import { recordConverter } from "./typed-records.ts";

interface Piece {
  /** The file, or the sheet or zip entry of it, as messages name it. */
  label: string;
  unit: "line" | "row";
  /** How much of the file lies behind, from 0 to 1. */
  progress: number;
}

export interface Records extends Piece {
  records: RawRecord[];
}

export interface RawRows extends Piece {
  table: RawTable;
}

/** Rows that need no converting. Their origins are their numbers in the file. */
export interface TypedRows extends Piece {
  batch: Batch;
}

type Found = Records | RawRows | TypedRows;

export interface Reader {
  /** The fields were detected, so their spelling is not passed on. */
  detected?: boolean;
  read(file: ListedFile, run: StepRun): AsyncIterable<Found> | Iterable<Found>;
  /** Reads the documents of `textField`. */
  format?: DocumentFormat;
}

export const sourceInputs = ({ fileField, textField }: SourceSettings) =>
  fileField || textField ? [{ name: MAIN }] : [];

export function sourceCaption({ file, files, fileField, textField }: SourceSettings): string {
  if (textField || fileField) return textField ?? `files in ${fileField}`;
  return basename(file ?? files[0]?.path ?? "") + (files.length > Number(!file) ? ", …" : "");
}

/** The files to detect fields in. */
export async function filesToDetect(settings: SourceSettings, { environment }: PlanContext): Promise<ListedFile[]> {
  const { exampleFile, fileField, textField } = settings;
  if (exampleFile && (fileField || textField)) {
    try {
      return [await describeFile(environment.path(exampleFile))];
    } catch (error) {
      throw new SettingError("exampleFile", messageOf(error));
    }
  }
  if (fileField || textField) throw new SettingError("exampleFile", "Choose an example file to detect the fields in");
  checkFileList(settings);
  const files = await listFiles(settings, environment);
  const once = files.find(({ regular }) => !regular);
  if (once) throw new SettingError("fields", `${once.label} can be read only once, so its fields must be set`);
  return files.filter(({ size }) => size > 0 || !settings.skipEmptyFiles);
}

/** The position of the field that holds documents or file names, or -1. */
function sourcePosition(settings: SourceSettings, context: PlanContext): number {
  const { file, files, fileField, textField, fileFields } = settings;
  if (!textField) checkFileList(settings);
  else if (file || files.length > 0 || fileField)
    throw new SettingError("textField", "Choose files or a field that holds the documents, not both");
  else if (fileFields.some(({ value }) => !value.startsWith("row")))
    throw new SettingError("fileFields", "A document from a field has no file to tell about");
  const [name, key] = textField ? [textField, "textField"] : [fileField, "fileField"];
  const position = name ? context.field(name, key) : -1;
  const type = context.input[position]?.type ?? "text";
  if (type !== "text" && !(textField && type === "binary")) throw new SettingError(key, `${name} must be text`);
  return position;
}

/**
 * A reader gives what each chunk of bytes held, which makes batches too small. Records go into a table as they come, which
 * spares the garbage collector. A file's tables start small, as it may have only one row.
 */
async function* gathered(
  pieces: ReturnType<Reader["read"]>,
  rows: number,
  width: number,
): AsyncGenerator<RawRows | TypedRows> {
  let builder: TableBuilder | undefined;
  let last: Piece | undefined;
  let seen = 0;
  function whole(): RawRows {
    const table = builder!.finish();
    builder = undefined;
    return { label: last!.label, unit: last!.unit, progress: last!.progress, table };
  }
  for await (const piece of pieces) {
    if (builder && last?.label !== piece.label) yield whole();
    last = piece;
    if (!("records" in piece)) yield piece;
    else {
      seen += piece.records.length;
      for (const record of piece.records) {
        (builder ??= new TableBuilder(Buffer.alloc(0), width, roomFor(width, Math.min(rows, 2 * seen)))).addRecord(
          record,
        );
        if (builder.isFull) yield whole();
      }
    }
  }
  if (builder) yield whole();
}

const NO_FILE = { path: "", label: "", size: 0, modified: 0, folder: false, regular: false, version: "" };

/** The plan of a step that makes rows of files, of the files that a field names, or of the documents that one holds. */
export function planSource(settings: SourceSettings & ValueSettings, reader: Reader, context: PlanContext): StepPlan {
  const { environment, conventions, batchRows, input } = context;
  const { textField, fileFields, fields } = settings;
  const limit = settings.limit || Infinity;
  const position = sourcePosition(settings, context);
  const keeps = textField !== undefined || (position >= 0 && settings.keepInput);
  const kept = [...input.keys()].filter((index) => keeps && !(settings.dropSource && index === position));
  recordConverter(settings, conventions);
  const own = fields.map((field): Field => {
    const { name, type, length, scale } = field;
    return reader.detected ? withoutSpelling(field) : { name, type, ...spellingOf(field), length, scale };
  });
  const around = (middle: Field[]) => [...kept.map((index) => input[index]), ...middle, ...factFields(fileFields)];

  function fromDocuments(): Runner {
    const convert = recordConverter(settings, conventions);
    const toText = converter(input[position], { name: textField!, type: "text" }, conventions);
    let rowsBefore = 0;
    async function parse(text: string, row: number, reject: Reject): Promise<RawRecord[]> {
      const parts: RawRecord[][] = [];
      try {
        for await (const records of reader.format!.read([text], textField!)) parts.push(records);
        return parts.flat();
      } catch (error) {
        if (!(error instanceof Malformed)) throw error;
        const reason = `cannot be read as ${error.format}`;
        reject(row, { field: textField, value: text, code: `BAD_${error.format}`, reason, detail: error.message });
        return [];
      }
    }
    return {
      async *process(batch, reject) {
        const [records, parents]: [RawRecord[], number[]] = [[], []];
        for (const [row, text] of asText(toText(batch.column(position), reject)).strings.entries()) {
          if (rowsBefore + records.length >= limit) break;
          const found = text?.trim() ? await parse(text, row, reject) : [{ number: 1, cells: [], kinds: [] }];
          for (const record of found.slice(0, limit - rowsBefore - records.length)) {
            records.push(record);
            parents.push(row);
          }
        }
        const typed = convert
          .read(tableOf(records, fields.length))
          .typed((row, failure) => reject(parents[row], failure));
        const facts = factColumns(
          fileFields,
          { file: NO_FILE, rowsBefore, rowsBeforeInFile: rowsBefore },
          records.length,
        );
        rowsBefore += records.length;
        const all = batch.select(Int32Array.from(parents)).with([...kept, ...typed, ...facts]);
        for (let first = 0; first < all.length; first += batchRows) yield all.slice(first, first + batchRows);
      },
    };
  }

  function fromFiles(run: StepRun): Runner {
    const convert = recordConverter(settings, conventions);
    const withOwn = (batch: Batch, columns: readonly (Column | (() => Column))[]) => {
      const all = [...Array(batch.width).keys()];
      return batch.with([...all.slice(0, kept.length), ...columns, ...all.slice(batch.width - fileFields.length)]);
    };
    let rowsBefore = 0;

    async function* read(file: ListedFile, leading?: Batch, progress?: (fraction: number) => void) {
      if (rowsBefore >= limit || (settings.skipEmptyFiles && file.regular && file.size === 0)) return;
      if (settings.resultFiles) run.resultFile(file.path);
      const firstRow = rowsBefore;
      for await (const piece of gathered(reader.read(file, run), Math.min(batchRows, limit), fields.length)) {
        run.signal.throwIfAborted();
        const base = run.source({ label: piece.label, unit: piece.unit, file: file.path });
        const numbers = "batch" in piece ? piece.batch.origins : piece.table.numbers;
        for (let first = 0; first < numbers.length; first += batchRows) {
          const count = Math.min(batchRows, numbers.length - first, limit - rowsBefore);
          const place = { file, rowsBefore, rowsBeforeInFile: rowsBefore - firstRow };
          const frame = Batch.of(
            [...(leading?.select(new Int32Array(count)).columns ?? []), ...factColumns(fileFields, place, count)],
            numbers.slice(first, first + count).map((number) => base + number),
          );
          if ("batch" in piece) yield withOwn(frame, piece.batch.slice(first, first + count).columns);
          else {
            const cells = convert.read(partOfTable(piece.table, first, first + count));
            const written = withOwn(frame, cells.written);
            yield withOwn(written, cells.typed(run.rejecter(written)));
          }
          if ((rowsBefore += count) >= limit) return;
        }
        progress?.(piece.progress);
      }
    }

    const retry: Runner["retry"] = (batch, reject) =>
      withOwn(batch, convert.retry(batch.with(fields.map((_, index) => kept.length + index)), reject));
    if (position >= 0) {
      return {
        retry,
        async *process(batch) {
          for (const [row, name] of asText(batch.column(position)).strings.entries()) {
            if (!name) throw new Error(`${settings.fileField} is empty, where it should name a file`);
            yield* read(
              await describeFile(environment.path(settings.expandNames ? environment.expand(name) : name)),
              batch.slice(row, row + 1).with(kept),
            );
          }
        },
      };
    }
    return {
      retry,
      async *read() {
        const files = await filesToRead(settings, context);
        if (files.length === 0) run.log.warn("There is no file to read");
        for (const [index, file] of files.entries())
          yield* read(file, undefined, (fraction) => run.progress((index + fraction) / files.length));
      },
    };
  }

  if (textField) {
    const remembers = limit < Infinity || fileFields.length > 0 || fields.some(({ repeat }) => repeat);
    return { kind: remembers ? "ordered" : "stateless", rows: "replaces", fields: around(own), open: fromDocuments };
  }
  return {
    kind: position < 0 ? "source" : "ordered",
    rows: "replaces",
    fields: around(own),
    rejectedFields: around(own.map(({ name }) => ({ name, type: "text" }))),
    open: fromFiles,
  };
}
