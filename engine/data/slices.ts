import { isAscii } from "node:buffer";

/** Values as ranges of one buffer, which other columns may share. Text is valid UTF-8. Null is -1 to -1. */
export interface Slices {
  readonly bytes: Buffer;
  readonly starts: Int32Array;
  readonly ends: Int32Array;
}

/** From this length on, a native copy repays the cost of calling it. */
const LONG_COPY = 96;

/** Copies a range of bytes, and returns the position after it. */
export function copyBytes(from: Uint8Array, start: number, end: number, to: Uint8Array, at: number): number {
  if (end - start >= LONG_COPY) {
    copyNatively(from, start, end - start, to, at);
    return at + end - start;
  }
  while (start < end) to[at++] = from[start++];
  return at;
}

export const viewOf = (bytes: ArrayBufferView) => new DataView(bytes.buffer, bytes.byteOffset, bytes.byteLength);

export function copyNatively(
  from: ArrayBufferView,
  start: number,
  length: number,
  to: ArrayBufferView,
  at: number,
): void {
  new Uint8Array(to.buffer, to.byteOffset + at).set(new Uint8Array(from.buffer, from.byteOffset + start, length));
}

/** For loops over many values, which repay making the views: it copies four bytes at a time. */
export function copyRange(from: DataView, start: number, length: number, to: DataView, at: number): void {
  if (length < 4) {
    for (let offset = 0; offset < length; offset++) to.setUint8(at + offset, from.getUint8(start + offset));
  } else if (length < LONG_COPY * 2) {
    const last = length - 4;
    for (let offset = 0; offset < last; offset += 4)
      to.setInt32(at + offset, from.getInt32(start + offset, true), true);
    to.setInt32(at + last, from.getInt32(start + last, true), true);
  } else copyNatively(from, start, length, to, at);
}

/** Whether a range of `source` also stands at a position of `view`, which has room for it there. */
export function hasRangeAt(view: DataView, at: number, source: DataView, start: number, end: number): boolean {
  if (end - start < 4) {
    for (; start < end; start++, at++) if (view.getUint8(at) !== source.getUint8(start)) return false;
    return true;
  }
  let difference = view.getInt32(at + end - start - 4, true) ^ source.getInt32(end - 4, true);
  for (; start + 4 < end; start += 4, at += 4) difference |= view.getInt32(at, true) ^ source.getInt32(start, true);
  return difference === 0;
}

export const LONG_WORD = 8;

/**
 * As `copyRange`, for a buffer that is filled from its start on: it may also write the few bytes after the range.
 * `roomy` says that both buffers have a long word to spare. It copies floats, unless their bits make no number and so may change.
 */
export function copyOnward(
  from: DataView,
  start: number,
  end: number,
  to: DataView,
  at: number,
  roomy: boolean,
): number {
  const next = at + end - start;
  if (!roomy || end - start >= LONG_COPY * 4) {
    copyRange(from, start, end - start, to, at);
    return next;
  }
  for (; start < end; start += LONG_WORD, at += LONG_WORD) {
    const word = from.getFloat64(start, true);
    if (Number.isNaN(word)) {
      to.setInt32(at, from.getInt32(start));
      to.setInt32(at + 4, from.getInt32(start + 4));
    } else to.setFloat64(at, word, true);
  }
  return next;
}

export function usedBytes({ starts, ends }: Slices): number {
  let total = 0;
  for (let row = 0; row < starts.length; row++) total += ends[row] - starts[row];
  return total;
}

export function longestOf({ starts, ends }: Slices): number {
  let longest = 0;
  for (let row = 0; row < starts.length; row++) longest = Math.max(longest, ends[row] - starts[row]);
  return longest;
}

export function hasEmpty(starts: Int32Array, ends: Int32Array): boolean {
  for (let row = 0; row < starts.length; row++) if (ends[row] <= starts[row] && starts[row] >= 0) return true;
  return false;
}

/** Adds the length of each value to its row's size. */
export function addLengths(sizes: Int32Array, { starts, ends }: Slices): void {
  for (let row = 0; row < sizes.length; row++) sizes[row] += ends[row] - starts[row];
}

/** Copies the values back to back into `to`, from its row `firstRow` and its byte `at`, after which it holds nothing yet. Returns the next byte. */
export function copySlices({ bytes, starts, ends }: Slices, to: Slices, firstRow: number, at: number): number {
  const { starts: toStarts, ends: toEnds } = to;
  const fromView = viewOf(bytes);
  const toView = viewOf(to.bytes);
  const lastFrom = bytes.length - LONG_WORD;
  const lastTo = to.bytes.length - LONG_WORD;
  for (let row = 0; row < starts.length; row++) {
    const start = starts[row];
    if (start < 0) {
      toStarts[firstRow + row] = toEnds[firstRow + row] = -1;
    } else {
      toStarts[firstRow + row] = at;
      const end = ends[row];
      at = copyOnward(fromView, start, end, toView, at, end <= lastFrom && at + end - start <= lastTo);
      toEnds[firstRow + row] = at;
    }
  }
  return at;
}

export function allocateSlices(rows: number, bytes: number): Slices {
  return { bytes: Buffer.allocUnsafeSlow(bytes), starts: new Int32Array(rows), ends: new Int32Array(rows) };
}

/** The values of all the parts, back to back in a buffer of their own. */
export function joinSlices(parts: readonly Slices[]): Slices {
  const joined = allocateSlices(
    parts.reduce((rows, part) => rows + part.starts.length, 0),
    parts.reduce((bytes, part) => bytes + usedBytes(part), 0),
  );
  let row = 0;
  let at = 0;
  for (const part of parts) {
    at = copySlices(part, joined, row, at);
    row += part.starts.length;
  }
  return joined;
}

/** The bytes of all the values in turn. Values that follow one another in their buffer need no copy. */
export function joinedBytes(slices: Slices): Buffer {
  const { bytes, starts, ends } = slices;
  let row = 1;
  while (row < starts.length && starts[row] === ends[row - 1]) row++;
  return row === starts.length ? bytes.subarray(starts[0], ends[row - 1]) : joinSlices([slices]).bytes;
}

/** Decodes a column with one native call and cuts each value from the result, which is several times faster than a call a value. */
export function stringReader(slices: Slices): (row: number) => string | null {
  const { bytes, starts, ends } = joinSlices([slices]);
  const text = bytes.toString("latin1");
  const allAscii = isAscii(bytes);
  return (row) => {
    const start = starts[row];
    const end = ends[row];
    let bits = 0;
    for (let at = start; !allAscii && at < end; at++) bits |= bytes[at];
    return start < 0 ? null : bits < 0x80 ? text.slice(start, end) : bytes.toString("utf8", start, end);
  };
}

export function slicesToStrings(slices: Slices): (string | null)[] {
  const read = stringReader(slices);
  const strings = new Array<string | null>(slices.starts.length);
  for (let row = 0; row < strings.length; row++) strings[row] = read(row);
  return strings;
}

/** The position after so many UTF-16 units of valid UTF-8. */
function afterUnits(bytes: Buffer, at: number, units: number): number {
  for (; units > 0; units--) {
    const lead = bytes[at];
    at += lead < 0x80 ? 1 : lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;
    if (lead >= 0xf0) units--;
  }
  return at;
}

/** Short values are encoded with one native call, which is about twice as fast as one by one. */
export function stringsToSlices(strings: readonly (string | null)[]): Slices {
  let characters = 0;
  for (let row = 0; row < strings.length; row++) characters += strings[row]?.length ?? 0;
  const isLong = characters > strings.length * LONG_COPY * 2;
  let bytes = isLong ? Buffer.allocUnsafeSlow(characters * 3) : Buffer.from(strings.join(""));
  const allAscii = bytes.length === characters;
  // Half a surrogate pair at the end of one value must not find its other half in the next.
  if (!isLong && !allAscii && strings.some((text) => text?.isWellFormed() === false))
    bytes = Buffer.from(strings.map((text) => text?.toWellFormed()).join(""));
  const starts = new Int32Array(strings.length);
  const ends = new Int32Array(strings.length);
  let at = 0;
  for (let row = 0; row < strings.length; row++) {
    const text = strings[row];
    starts[row] = text === null ? -1 : at;
    if (text !== null)
      at = isLong ? at + bytes.write(text, at) : allAscii ? at + text.length : afterUnits(bytes, at, text.length);
    ends[row] = text === null ? -1 : at;
  }
  return { bytes: bytes.subarray(0, at), starts, ends };
}

/** Writes UTF-8, for which `to` needs room of three bytes a character. Returns the position after it. */
export function writeText(text: string, to: Buffer, at: number): number {
  if (text.length >= LONG_COPY) return at + to.write(text, at);
  for (let index = 0; index < text.length; index++) {
    const code = text.charCodeAt(index);
    if (code >= 0x80) return at + to.write(text, at);
    to[at + index] = code;
  }
  return at + text.length;
}
