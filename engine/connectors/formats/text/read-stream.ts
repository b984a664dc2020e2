import { SettingError } from "../../../base/errors.ts";
import type { Encoding } from "../../files/encoding.ts";
import { byteOrderMark, checkDecoded, loadEncoding } from "../../files/encoding.ts";
import type { Content } from "../../files/input-file.ts";
import { longOutlineError } from "../tables/table-messages.ts";
import type { ReadSettings } from "./input-settings.ts";
import type { Layout } from "./layout.ts";
import { findLayout } from "./layout.ts";
import type { Sifted, Sifter } from "./odd-rows.ts";
import { rowSifter } from "./odd-rows.ts";
import { CR, LF } from "./records.ts";
import { joiningLines } from "./wrapped-lines.ts";

const MOST_RECORD_BYTES = 2 ** 26;
/** A batch is cut from this many bytes for each row that it should have. */
export const BYTES_PER_ROW = 128;
/** Rows of a few bytes make a batch at most this many times larger than it should be. */
export const MOST_OVERSHOOT = 4;
const HEAD_BYTES = 2 ** 18;
/** An outline is judged whole. */
const MOST_OUTLINE_BYTES = 2 ** 22;

/** A file whose start has been looked at. */
export interface OpenText {
  label: string;
  layout: Layout;
  encoding: Encoding;
  passesBadBytes: boolean;
  /** The length of the byte-order mark, and the UTF-8 that was read after it. */
  marked: number;
  head: Buffer;
  /** Takes totals, notes and other tables out of records that start on this line. */
  sift: Sifter["sift"];
  /** Adds to `kept` until it has `size` bytes or the file ends. */
  extend(kept: Buffer, size: number): Promise<{ bytes: Buffer; atEnd: boolean }>;
}

/** Records, and the line of the file where they start. */
export interface Cut extends Sifted {
  firstLine: number;
}

function tooLong(label: string, line: number, inQuotes: boolean): Error {
  const cause = inQuotes ? "A quote that opens there may never be closed" : "It may not be a text file";
  return new Error(
    `${label} line ${line} starts a row of over ${MOST_RECORD_BYTES / 2 ** 20} MB, which is the limit. ${cause}`,
  );
}

/** Throws if the bytes that records were cut from do not fit the encoding, if another table starts, or if what is left can never be a record. */
export function checkCut(
  bytes: Buffer,
  from: number,
  atEnd: boolean,
  { records, firstLine, error }: Cut,
  text: OpenText,
): void {
  const { end, endLine, ending } = records;
  if (!text.passesBadBytes) checkDecoded(bytes.subarray(from, end), text.encoding, text.label, firstLine);
  if (error) throw error;
  if ((ending === "quote" || ending === "bytes") && bytes.length - end >= MOST_RECORD_BYTES) {
    throw tooLong(text.label, firstLine + endLine, ending === "quote");
  }
  if (ending === "quote" && atEnd) {
    throw new Error(`${text.label} line ${firstLine + endLine} has a quote that is never closed`);
  }
}

function checkIsText(head: Buffer, label: string): void {
  if (/^(504b0304|d0cf11e0)/.test(head.toString("hex", 0, 4)))
    throw new SettingError("file", `${label} is a workbook or a zip file. Use Excel input, or set Compression`);
  if (head.subarray(0, 4).filter((byte) => byte === 0).length === 2)
    throw new SettingError(
      "encoding",
      `${label} line 1 has zero bytes, as UTF-16 does. Set Encoding, such as UTF-16LE`,
    );
}

export async function openText(
  { label, chunks }: Content,
  settings: ReadSettings,
  chosen: Encoding,
): Promise<OpenText> {
  const iterator = chunks[Symbol.asyncIterator]();
  let decode = (chunk?: Buffer) => chunk ?? Buffer.alloc(0);
  let waiting: Buffer = Buffer.alloc(0);
  let ended = false;
  async function extend(kept: Buffer, size: number) {
    const parts = [kept];
    for (let length = kept.length; length < size && !(ended && waiting.length === 0);) {
      if (waiting.length === 0) {
        const { done = false, value } = await iterator.next();
        ended = done;
        waiting = decode(value);
      }
      parts.push(waiting.subarray(0, size - length));
      waiting = waiting.subarray(size - length);
      length += parts.at(-1)!.length;
    }
    return { bytes: Buffer.concat(parts), atEnd: ended && waiting.length === 0 };
  }

  const { bytes: first } = await extend(Buffer.alloc(0), 4);
  const mark = byteOrderMark(first);
  const encoding = mark ? await loadEncoding(mark.name) : chosen;
  decode = encoding.decoder();
  const { linesPerRow, skipLines = 0, header, badBytes } = settings;
  if (linesPerRow > 1)
    decode = joiningLines(decode, linesPerRow, skipLines + (header ? (settings.headerRows ?? 1) : 0));
  waiting = decode(Buffer.concat([first.subarray(mark?.length), waiting]));
  if (ended) waiting = Buffer.concat([waiting, decode()]);

  for (let head: Buffer = Buffer.alloc(0), size = HEAD_BYTES; ; size *= 4) {
    const { bytes, atEnd } = await extend(head, size);
    head = bytes;
    const lastChance = atEnd || size >= MOST_RECORD_BYTES;
    const wholeLines = head.subarray(0, atEnd ? head.length : Math.max(head.lastIndexOf(LF), head.lastIndexOf(CR), 0));
    if (settings.format === "delimited") checkIsText(head, label);
    // A wrong encoding must be named before the garbled names that it leads to.
    if (!settings.recordLength && badBytes === "fail") checkDecoded(wholeLines, encoding, label, 1);
    if (lastChance && !atEnd && wholeLines.length === 0 && !settings.recordLength) throw tooLong(label, 1, false);
    const layout = findLayout(head, lastChance, settings, label, encoding.singleByte);
    if (!layout) continue;
    let made: Sifter | undefined;
    const sifter = () => (made ??= rowSifter(layout, head, atEnd, settings));
    if (!atEnd && !settings.likelyHeadings && sifter().isOutline) {
      if (size < MOST_OUTLINE_BYTES) continue;
      throw longOutlineError(layout.place, `${MOST_OUTLINE_BYTES / 2 ** 20} MB`);
    }
    return {
      label,
      layout,
      encoding,
      passesBadBytes: badBytes === "pass",
      marked: mark?.length ?? 0,
      head,
      sift: (...cut) => sifter().sift(...cut),
      extend,
    };
  }
}

/** Where the last `count` lines that hold anything start. */
function beforeLastLines(bytes: Buffer, count: number): number {
  const endsLine = (at: number) => bytes[at - 1] === LF || bytes[at - 1] === CR;
  let at = bytes.length;
  for (let line = 0; line < count && at > 0; line++) {
    while (endsLine(at)) at--;
    while (at > 0 && !endsLine(at)) at--;
  }
  return at;
}

/** The records of a file, from its start to its end, about a batch at a time. */
export async function* readCuts(text: OpenText, { footerLines }: ReadSettings, batchRows: number): AsyncGenerator<Cut> {
  const step = batchRows * BYTES_PER_ROW;
  let kept = text.head.subarray(text.layout.start);
  let { firstLine } = text.layout;
  for (let size = step; ;) {
    const { bytes: read, atEnd } = await text.extend(kept, size);
    const footer = beforeLastLines(read, footerLines);
    const bytes = read.subarray(0, footer === 0 && read.length >= MOST_RECORD_BYTES ? read.length : footer);
    let from = 0;
    for (let full = true; full;) {
      const records = text.layout.cut(bytes, from, atEnd, batchRows * MOST_OVERSHOOT);
      const cut = { firstLine, ...text.sift(records, firstLine, atEnd) };
      const { ending, end, endLine } = cut.records;
      checkCut(bytes, from, atEnd, cut, text);
      if (records.count > 0 || records.padding > 0) yield cut;
      if (ending === "stop") return;
      from = end;
      firstLine = firstLine + endLine;
      full = ending === "full";
    }
    if (atEnd) return;
    kept = read.subarray(from);
    size = kept.length + Math.max(step, Math.min(kept.length, MOST_RECORD_BYTES - kept.length));
  }
}
