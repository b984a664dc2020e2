import type { ByteWriter } from "hyparquet-writer/src/bytewriter.js";

/** Numbers are packed in groups of so many, and no fewer equal ones make a run. */
const GROUP = 8;

/** The start of the first group from `at` on whose numbers are all equal, or else the end. */
function nextRun(numbers: Int32Array, at: number): number {
  for (; at + GROUP <= numbers.length; at += GROUP) {
    let difference = 0;
    for (let index = at + 1; index < at + GROUP; index++) difference |= numbers[index] ^ numbers[at];
    if (difference === 0) return at;
  }
  return numbers.length;
}

function endOfRun(numbers: Int32Array, start: number): number {
  let end = start + GROUP;
  while (end < numbers.length && numbers[end] === numbers[start]) end++;
  return end;
}

/** Needs four bytes to spare. `width` is at most 24. */
function pack(numbers: Int32Array, start: number, end: number, width: number, view: DataView, at: number): void {
  for (let index = start, held = 0, bits = 0; index < end; index++) {
    held |= numbers[index] << bits;
    view.setInt32(at, held, true);
    bits += width;
    at += bits >> 3;
    held >>>= bits & ~7;
    bits &= 7;
  }
}

/** Writes numbers as runs of one value and runs of `width` bits each. */
export function appendRuns(writer: ByteWriter, numbers: Int32Array, width: number): void {
  for (let at = 0; at < numbers.length;) {
    const run = nextRun(numbers, at);
    if (run > at) {
      const groups = Math.ceil((run - at) / GROUP);
      writer.appendVarInt((groups << 1) | 1);
      const bytes = new Uint8Array(groups * width + 4);
      pack(numbers, at, run, width, new DataView(bytes.buffer), 0);
      writer.appendBytes(bytes.subarray(0, groups * width));
    }
    if (run === numbers.length) return;
    at = endOfRun(numbers, run);
    writer.appendVarInt((at - run) << 1);
    for (let bits = 0; bits < width; bits += 8) writer.appendUint8((numbers[run] >> bits) & 0xff);
  }
}
