import { isAscii } from "node:buffer";
import type { Cutter, Fault, Records, RowRules } from "./records.ts";
import { afterLineEnd, cellTable, findLineEnd, SPACE, toRecords } from "./records.ts";

export interface FixedShape extends RowRules {
  /** Where each column starts, from 0, and how wide it is. */
  spans: { start: number; width: number }[];
  /** Whether those count bytes of UTF-8, and not characters. */
  inBytes: boolean;
  /** Records have this length and no line ends. */
  recordLength?: number;
}

const continuesCharacter = (byte: number) => (byte & 0xc0) === 0x80;

/** The position that is `count` characters on, or beyond `end` if there are fewer. */
export function skipCharacters(bytes: Uint8Array, at: number, end: number, count: number): number {
  for (; count > 0 && at < end; count--) {
    at++;
    while (at < end && continuesCharacter(bytes[at])) at++;
  }
  return at + count;
}

/** Cuts lines at fixed places. Columns beyond the end of a short line are null. */
export function fixedCutter({ spans, inBytes, recordLength, emptyRows, lineRule }: FixedShape): Cutter {
  return (bytes, from, atEnd, mostRows) => {
    const table = cellTable(spans.length, Math.min(mostRows, bytes.length - from));
    const { cells, rows: capacity } = table;
    const direct = inBytes || isAscii(bytes);
    const advance = (at: number, limit: number, count: number) =>
      direct ? at + count : skipCharacters(bytes, at, limit, count);
    const faults: Fault[] = [];
    const gaps: number[] = [];
    let ending: Records["ending"] = "bytes";
    let count = 0;
    let end = from;
    let endLine = 0;

    while (end < bytes.length) {
      const wanted = recordLength ? advance(end, bytes.length, recordLength) : findLineEnd(bytes, end);
      const lineEnd = Math.min(wanted, bytes.length);
      const next = recordLength && lineEnd < bytes.length ? lineEnd : afterLineEnd(bytes, lineEnd, atEnd);
      if (next < 0) break;
      const verdict = lineRule?.(bytes, end, lineEnd) ?? "keep";
      if (count === capacity || verdict === "stop") {
        ending = count === capacity ? "full" : "stop";
        break;
      }
      let filled = end;
      while (filled < lineEnd && bytes[filled] <= SPACE) filled++;
      const onlySpace = filled === lineEnd && (emptyRows === "skip" || emptyRows === "between" || wanted > lineEnd);
      if (verdict === "keep" && !onlySpace && (lineEnd > end || emptyRows === "keep")) {
        let slot = count;
        let at = end;
        let place = 0;
        let split = false;
        cells[slot] = endLine;
        for (const span of spans) {
          const start =
            span.start >= place ? advance(at, lineEnd, span.start - place) : advance(end, lineEnd, span.start);
          at = Math.min(lineEnd, advance(start, lineEnd, span.width));
          place = span.start + span.width;
          const cutsCharacter =
            inBytes &&
            start < at &&
            (continuesCharacter(bytes[start]) || (at < lineEnd && continuesCharacter(bytes[at])));
          split ||= cutsCharacter;
          cells[(slot += capacity)] = start < at && !cutsCharacter ? start : -1;
          cells[(slot += capacity)] = start < at && !cutsCharacter ? at : -1;
        }
        if (split)
          faults.push({ row: count, kind: "split", cells: spans.length, text: bytes.toString("utf8", end, lineEnd) });
        count++;
      } else if (verdict === "keep") gaps.push(count);
      end = next;
      endLine++;
    }
    return toRecords(bytes, table, { count, faults, gaps, empties: [], padding: 0, end, endLine, ending });
  };
}
