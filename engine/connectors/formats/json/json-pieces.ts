import type { OpenFile } from "../../../sdk/file-system.ts";
import type { PieceHandoff, PlanContext } from "../../../sdk/step.ts";
import { readBytes } from "../../file-systems/file-systems.ts";
import { byteOrderMark, checkDecoded, encodingOf, loadEncoding } from "../../files/encoding.ts";
import { compressionOf } from "../../files/input-file.ts";
import type { ListedFile } from "../../files/list-files.ts";
import { countLines, wholeCharacters } from "../records/documents.ts";
import { piecesOfFiles } from "../records/file-pieces.ts";
import type { RawTable } from "../records/raw-table.ts";
import type { FileReader } from "../records/reader.ts";
import { Malformed } from "../records/record.ts";
import { Cursor } from "./cursor.ts";
import type { JsonInputSettings } from "./input-settings.ts";
import type { Walk } from "./parse-json.ts";
import { isJsonText } from "./write-objects.ts";

const BYTES_PER_ROW = 128;
/** Each piece has a cost of its own, so files of this size in all get larger ones. */
const LARGE = { bytes: 2 ** 26, times: 3 };
const LONGEST_FIRST_LINE = 2 ** 18;
/** So much is read beyond a piece at once, for the value that starts in it and ends after it. */
const MARGIN = 2 ** 13;

/** The reading of a file's values, or of some ranges of them. */
export interface FileReading {
  read(utf8: AsyncIterable<Buffer>, range: Pick<Walk, "atOnce" | "cursor" | "until">): AsyncGenerator<RawTable>;
  /** Whether `end` would do the same whatever the rest of the file holds. */
  hasSeenEnough(): boolean;
  /** Checks that the paths found something, and gives what stands for a file without rows. */
  end(label: string): RawTable;
}

/** Valid UTF-8 from `start` on, which is on `line`, in chunks of about `size`. */
async function* bytesFrom(opened: OpenFile, file: ListedFile, start: number, line: number, size: number) {
  const encoding = await loadEncoding("UTF-8");
  while (start < file.size) {
    const end = Math.min(file.size, start + size + MARGIN);
    const read = await opened.read(start, end);
    const bytes = end === file.size ? read : read.subarray(0, wholeCharacters(read));
    checkDecoded(bytes, encoding, file.label, line);
    yield bytes;
    start = end - (read.length - bytes.length);
    line += countLines(bytes);
  }
}

/** Where the first line at or after `boundary` starts, if that is before `end`. */
async function nextLine(opened: OpenFile, boundary: number, end: number): Promise<number | undefined> {
  for (let start = boundary - 1, size = MARGIN; start < end - 1; start += size, size *= 4) {
    const at = (await opened.read(start, Math.min(start + size, end - 1))).indexOf("\n");
    if (at >= 0) return start + at + 1;
  }
  return undefined;
}

function addToLines(tables: RawTable[], lines: number): void {
  for (const { numbers } of tables) for (let row = 0; row < numbers.length; row++) numbers[row] += lines;
}

/**
 * Cuts JSON Lines into ranges of bytes. A piece holds the top-level values that start in its range. It reads them from
 * the start of a line, and learns from the piece before whether a value really starts there, and on which line.
 */
export function jsonPieces(
  beginFile: () => FileReading,
  settings: JsonInputSettings,
  { batchRows, environment }: PlanContext,
): FileReader["pieces"] {
  const usualBytes = batchRows * BYTES_PER_ROW;
  const bytesOf = (files: ListedFile[]) => files.reduce((sum, { size }) => sum + size, 0);

  async function holdsLines(file: ListedFile): Promise<boolean> {
    if (!file.regular || compressionOf(file.path, settings.compression) !== "none") return false;
    const head = await readBytes(file, 0, Math.min(file.size, LONGEST_FIRST_LINE));
    const mark = byteOrderMark(head);
    const { utf8 } = await encodingOf(mark?.name ?? settings.encoding, environment);
    const lineEnd = head.indexOf("\n");
    return utf8 && lineEnd > 0 && isJsonText(head.toString("utf8", mark?.length, lineEnd));
  }

  async function suit(files: ListedFile[]): Promise<boolean> {
    const bytes = bytesOf(files);
    // Looking at each of many small files would cost more than threads gain.
    if (bytes <= usualBytes || bytes / files.length < usualBytes / 16) return false;
    for (const file of files) {
      const isSkipped = file.regular && file.size === 0 && settings.skipEmptyFiles;
      if (!isSkipped && !(await holdsLines(file))) return false;
    }
    return true;
  }

  function open(files: ListedFile[]) {
    const batches = bytesOf(files) < LARGE.bytes ? 1 : LARGE.times;
    const pieceBytes = usualBytes * batches;
    const { count, enter, close } = piecesOfFiles(
      files,
      files.map(({ size }) => Math.ceil(size / pieceBytes)),
      async (_, opened) => byteOrderMark(await opened.read(0, 3))?.length ?? 0,
    );

    async function* read(piece: number, handoff: PieceHandoff) {
      const { file, opened, part, known: first } = await enter(piece);
      const end = Math.min(file.size, (part + 1) * pieceBytes);

      async function readFrom(start: number, line: number) {
        const reading = beginFile();
        const cursor = Object.assign(new Cursor(), { line });
        const tables: RawTable[] = [];
        const chunks = bytesFrom(opened, file, start, line, pieceBytes);
        if (start < end)
          for await (const table of reading.read(chunks, { cursor, until: end - start })) tables.push(table);
        return { reading, tables, next: start + cursor.offset, lines: cursor.line - line };
      }

      /** A path that finds nothing here may have found something earlier in the file. */
      async function endOfFile(reading: FileReading): Promise<RawTable> {
        if (part > 0 && !reading.hasSeenEnough()) {
          for await (const _ of reading.read(bytesFrom(opened, file, first, 1, pieceBytes), {}))
            if (reading.hasSeenEnough()) break;
        }
        return reading.end(file.label);
      }

      try {
        const guess = part === 0 ? first : await nextLine(opened, part * pieceBytes, end);
        // A failure may come of a wrong guess. If not, it comes again with its true line.
        const guessed = guess === undefined ? undefined : await readFrom(guess, 0).catch(() => undefined);
        const received = handoff.receive();
        const [start, line, rowsBeforeInFile] = part === 0 ? [first, 1, 0] : received;
        const rowsBefore = received[3];
        const spaces = guessed && guess! <= start && start - guess! < MARGIN && (await opened.read(guess!, start));
        const isRight = spaces && /^[ \t\r\n]*$/.test(spaces.toString("latin1"));
        const { reading, tables, next, lines } = isRight ? guessed : await readFrom(start, line);
        const firstLine = isRight ? line - countLines(spaces) : line;
        if (isRight) addToLines(tables, firstLine);
        if (end === file.size) tables.push(await endOfFile(reading));
        const rows = tables.reduce((sum, { numbers }) => sum + numbers.length, 0);
        handoff.pass(next, firstLine + lines, rowsBeforeInFile + rows, rowsBefore + rows);
        let done = 0;
        for (const table of tables) {
          const place = { file, rowsBefore: rowsBefore + done, rowsBeforeInFile: rowsBeforeInFile + done };
          yield { label: file.label, unit: "line" as const, progress: 0, table, ...place };
          done += table.numbers.length;
        }
      } catch (error) {
        throw error instanceof Malformed ? error.in(file.label) : error;
      }
    }

    return { count, batches, read, close, unit: "line" as const };
  }

  return { suit, open };
}
