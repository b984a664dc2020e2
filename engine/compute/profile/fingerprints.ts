import type { Column } from "../../data/column.ts";
import { grown } from "../../data/grow.ts";
import type { NumberColumn } from "../../data/number-column.ts";
import type { Slices } from "../../data/slices.ts";
import { viewOf } from "../../data/slices.ts";
import { TextColumn } from "../../data/text-column.ts";

/** The high word of a NaN, which no other number has. */
const NAN_WORD = 0x7ff80000;

let scratch = new Int32Array(0);

/** Spreads each bit over all 32. No two words give the same one, and only 0 gives 0. */
function mixed(word: number): number {
  word = Math.imul(word ^ (word >>> 16), 0x85ebca6b);
  word = Math.imul(word ^ (word >>> 13), 0xc2b2ae35);
  return word ^ (word >>> 16);
}

function printTexts({ bytes, starts, ends }: Slices, prints: Int32Array): void {
  const view = viewOf(bytes);
  for (let row = 0; row < starts.length; row++) {
    const start = starts[row];
    const end = ends[row];
    let one = 0x27d4eb2f;
    let other = end - start + 1;
    let word = 0;
    if (end - start < 4) for (let at = start; at < end; at++) word = (word << 8) | bytes[at];
    else {
      for (let at = start; at + 4 < end; at += 4) {
        one = Math.imul(one ^ view.getInt32(at, true), 0x9e3779b1);
        other = Math.imul(other + (one ^ (one >>> 15)), 0x2c1b3c6d);
        one = (one + (other ^ (other >>> 13))) | 0;
      }
      // The last word may overlap the one before it.
      word = view.getInt32(end - 4, true);
    }
    prints[2 * row] = start < 0 ? 0 : mixed(mixed(one ^ word) ^ other);
    prints[2 * row + 1] = start < 0 ? 0 : other;
  }
}

function printNumbers({ values, wide }: NumberColumn, prints: Int32Array): void {
  const numbers = new Float64Array(prints.buffer, 0, values.length);
  // Adding zero makes one value of 0 and -0.
  for (let row = 0; row < values.length; row++) numbers[row] = values[row] + 0;
  for (let row = 0; row < values.length; row++) {
    const isNull = Number.isNaN(values[row]);
    const low = prints[2 * row];
    prints[2 * row] = isNull ? 0 : mixed(mixed(low) ^ prints[2 * row + 1] ^ NAN_WORD);
    prints[2 * row + 1] = isNull ? 0 : low;
  }
  if (!wide) return;
  const ofWide = new Int32Array(prints.length);
  printTexts(wide.slices, ofWide);
  for (const row of wide.rows()) prints.set(ofWide.subarray(2 * row, 2 * row + 2), 2 * row);
}

/**
 * Two words for each row, which stand for its value. The first is also its hash, and null is two zeros. No two numbers
 * have the same words, and two of 100,000 texts do about once in four billion columns. The next call overwrites them.
 */
export function fingerprintsOf(column: Column): Int32Array {
  scratch = grown(scratch, 2 * column.length);
  const prints = scratch.subarray(0, 2 * column.length);
  if (column instanceof TextColumn) printTexts(column.slices, prints);
  else printNumbers(column, prints);
  return prints;
}
