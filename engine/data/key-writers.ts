import type { NumberColumn } from "./number-column.ts";
import type { Slices } from "./slices.ts";
import { viewOf } from "./slices.ts";
import type { TextColumn } from "./text-column.ts";
import type { Wide } from "./value.ts";

/** Writes one column into the keys of all rows. */
export interface KeyWriter {
  /** Adds to each row's size the most bytes that `write` may touch. */
  measure(sizes: Int32Array): void;
  /** Appends each row's value to that row's key, and advances the key's end position. */
  write(bytes: Buffer, view: DataView, ends: Int32Array): void;
}

const NUMBER_BYTES = 9;
const MIDDLE = 0x80;
const BEYOND_ALL_TIMES = 2n ** 63n - 1n;

function addToAll(sizes: Int32Array, bytes: number): void {
  for (let row = 0; row < sizes.length; row++) sizes[row] += bytes;
}

/* A loop over rows has a function of its own, as V8 compiles a closure again for each batch. */

function writeWholes(
  { values, wide }: NumberColumn,
  nullByte: number,
  bytes: Buffer,
  view: DataView,
  ends: Int32Array,
): void {
  for (let row = 0; row < values.length; row++) {
    const value = values[row];
    const at = ends[row];
    if (value !== value) {
      bytes[at] = nullByte;
      ends[row] = at + 1;
      continue;
    }
    const sign = value < 0 ? -1 : 0;
    let high = (Math.abs(value) / 2 ** 32) | 0;
    let low = Math.abs(value) | 0;
    if (wide !== undefined && wide.has(row)) {
      const magnitude = Number.isFinite(value) ? BigInt(wide.get(row)!) * (sign ? -1n : 1n) : BEYOND_ALL_TIMES;
      high = Number(magnitude >> 32n) | 0;
      low = Number(magnitude & 0xffffffffn) | 0;
    }
    const idle = Math.clz32(high === 0 ? low : high) >> 3;
    const size = (high === 0 ? 4 : 8) - idle;
    bytes[at] = sign ? MIDDLE - size : MIDDLE + size;
    view.setInt32(at + 1, ((high === 0 ? low : high) << (idle * 8)) ^ sign);
    if (high !== 0) view.setInt32(at + size - 3, low ^ sign);
    ends[row] = at + 1 + size;
  }
}

/** Integers, times and booleans: a byte for sign and size, then as few bytes as hold the value. */
export const wholeWriter = (column: NumberColumn, nullByte: number): KeyWriter => ({
  measure: (sizes) => addToAll(sizes, NUMBER_BYTES),
  write: (bytes, view, ends) => writeWholes(column, nullByte, bytes, view, ends),
});

/** Text that compares as the magnitude of a number does: the place of its first digit, then its digits. */
function comparableDigits(spelt: string): string {
  const [, whole, fraction = "", exponent = "0"] = /^-?(\d*)(?:\.(\d*))?(?:e(.+))?$/.exec(spelt) ?? ["", "", "", "9e8"];
  const digits = (whole + fraction).replace(/^0+/, "");
  const place = digits || !whole ? 1e9 + digits.length - fraction.length + Number(exponent) : 0;
  return `${String(place).padStart(10, "0")}${digits.replace(/0+$/, "")}.`;
}

/** Tells a wide value from the others that have the same nearest number. */
function tieBreak(value: Wide, nearest: number): Uint8Array {
  if (value === "NaN") return Uint8Array.of(MIDDLE + 1);
  const digits = comparableDigits(String(value));
  const usual = comparableDigits(String(nearest));
  if (digits === usual) return Uint8Array.of(MIDDLE);
  const bytes = Buffer.from(` ${digits}`, "latin1");
  bytes[0] = digits < usual ? MIDDLE - 1 : MIDDLE + 1;
  return String(value).startsWith("-") ? bytes.map((byte) => 0x100 - byte) : bytes;
}

function writeFloats(values: Float64Array, nullByte: number, bytes: Buffer, view: DataView, ends: Int32Array): void {
  for (let row = 0; row < values.length; row++) {
    const value = values[row];
    const at = ends[row];
    if (value !== value) {
      view.setInt32(at, nullByte ? -1 : 0);
      view.setInt32(at + 4, 0);
    } else if (value < 0) {
      view.setFloat64(at, value);
      view.setInt32(at, ~view.getInt32(at));
      view.setInt32(at + 4, ~view.getInt32(at + 4));
    } else view.setFloat64(at, -Math.abs(value));
    bytes[at + 8] = MIDDLE;
    ends[row] = at + NUMBER_BYTES;
  }
}

/** Any kind of number: the bits of the nearest float, then what tells it from others with those bits. */
export function fractionWriter({ values, wide }: NumberColumn, nullByte: number): KeyWriter {
  const unusual = wide?.rows().filter((row) => !wide.isShortest(row, values[row])) ?? [];
  const ties = Array.from(unusual, (row) => ({ row, tie: tieBreak(wide!.get(row)!, values[row]) }));
  return {
    measure(sizes) {
      addToAll(sizes, NUMBER_BYTES);
      for (const { row, tie } of ties) sizes[row] += tie.length - 1;
    },
    write(bytes, view, ends) {
      writeFloats(values, nullByte, bytes, view, ends);
      for (const { row, tie } of ties) {
        bytes.set(tie, ends[row] - 1);
        ends[row] += tie.length - 1;
      }
    },
  };
}

/** Added to each byte of text, which frees 0 for null and 1 for the end of the value. No UTF-8 byte overflows. */
const RAISE = 2;
const RAISE_FOUR = 0x02020202;
const END = 1;
/** The escape byte for binary bytes that would overflow. */
const ESCAPE = 0xfe;

const folded = new Map<number, Uint8Array>();

/** One character's bytes in the case that it is compared in. It stays one character, so "ß" is not "ss". */
function fold(code: number): Uint8Array {
  let bytes = folded.get(code);
  if (!bytes) {
    const given = String.fromCodePoint(code);
    const upper = given.toUpperCase();
    const [lower] = (upper.length === given.length ? upper : given).toLowerCase();
    bytes = Buffer.from(lower);
    folded.set(code, bytes);
  }
  return bytes;
}

function writeFolded(from: Buffer, start: number, end: number, to: Buffer, at: number): number {
  while (start < end) {
    const byte = from[start++];
    if (byte < 0x80) {
      to[at++] = (byte >= 0x41 && byte <= 0x5a ? byte + 0x20 : byte) + RAISE;
      continue;
    }
    const more = byte < 0xe0 ? 1 : byte < 0xf0 ? 2 : 3;
    let code = byte & (0x3f >> more);
    for (let index = 0; index < more; index++) code = (code << 6) | (from[start++] & 0x3f);
    const bytes = fold(code);
    for (let index = 0; index < bytes.length; index++) to[at++] = bytes[index] + RAISE;
  }
  return at;
}

function writeEscaped(from: Buffer, start: number, end: number, to: Buffer, at: number): number {
  for (; start < end; start++) {
    const raised = from[start] + RAISE;
    if (raised >= ESCAPE) to[at++] = ESCAPE;
    to[at++] = raised >= ESCAPE ? from[start] : raised;
  }
  return at;
}

function writeRaised(from: DataView, start: number, end: number, to: DataView, at: number): number {
  const length = end - start;
  if (length < 4) {
    for (let offset = 0; offset < length; offset++) to.setUint8(at + offset, from.getUint8(start + offset) + RAISE);
    return at + length;
  }
  for (let offset = 0; offset < length - 4; offset += 4) {
    to.setInt32(at + offset, (from.getInt32(start + offset, true) + RAISE_FOUR) | 0, true);
  }
  to.setInt32(at + length - 4, (from.getInt32(end - 4, true) + RAISE_FOUR) | 0, true);
  return at + length;
}

/** How the values of a text column are written: by `special` if it is given, and which byte ends a null or an empty one. */
interface TextForm {
  special: typeof writeFolded | undefined;
  nullByte: number;
  emptyByte: number;
}

function measureTexts({ starts, ends }: Slices, growth: number, sizes: Int32Array): void {
  for (let row = 0; row < sizes.length; row++) sizes[row] += (ends[row] - starts[row]) * growth + 1;
}

function writeTexts(slices: Slices, form: TextForm, bytes: Buffer, view: DataView, ends: Int32Array): void {
  const { bytes: from, starts: fromStarts, ends: fromEnds } = slices;
  const { special, nullByte, emptyByte } = form;
  const source = viewOf(from);
  for (let row = 0; row < ends.length; row++) {
    const start = fromStarts[row];
    const end = fromEnds[row];
    const at = special ? special(from, start, end, bytes, ends[row]) : writeRaised(source, start, end, view, ends[row]);
    bytes[at] = start < 0 ? nullByte : start === end ? emptyByte : END;
    ends[row] = at + 1;
  }
}

export function textWriter(
  { slices, type }: TextColumn,
  nullByte: number,
  { ignoreCase = false, emptyIsNull = false },
): KeyWriter {
  const special = type === "binary" ? writeEscaped : ignoreCase ? writeFolded : undefined;
  const form = { special, nullByte, emptyByte: emptyIsNull && type === "text" ? nullByte : END };
  return {
    measure: (sizes) => measureTexts(slices, special ? 2 : 1, sizes),
    write: (bytes, view, ends) => writeTexts(slices, form, bytes, view, ends),
  };
}
