/* The forms that plainly written numbers have, as bits. A mask writes all numbers of a form as they were read, or none. */
import type { AsRead } from "../as-read.ts";
import { decimalsByNote } from "../written-decimals.ts";
import type { NumberMask } from "./number-mask.ts";

const ZERO = 48;

/** A float gives back the digits of a number that is no longer than this, without its sign. */
export const MOST_BARE_BYTES = 15;
const MOST_SCALE = MOST_BARE_BYTES - 2;

export const formOf = (scale: number, endsInZero: boolean) => 1 << (2 * scale + (endsInZero ? 1 : 0));
/** It is -1 for no form, and more than any scale for the three below. */
export const scaleOfForm = (form: number) => (31 - Math.clz32(form)) >> 1;
/** As in `0.5`. */
export const ZERO_BEFORE_POINT = 1 << 28;
/** As in `007`, `.5` and `-0`. */
export const ODD_FORM = 1 << 29;
/** It has more decimals than any other form, up to `MOST_LONG_SCALE`, and the last is no zero. */
const LONG_FORM = 1 << 30;
export const MOST_LONG_SCALE = 22;

export const formOfLong = (scale: number, endsInZero: boolean) =>
  scale <= MOST_SCALE ? formOf(scale, scale > 0 && endsInZero) : endsInZero ? ODD_FORM : LONG_FORM;

/** Whether each cell has the decimals that its note, or else the mask, asks for. */
function fitsNotes({ bytes, starts, ends }: AsRead["cells"], notes: Int8Array, point: number, fewest: number): boolean {
  for (let row = 0; row < starts.length; row++) {
    if (starts[row] < 0) continue;
    const last = ends[row] - 1;
    let at = last;
    while (at > starts[row] && bytes[at] !== point) at--;
    const scale = at > starts[row] ? last - at : 0;
    const wanted = notes[row] === 0 ? fewest : decimalsByNote(notes[row], fewest);
    if (wanted > scale || (wanted < scale && bytes[last] === ZERO)) return false;
  }
  return true;
}

/** Tells whether a mask writes the numbers of a column as they were read. */
export function formsKeeper(mask: NumberMask, heedsNotes: boolean): ((read: AsRead) => boolean) | undefined {
  const { fewestWhole, fewestDecimals, mostDecimals } = mask;
  const hasAffixes = [...mask.positive, ...mask.negative].join("|") !== "||-|";
  if (hasAffixes || mask.group > 0 || mask.exponentDigits > 0 || mask.alwaysPoint || fewestWhole > 1) return undefined;
  let kept =
    (fewestWhole === 1 ? ZERO_BEFORE_POINT : 0) | (fewestDecimals <= MOST_SCALE ? formOf(fewestDecimals, true) : 0);
  for (let scale = fewestDecimals; scale <= Math.min(mostDecimals, MOST_SCALE); scale++) kept |= formOf(scale, false);
  if (fewestDecimals <= MOST_SCALE && mostDecimals >= MOST_LONG_SCALE) kept |= LONG_FORM;
  return ({ cells, numbers }) => {
    if (!numbers) return false;
    const { pattern, forms } = numbers.spelt;
    if (pattern !== mask.point && forms > formOf(0, false)) return false;
    if (!heedsNotes || !numbers.decimals) return (forms & ~kept) === 0;
    return (forms & ODD_FORM) === 0 && fitsNotes(cells, numbers.decimals, pattern.charCodeAt(0), fewestDecimals);
  };
}
