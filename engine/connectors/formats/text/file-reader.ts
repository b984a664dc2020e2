import type { Field } from "../../../../shared/fields.ts";
import { Batch } from "../../../data/batch.ts";
import type { Column } from "../../../data/column.ts";
import { TextColumn } from "../../../data/text-column.ts";
import type { Pieces, PlanContext, Runner, StepRun } from "../../../sdk/step.ts";
import type { Encoding } from "../../files/encoding.ts";
import type { RowPlace } from "../../files/file-facts.ts";
import { factColumns } from "../../files/file-facts.ts";
import { openContents } from "../../files/input-file.ts";
import type { ListedFile } from "../../files/list-files.ts";
import type { InputSettings } from "./input-settings.ts";
import { textPieces } from "./read-pieces.ts";
import type { Cut, OpenText } from "./read-stream.ts";
import { openText, readCuts } from "./read-stream.ts";
import { faultFailure, rowConverter } from "./typed-rows.ts";

export interface Reading {
  settings: InputSettings;
  /** The fields were detected, so a column beyond them would be lost without anyone having chosen that. */
  detected: boolean;
  /** The incoming fields that go before each row. */
  kept: Field[];
  encoding: Encoding;
}

/** A loop of its own, as one inside a large function has all of that function compiled again and again. */
function originsOf(lines: Int32Array, base: number): Float64Array {
  const origins = new Float64Array(lines.length);
  for (let row = 0; row < lines.length; row++) origins[row] = base + lines[row];
  return origins;
}

/** Turns the files of one run of Text file input into batches. */
export function fileReader({ settings, detected, kept, encoding }: Reading, context: PlanContext, run: StepRun) {
  const { batchRows } = context;
  const convert = rowConverter(settings, kept.length, context.conventions);
  const sourceOf = (file: ListedFile, label: string) => run.source({ label, unit: "line", file: file.path });
  let rowsBefore = 0;

  function* batches({ records, firstLine }: Cut, text: OpenText, place: RowPlace, leading?: Batch): Generator<Batch> {
    const { columns, names, width } = text.layout;
    if (detected && names.length > columns.length) {
      const extra = names.filter((_, column) => !columns.includes(column)).join(", ");
      throw new Error(`${text.label} has columns that the first file lacks (${extra}). Set the fields that you want`);
    }
    const { count, lines } = records;
    const origins = originsOf(lines, sourceOf(place.file, text.label) + firstLine);
    const all: Column[] = [
      ...(leading?.select(new Int32Array(count)).columns ?? []),
      ...columns.map((column) => TextColumn.fromSlices(records.column(column))),
      ...factColumns(settings.fileFields, place, count),
    ];
    const wanted = Math.min(count, (settings.limit || Infinity) - place.rowsBefore);
    const step = wanted < 2 * batchRows ? wanted : batchRows;
    const faults = new Map(records.faults.map((fault) => [fault.row, fault]));
    const whole = Batch.of(all, origins);
    for (let first = 0; first < wanted; first += step) {
      const written = whole.slice(first, Math.min(wanted, first + step)).detached();
      const reject = run.rejecter(written);
      for (let row = 0; faults.size > 0 && row < written.length; row++) {
        if (faults.has(first + row)) reject(row, faultFailure(faults.get(first + row)!, width));
      }
      // What is wrong with the values of a misshapen row is beside the point.
      yield convert(written, (row, failure) => faults.has(first + row) || reject(row, failure));
    }
  }

  function announce(file: ListedFile, { label, layout }: Pick<OpenText, "label" | "layout">): void {
    if (settings.resultFiles) run.resultFile(file.path);
    if (settings.skipLines === undefined && layout.skipped > 0) {
      run.log.basic(`${label}: the table starts on line ${layout.skipped + 1}`);
    }
  }

  const isSated = () => rowsBefore >= (settings.limit || Infinity);

  /** Reads one file from start to end. `leading` is the one row that goes before each of its rows. */
  async function* read(
    file: ListedFile,
    leading?: Batch,
    progress?: (fraction: number) => void,
  ): AsyncGenerator<Batch> {
    let rowsBeforeInFile = 0;
    if (isSated()) return;
    for await (const content of openContents(file, settings.compression)) {
      const text = await openText(content, settings, encoding);
      announce(file, text);
      for await (const cut of readCuts(text, settings, batchRows)) {
        run.signal.throwIfAborted();
        yield* batches(cut, text, { file, rowsBefore, rowsBeforeInFile }, leading);
        rowsBefore += cut.records.count;
        rowsBeforeInFile += cut.records.count;
        progress?.(content.progress());
        if (isSated()) return;
      }
    }
  }

  async function* readAll(files: ListedFile[]): AsyncGenerator<Batch> {
    const total = files.reduce((bytes, { size }) => bytes + size, 0) || 1;
    let done = 0;
    for (const file of files) {
      yield* read(file, undefined, (fraction) => run.progress((done + fraction * file.size) / total));
      done += file.size;
    }
  }

  function inPieces(files: ListedFile[]): Pick<Runner, "pieces" | "close"> {
    for (const file of files) {
      // Threads must find these registered, in the same order.
      sourceOf(file, file.label);
      if (settings.resultFiles) run.resultFile(file.path);
    }
    const cuts = textPieces(files, settings, encoding, batchRows);
    const pieces: Pieces = {
      count: cuts.count,
      async *read(index, relay) {
        for await (const cut of cuts.read(index, relay)) {
          if (cut.rowsBeforeInFile === 0) announce(files[cut.file], cut.text);
          yield* batches(cut, cut.text, { ...cut, file: files[cut.file] });
        }
      },
    };
    return { pieces, close: cuts.close };
  }

  return { read, readAll, inPieces, convert };
}
