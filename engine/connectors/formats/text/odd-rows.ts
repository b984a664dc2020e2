/*
 * Finds the rows of a text file that are no data of its table. The head of the file is judged row by row, with sums to
 * prove a total. Further down a row is judged by itself and the rows at hand above it, and at most fails. Either happens
 * only for a row whose bytes look odd, which keeps plain files fast.
 */
import type { Slices } from "../../../data/slices.ts";
import type { SampleRow } from "../tables/sample-row.ts";
import { filledCells } from "../tables/sample-row.ts";
import { MANY_ROWS } from "../tables/sum-rows.ts";
import type { OddRow } from "../tables/table-body.ts";
import { ROWS_AHEAD, TableBody } from "../tables/table-body.ts";
import type { LeftOut } from "../tables/table-messages.ts";
import { tableBelowError } from "../tables/table-messages.ts";
import {
  ALL_WORDS,
  LABEL_CELLS,
  mentionsTotal,
  SUMMARY,
  TOTAL_QUALIFIERS,
  TOTAL_WORDS,
} from "../tables/total-labels.ts";
import type { InputSettings } from "./input-settings.ts";
import type { Layout } from "./layout.ts";
import type { Fault, Records } from "./records.ts";
import { sampleRows, withoutRows } from "./records.ts";

/** Records without those that are left out. `error` is to be thrown once the bytes are known to be sound. */
export interface Sifted {
  records: Records;
  leftOut: LeftOut[];
  error?: Error;
}

const MINUS = 45;
const LETTERS = 65;
const LOWER_N = 110;
const BACKSLASH = 92;
const BYTE_ORDER_MARK = 0xef;

const isDigit = (byte: number) => byte >= 48 && byte <= 57;

const hashAt = (bytes: Uint8Array, at: number) =>
  ((bytes[at] | 32) * 1369 + (bytes[at + 1] | 32) * 37 + (bytes[at + 2] | 32)) & 0xffff;

/** By the hash of three bytes: 1 where a label of totals may start with them, and 2 where one may end with them. */
const labelEdges = new Uint8Array(2 ** 16);
for (const word of [...TOTAL_WORDS, ...TOTAL_QUALIFIERS, ...ALL_WORDS]) {
  for (const spelt of [word, word.toUpperCase(), word[0].toUpperCase() + word.slice(1)]) {
    const bytes = Buffer.from(spelt);
    labelEdges[hashAt(bytes, 0)] |= 1;
    labelEdges[hashAt(bytes, bytes.length - 3)] |= 2;
  }
}

const isLabel = (text: string) => mentionsTotal(text) || SUMMARY.test(text);

function mayBeLabel(bytes: Buffer, start: number, end: number, test = isLabel): boolean {
  while (start < end && bytes[start] < 48) start++;
  while (end > start && bytes[end - 1] < LETTERS) end--;
  if (end - start < 3 || ((labelEdges[hashAt(bytes, start)] & 1) | (labelEdges[hashAt(bytes, end - 3)] & 2)) === 0)
    return false;
  return test(bytes.toString("utf8", start, end));
}

const isLetter = (byte: number) => byte >= 128 || ((byte | 32) >= 97 && (byte | 32) <= 122);

/** Whether a word for a total stands anywhere in the bytes from `from` on. */
function hasTotalWord(bytes: Buffer, from: number): boolean {
  for (let at = from; at < bytes.length; at++) {
    if (!isLetter(bytes[at])) continue;
    const start = at;
    while (at < bytes.length && isLetter(bytes[at])) at++;
    if (at - start > 2 && mayBeLabel(bytes, start, at, mentionsTotal)) return true;
  }
  return false;
}

/** Adds the rows whose first value may be the label of a total, or the first heading again, or that lack a first value. */
function findOddStarts(
  records: Records,
  width: number,
  heading: Buffer,
  unlabelled: boolean,
  found: Set<number>,
): void {
  const { bytes, starts, ends } = records.peek(0);
  const columns: Slices[] = [];
  for (let row = 0; row < starts.length; row++) {
    const start = starts[row];
    const end = ends[row];
    if (start < end) {
      const first = bytes[start];
      if (isDigit(first) && isDigit(bytes[end - 1])) continue;
      const mayBeHeading = end - start === heading.length && first === heading[0];
      if (mayBeHeading ? heading.equals(bytes.subarray(start, end)) : first === BYTE_ORDER_MARK) found.add(row);
      else if (mayBeLabel(bytes, start, end)) found.add(row);
      continue;
    }
    if (unlabelled || heading.length === 0) found.add(row);
    for (let column = 1; column < width; column++) {
      const cells = (columns[column] ??= records.peek(column));
      if (cells.starts[row] >= cells.ends[row]) continue;
      if (mayBeLabel(bytes, cells.starts[row], cells.ends[row])) found.add(row);
      break;
    }
  }
}

/** Adds the rows that may have the label of a total after their first value, as in `North,Subtotal,512`. */
function findLaterLabels(records: Records, width: number, typedColumns: readonly number[], found: Set<number>): void {
  for (let column = 1; column < Math.min(3, width - 1); column++) {
    const { bytes, starts, ends } = records.peek(column);
    // Elsewhere than at the end, a word among numbers or dates fails its row anyway.
    for (let row = typedColumns.includes(column) ? Math.max(0, records.count - 1) : 0; row < records.count; row++)
      if (mayBeLabel(bytes, starts[row], ends[row])) found.add(row);
  }
}

/** Adds the rows that have words where numbers or dates are usual. Short words with an N stand for no value. */
function findWords(columns: readonly Slices[], found: Set<number>): void {
  const [{ bytes, starts, ends }] = columns;
  for (let row = 0; row < starts.length; row++) {
    const start = starts[row];
    if (start < 0 || bytes[start] < LETTERS) continue;
    const isNullWord = ((bytes[start] | 32) === LOWER_N || bytes[start] === BACKSLASH) && ends[row] - start <= 4;
    const hasValue = columns.some(
      (cells) => cells.starts[row] >= 0 && isDigit(bytes[cells.ends[row] - 1]) && bytes[cells.starts[row]] < LETTERS,
    );
    if (!isNullWord && !hasValue) found.add(row);
  }
}

/** Adds the rows that have nothing but a first value such as `Page 2`. */
function findPageNumbers(records: Records, width: number, found: Set<number>): void {
  const columns = Array.from({ length: width - 1 }, (_, column) => records.peek(column + 1));
  const [second] = columns;
  const { bytes, starts, ends } = records.peek(0);
  for (let row = 0; row < starts.length; row++) {
    if (second.starts[row] < second.ends[row] || starts[row] >= ends[row] || isDigit(bytes[starts[row]])) continue;
    const isLone = columns.every((cells) => cells.starts[row] >= cells.ends[row]);
    if (isLone && /\s\d/.test(bytes.toString("latin1", starts[row], ends[row]))) found.add(row);
  }
}

/** Adds the rows that have no value in a column. */
function findGaps({ starts, ends }: Slices, found: Set<number>): void {
  for (let row = 0; row < starts.length; row++) if (starts[row] >= ends[row]) found.add(row);
}

/** An amount in hundredths, whichever its decimal mark. */
function hundredths(bytes: Buffer, start: number, end: number): number {
  let digits = 0;
  let scale = 100;
  let sign = 1;
  for (let at = start; at < end; at++) {
    if (isDigit(bytes[at])) digits = digits * 10 + bytes[at] - 48;
    else if (bytes[at] === MINUS) sign = -1;
    else if (end - at <= 3 && isDigit(bytes[end - 1])) scale = 10 ** (3 - (end - at));
  }
  return sign * digits * scale;
}

/** The total of many rows is at least so many times their column's mean. */
const LARGE = 10;

/** Whether a column has the sum of all the many values above, or a first or large value that adds up those beside it. */
function hasSum({ bytes, starts, ends }: Slices): boolean {
  const values = new Float64Array(starts.length);
  let size = 0;
  for (let row = 0, sum = 0; row < values.length; row++) {
    values[row] = hundredths(bytes, starts[row], ends[row]);
    if (row > MANY_ROWS && sum !== 0 && values[row] === sum) return true;
    sum += values[row];
    size += Math.abs(values[row]) / values.length;
  }
  function addsUp(row: number, way: number, fewest: number): boolean {
    for (let at = row + way, sum = 0; at >= 0 && at < values.length; at += way)
      if ((sum += values[at]) === values[row] && Math.abs(at - row) >= fewest) return sum !== 0;
    return false;
  }
  return (
    addsUp(0, 1, MANY_ROWS) ||
    values.some((value, row) => Math.abs(value) > LARGE * size && (addsUp(row, 1, LARGE) || addsUp(row, -1, LARGE)))
  );
}

function judgeHead(records: Records, layout: Layout, atEnd: boolean, settings: InputSettings) {
  const rows = sampleRows(records, layout.firstLine, layout.width, layout.separator)(0, Infinity);
  const body = new TableBody(layout.headings, rows, settings);
  const goesOn = !atEnd || records.ending === "full";
  const judged = goesOn ? rows.slice(0, -ROWS_AHEAD) : rows;
  const odd = new Map<number, { kind: OddRow; rows: SampleRow[] }>();
  for (const [index, { number }] of judged.entries()) {
    const kind = body.next(rows, index, rows[index - 1]?.beforeGap ?? false, goesOn);
    if (kind) odd.set(number, { kind, rows: rows.slice(index, index + ROWS_AHEAD) });
    if (kind === "table") break;
  }
  const isOutline = settings.totals !== "keep" && body.totals.study(rows, goesOn).isOutline;
  return { body, odd, isOutline, lastLine: judged.at(-1)?.number ?? 0 };
}

export interface Sifter {
  /** Takes the odd rows out of a file's records, which start on `firstLine`. */
  sift(records: Records, firstLine: number, atEnd: boolean): Sifted;
  /** The head has totals that only the rows around them show. */
  isOutline: boolean;
}

export function rowSifter(layout: Layout, head: Buffer, atEnd: boolean, settings: InputSettings): Sifter {
  const { width, place } = layout;
  const { totals, otherTables } = settings;
  if (width === 0 || (totals === "keep" && otherTables === "rows"))
    return { sift: (records) => ({ records, leftOut: [] }), isOutline: false };
  const { profile } = layout.firstRows();
  let judged: ReturnType<typeof judgeHead> | undefined;
  const inHead = layout.cut(head, layout.start, atEnd, Infinity);
  const ofHead = () => (judged ??= judgeHead(inHead, layout, atEnd, settings));
  const hasGaps = !profile.isSpacedOut && inHead.gaps.some((row) => row < inHead.count);
  const heading = Buffer.from(layout.headings ? (layout.headings[0] ?? "") : "\n");
  // Values such as `Jan 5` or `USD 5` start with letters themselves.
  const startsWithDigits = (column: number) => {
    const { bytes, starts } = inHead.peek(column);
    return (bytes[starts.find((start) => start >= 0) ?? -1] ?? LETTERS) < LETTERS;
  };
  const typed = profile.typedColumns.filter((column) => column < width && startsWithDigits(column)).slice(0, 2);

  /** The rows among a file's last that may be a total of any label or a footer, by what its first rows show. */
  function closingRows(records: Records, firstLine: number): number[] {
    const rowsAt = sampleRows(records, firstLine, width, layout.separator);
    const last = Array.from({ length: Math.min(records.count, ROWS_AHEAD) }, (_, back) => records.count - 1 - back);
    const { totals: seen } = profile;
    const rows = last.flatMap((row) => rowsAt(row, 1));
    const near = () => rows.map(({ cells }) => cells);
    const isOdd = (row: SampleRow) =>
      seen.shapes.gaps(row.cells) > 0 ||
      seen.shapes.startsOutOfPlace(row.cells) ||
      seen.later(row, undefined, true, near);
    return rows.some(isOdd) ? last : [];
  }

  function suspects(records: Records, firstLine: number, endsFile: boolean): Set<number> {
    const found = new Set(profile.isSpacedOut ? [] : records.gaps);
    if (endsFile) for (const row of closingRows(records, firstLine)) found.add(row);
    if (width > 1 && otherTables !== "rows") findPageNumbers(records, width, found);
    findOddStarts(records, width, heading, profile.totals.isAlwaysFilled(0), found);
    if (totals !== "keep") findLaterLabels(records, width, profile.typedColumns, found);
    for (let column = 1; totals !== "keep" && column < Math.min(width - 1, LABEL_CELLS); column++)
      if (profile.totals.isAlwaysFilled(column)) findGaps(records.peek(column), found);
    if (typed.length > 0)
      findWords(
        typed.map((column) => records.peek(column)),
        found,
      );
    return found;
  }

  const lastTyped = profile.typedColumns.findLast((column) => column < width);
  const headIsOdd =
    profile.hasOddRows ||
    hasGaps ||
    inHead.faults.length > 0 ||
    (totals !== "keep" && hasTotalWord(head, layout.start)) ||
    (totals !== "keep" && lastTyped !== undefined && inHead.count > MANY_ROWS && hasSum(inHead.peek(lastTyped))) ||
    suspects(inHead, layout.firstLine, atEnd && inHead.ending !== "full").size > 0;

  function rowsToJudge(records: Records, firstLine: number, endsFile: boolean): number[] {
    const found = suspects(records, firstLine, endsFile);
    const lastLine = !headIsOdd ? 0 : ofHead().body.totals.hasKinds ? Infinity : ofHead().lastLine;
    for (let row = 0; row < records.count && firstLine + records.lines[row] <= lastLine; row++) found.add(row);
    for (const row of [...records.empties, records.count]) found.delete(row);
    return [...found].sort((one, other) => one - other);
  }

  /** In a report, which has titles, totals or notes, an empty row only makes room. */
  const emptiesAreData = () => layout.titles.length === 0 && !profile.isSpacedOut && ofHead().odd.size === 0;

  function sift(records: Records, firstLine: number, hasLastBytes: boolean): Sifted {
    const endsFile = hasLastBytes && records.ending !== "full";
    const rows = rowsToJudge(records, firstLine, endsFile);
    if (rows.length === 0 && records.empties.length === 0) return { records, leftOut: [] };
    const rowsAt = sampleRows(records, firstLine, width, layout.separator);
    const gaps = new Set(records.gaps);
    const emptyRow = (row: number) => ({ number: firstLine + records.lines[row], cells: [], beforeGap: false });
    const dropped = new Set(records.empties.length === 0 || emptiesAreData() ? [] : records.empties);
    const leftOut = [...dropped].map((row): LeftOut => ({ kind: "empty", row: emptyRow(row) }));
    const faults = new Map(records.faults.map((fault) => [fault.row, fault]));
    const sifted = (end = records.count): Records => ({
      ...withoutRows({ ...records, faults: [...faults.values()] }, dropped, end),
      ending: end < records.count ? "stop" : records.ending,
    });

    function* above(row: number) {
      while (--row >= 0) if (!dropped.has(row)) yield rowsAt(row, 1)[0].cells;
    }

    function verdictOn(row: number) {
      const { body, odd, lastLine } = ofHead();
      const line = firstLine + records.lines[row];
      if (line <= lastLine) return odd.get(line);
      const [own] = rowsAt(row, 1);
      const ahead = gaps.has(row) || body.mayBeHeader(own) ? rowsAt(row, ROWS_AHEAD) : [own];
      const isLast = endsFile && (own.beforeGap || row === records.count - 1);
      const kind = body.later(ahead, gaps.has(row), () => above(row), isLast);
      if (kind || !endsFile || row < records.count - ROWS_AHEAD) return kind && { kind, rows: ahead };
      const before = rowsAt(Math.max(0, row - ROWS_AHEAD), ROWS_AHEAD).filter(({ number }) => number < line);
      const closing = body.closing(rowsAt(row, ROWS_AHEAD), before);
      return closing && { kind: closing, rows: ahead };
    }

    for (const row of rows) {
      const verdict = verdictOn(row);
      if (!verdict) continue;
      const [own] = verdict.rows;
      const kind = verdict.kind === "likely-total" && totals === "skip" ? "total" : verdict.kind;
      if (kind === "likely-total") {
        const fault: Fault = { row, kind: "total", cells: width, text: filledCells(own).join(layout.separator || " ") };
        faults.set(row, fault);
        continue;
      }
      leftOut.push({ kind, row: own });
      dropped.add(row);
      if (kind !== "table") continue;
      const error = otherTables === "fail" ? tableBelowError(place, verdict.rows) : undefined;
      return { records: sifted(row), leftOut: leftOut.filter((each) => each.row.number <= own.number), error };
    }
    return { records: sifted(), leftOut };
  }
  return { sift, isOutline: headIsOdd && ofHead().isOutline };
}
