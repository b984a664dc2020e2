import type { Failure } from "../../../../shared/run.ts";
import { counted } from "../../../../shared/run-words.ts";
import type { Slices } from "../../../data/slices.ts";
import { TextColumn } from "../../../data/text-column.ts";
import type { Encoding } from "../../files/encoding.ts";
import { openContents } from "../../files/input-file.ts";
import type { RawTable } from "../records/raw-table.ts";
import type { FileReader } from "../records/reader.ts";
import type { LeftOutListener } from "../tables/table-messages.ts";
import { describeLeftOut, describeTitles, likelyTotalFailure } from "../tables/table-messages.ts";
import type { ReadSettings } from "./input-settings.ts";
import type { Layout } from "./layout.ts";
import { canReadInPieces, textPieces } from "./read-pieces.ts";
import type { Cut } from "./read-stream.ts";
import { openText, readCuts } from "./read-stream.ts";
import type { Fault, Records } from "./records.ts";
import { checkOwnSpelling } from "./own-spelling.ts";

type Logging = LeftOutListener;

function faultFailure({ kind, cells, text }: Fault, expected: number): Failure {
  const counts = `${cells} where ${counted(expected, "is", "are")} expected`;
  const failures: Record<Fault["kind"], Failure> = {
    long: { code: "TOO_MANY_FIELDS", reason: "has too many fields", detail: counts },
    short: { code: "TOO_FEW_FIELDS", reason: "has too few fields", detail: counts },
    quote: {
      code: "STRAY_QUOTE",
      reason: "has text after a closing quote",
      detail: "a quote may be missing or not doubled, or Escape not set",
    },
    merged: {
      code: "STRAY_QUOTE",
      reason: "has quotes that join several rows into one",
      detail: "they may be ditto marks, so write the values out. If it is one row, set strayQuotes",
    },
    split: { code: "SPLIT_CHARACTER", reason: "has a character that lies across two fields" },
    total: likelyTotalFailure(text),
  };
  return { ...failures[kind], value: text };
}

function lineNumbers(lines: Int32Array, firstLine: number): Float64Array {
  const numbers = new Float64Array(lines.length);
  for (let row = 0; row < lines.length; row++) numbers[row] = firstLine + lines[row];
  return numbers;
}

function cellsOf(records: Records, index: number): TextColumn {
  const column = TextColumn.fromSlices(records.column(index));
  const lines = records.marked;
  // Cells that have been changed since they were cut, as by taking off spaces, have arrays of their own.
  const isAsCut = ({ starts, ends }: Slices) =>
    starts.buffer === column.slices.starts.buffer && ends.buffer === column.slices.ends.buffer;
  if (lines?.columns[index] === 0 && isAsCut(records.peek(index)))
    column.asRead = { place: { lines, index }, cells: column.slices, picks: [] };
  return column;
}

/** What there is to say of a file's layout: where its table starts, and which columns its rows leave off. */
export function describeLayout({ place, titles, skipped, absent }: Layout, { skipLines }: ReadSettings): string[] {
  return [
    ...(skipLines === undefined && skipped > 0 ? [describeTitles(place, titles, skipped + 1)] : []),
    ...(absent.length > 0 ? [`${place.label}: the rows end before ${absent.join(", ")}, which is read as null`] : []),
  ];
}

/** Reads delimited and fixed-width text. */
export function textReader(settings: ReadSettings, encoding: Encoding, batchRows: number) {
  function tableOf({ records, firstLine, leftOut }: Cut, layout: Layout, { log, onLeftOut }: Logging): RawTable {
    const { columns, names, used, width, place } = layout;
    const extra = settings.detected ? names.filter((_, column) => column < used && !columns.includes(column)) : [];
    if (extra.length > 0 && records.count > 0) {
      throw new Error(
        `${place.label} has columns that the first file lacks (${extra.join(", ")}). Set the fields that you want`,
      );
    }
    onLeftOut?.(leftOut);
    for (const line of describeLeftOut(place, leftOut)) log.warn(line);
    if (records.padding > 0) {
      const advice = "Set Empty rows (emptyRows) to read such rows";
      log.warn(`${place.label}: left out ${counted(records.padding, "empty row")} at the end. ${advice}`);
    }
    return {
      numbers: lineNumbers(records.lines, firstLine),
      cells: columns.map((column) => cellsOf(records, column)),
      kinds: [],
      faults: records.faults.map((fault) => [fault.row, faultFailure(fault, width)]),
    };
  }

  function announce(layout: Layout, { log }: Logging): void {
    checkOwnSpelling(layout, settings);
    for (const line of describeLayout(layout, settings)) log.basic(line);
  }

  return {
    allText: true,
    async checkColumns(file) {
      for await (const content of openContents(file, settings.compression)) {
        await openText(content, settings, encoding);
        return;
      }
    },
    async *read(file, run: Logging) {
      for await (const content of openContents(file, settings.compression)) {
        const text = await openText(content, settings, encoding);
        announce(text.layout, run);
        for await (const cut of readCuts(text, settings, batchRows)) {
          yield {
            label: text.label,
            unit: "line",
            table: tableOf(cut, text.layout, run),
            progress: content.progress(),
          };
        }
      }
    },
    pieces: {
      suit: (files) => canReadInPieces(files, settings, encoding),
      open(files, run) {
        const { read, ...pieces } = textPieces(files, settings, encoding, batchRows);
        return {
          ...pieces,
          unit: "line",
          async *read(index, handoff) {
            for await (const cut of read(index, handoff)) {
              const { text, rowsBefore, rowsBeforeInFile } = cut;
              if (cut.firstLine === text.layout.firstLine) announce(text.layout, run);
              const table = tableOf(cut, text.layout, run);
              yield {
                label: text.label,
                unit: "line",
                progress: 0,
                table,
                file: files[cut.file],
                rowsBefore,
                rowsBeforeInFile,
              };
            }
          },
        };
      },
    },
  } satisfies FileReader;
}
