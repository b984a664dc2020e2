import { basename } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { SettingError, withFixes } from "../../../base/errors.ts";
import type { FileInfo, Location } from "../../../sdk/file-system.ts";
import type { StepRun } from "../../../sdk/step.ts";
import { fileKey, statFile, withLocks } from "../../file-systems/file-systems.ts";
import type { Encoding } from "../../files/encoding.ts";
import { byteOrderMark } from "../../files/encoding.ts";
import { readEnds } from "../../files/file-ends.ts";
import type { Compression } from "../../files/input-file.ts";
import { waitingFor } from "../../files/output-file.ts";
import { MOST_ROWS_ABOVE_HEADINGS, orderOfColumns, otherHeadings } from "../detection/append-by-heading.ts";
import type { OutputSettings } from "./output-settings.ts";
import { lineEnds } from "./output-settings.ts";

const HEAD_BYTES = 2 ** 16;

/** How a step's lines are laid out. */
export interface LineShape {
  headings: string[];
  /** The line of headings, in UTF-8. */
  header: Buffer;
  separator: string;
  quote: string;
}

/** The cells of a line as they are written, quotes and all. */
function writtenCells(line: string, separator: string, quote: string): string[] {
  const cells: string[] = [];
  for (let start = 0; ;) {
    let at = start;
    // A doubled quote reads as the end of one quoted stretch and the start of the next.
    while (quote && line.startsWith(quote, at)) {
      const closing = line.indexOf(quote, at + quote.length);
      at = closing < 0 ? line.length : closing + quote.length;
    }
    const end = separator ? line.indexOf(separator, at) : -1;
    cells.push(line.slice(start, end < 0 ? undefined : end));
    if (end < 0) return cells;
    start = end + separator.length;
  }
}

/** The values in the first lines of a text that are not blank. */
function firstRows(text: string, separator: string, quote: string, most: number): string[][] {
  const unquoted = (cell: string) =>
    cell.startsWith(quote) && cell.endsWith(quote)
      ? cell.slice(quote.length, -quote.length).replaceAll(quote + quote, quote)
      : cell;
  const rows: string[][] = [];
  let open = "";
  for (const line of text.split(/\r\n?|\n/)) {
    open += line;
    const cells = writtenCells(open, separator, quote);
    const last = cells.at(-1)!;
    if (last.startsWith(quote) && last.split(quote).length % 2 === 0) {
      open += "\n";
      continue;
    }
    if (open.trim() && rows.push(cells.map((cell) => unquoted(cell.trim()))) === most) return rows;
    open = "";
  }
  return open.trim() ? [...rows, [open]] : rows;
}

/** One file that Text file output appends to: in which order its lines must have their cells, and what goes before them. */
export async function appendTo(
  path: Location,
  compression: Compression,
  settings: OutputSettings,
  shape: LineShape,
  encoding: Encoding,
  run: StepRun,
) {
  const { headings, header, separator, quote } = shape;
  const lineEnd = lineEnds[settings.lineEnd];
  const label = basename(path);

  async function look(file: FileInfo | undefined) {
    const { head, endsLine } = await readEnds(file, compression, HEAD_BYTES + 4 * header.length);
    const mark = byteOrderMark(head);
    if (
      mark &&
      settings.appendBy === "heading" &&
      !head.subarray(0, mark.length).equals(encoding.encode(Buffer.from("\uFEFF")))
    ) {
      const message = `Cannot add rows in ${encoding.name} to ${label}, which is in ${mark.name}. Set Encoding to that`;
      throw withFixes(new SettingError("encoding", message), [
        { label: `Write ${mark.name}`, settings: { encoding: mark.name } },
      ]);
    }
    const text = encoding.decoder()(head.subarray(mark?.length)).toString();
    return { version: file?.version, isEmpty: head.length === 0, text: text.trim() && text, endsLine };
  }

  function orderIn(text: string): number[] | undefined {
    if (settings.appendBy === "position" || !text || text.startsWith(header.toString())) return undefined;
    const { header: required, format } = settings;
    const rows = firstRows(text, separator, settings.quote || '"', required ? MOST_ROWS_ABOVE_HEADINGS : 1);
    if (format === "delimited") return orderOfColumns(headings, { label, rows, required, mayHaveMore: false });
    if (!required || rows.some(([line]) => line.toLowerCase() === header.toString().trim().toLowerCase()))
      return undefined;
    throw otherHeadings(label, rows[0][0].split(/ +/), headings);
  }

  const seen = await withLocks([path], async () => look(await statFile(path)), waitingFor(path, run));
  // Of several steps that append to a new file, the first gives it its headings.
  const coming = await run.shared(`headings of ${await fileKey(path)}`, () =>
    settings.header ? header.toString() : "",
  );
  const order = orderIn(seen.text || coming);

  function reordered(line: string): string {
    const cells = writtenCells(line.slice(0, line.length - lineEnd.length), separator, quote);
    if (cells.length !== headings.length)
      throw new Error(
        `Cannot put values under the headings of ${label}: one holds the separator, and is not in quotes`,
      );
    return order!.map((index) => cells[index]).join(separator) + lineEnd;
  }

  return {
    /** Puts the cells of a line in the file's order, unless they are in it. */
    reorder: order && reordered,
    /** What the file is like at the commit, by when another run may have made or replaced it. */
    async check(current: FileInfo | undefined) {
      const now = current?.version === seen.version ? seen : await look(current);
      if (now.text && !isDeepStrictEqual(orderIn(now.text), order))
        throw new Error(`Another run has just given ${label} its columns in another order. Run again`);
      return { isEmpty: now.isEmpty, hasRows: now.text !== "", endsLine: now.endsLine };
    },
  };
}
