import { looksLikeNumber } from "../detection/detect-number.ts";
import type { Cells } from "./sample-row.ts";
import { isFilled } from "./sample-row.ts";

export const isAmount = (cell: Cells[number]) => isFilled(cell) && looksLikeNumber(cell.trim());

/** A number as it reads with a decimal point, and with a decimal comma. */
export function readings(cell: Cells[number]): [point: number, comma: number] {
  const plain = Number(cell ?? 0);
  if (Number.isFinite(plain)) return [plain, cell?.at(-4) === "." ? Math.round(plain * 1000) : plain];
  if (!isAmount(cell)) return [0, 0];
  const text = cell!;
  const sign = /[-−(]/.test(text.replace(/e-/i, "")) ? -1 : 1;
  const read = (digits: string) => sign * Number(digits) || 0;
  return [read(text.replace(/[^\d.]/g, "")), read(text.replace(/[^\d,]/g, "").replace(",", "."))];
}

export function isSum(value: number, sum: number): boolean {
  // Beyond the safe integers, a long id seems the same with a short one added.
  if (Number.isInteger(value) && Number.isInteger(sum))
    return value === sum && value !== 0 && Number.isSafeInteger(sum);
  // A report rounds each amount, and its total apart from them.
  const rounding = Math.min(0.025, Math.abs(value) / 1000);
  return value !== 0 && Math.abs(sum - value) <= rounding + Math.abs(value) * 1e-12;
}

/** Whether a number is written as no amount is, but as a phone number or a long id. */
export const isDigitCode = (cell: Cells[number]) => /^(0\d+|\+\d{7,}|-?\d{16,})$/.test(cell ?? "");

/** About one in so many numbers of this size and roundness is this one: 12345 for `123.45`, and 5 for `500.00`. */
export const rarity = (cell: string) => Number(cell.replace(/\D/g, "").replace(/0+$/, ""));

/** Small whole numbers often add up by chance. */
export const isSmall = (cell: string) => /^-?\d\d?$/.test(cell);

/** Whether a row holds nothing but numbers and dashes, beside its label. */
export const isWordless = (cells: Cells, label: number) =>
  cells.every((cell, column) => column === label || !isFilled(cell) || isAmount(cell) || /^\s*[-–—]+\s*$/.test(cell));
