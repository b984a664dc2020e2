import type { Failure } from "../../../shared/run.ts";
import type { AsRead } from "../as-read.ts";
import type { NumberColumn, NumberType } from "../number-column.ts";
import type { Slices } from "../slices.ts";

export type Fault = Pick<Failure, "reason" | "code">;

export interface ByteReader {
  /** Parses the bytes into a row that is still null, or says why it cannot. */
  (bytes: Buffer, start: number, end: number, column: NumberColumn, row: number): Fault | undefined;
  /**
   * Does the same for the everyday values of a column in one tight loop. Tells whether it left any others null, and if
   * not, may note how the column was `spelt`.
   */
  everyday?(cells: Slices, column: NumberColumn): boolean;
}

export interface ByteWriter {
  /** The most bytes that any one value of the column needs. */
  mostBytes(column: NumberColumn): number;
  /** Writes a value that is not null as UTF-8, and returns the position after it. */
  write(column: NumberColumn, row: number, out: Buffer, at: number): number;
  /** Whether it would write just the bytes that a column was read from. */
  keeps?(read: AsRead): boolean;
}

export const misspelt: Record<NumberType, Fault> = {
  integer: { reason: "is not an integer", code: "NOT_AN_INTEGER" },
  decimal: { reason: "is not a decimal", code: "NOT_A_DECIMAL" },
  float: { reason: "is not a number", code: "NOT_A_NUMBER" },
  boolean: { reason: "is not a boolean", code: "NOT_A_BOOLEAN" },
  date: { reason: "is not a date", code: "NOT_A_DATE" },
  datetime: { reason: "is not a date and time", code: "NOT_A_DATETIME" },
  instant: { reason: "is not an instant", code: "NOT_AN_INSTANT" },
};

export const hasFraction: Fault = { reason: "is not a whole number", code: "NOT_AN_INTEGER" };

export const maskError = (mask: string, fault: string) => new Error(`The mask "${mask}" ${fault}`);

export function hasBytesAt(bytes: Uint8Array, at: number, end: number, wanted: Uint8Array): boolean {
  if (at + wanted.length > end) return false;
  for (let index = 0; index < wanted.length; index++) if (bytes[at + index] !== wanted[index]) return false;
  return true;
}

export function putBytes(from: Uint8Array, out: Uint8Array, at: number): number {
  for (let index = 0; index < from.length; index++) out[at++] = from[index];
  return at;
}

export const digitPairs = Buffer.from(Array.from({ length: 100 }, (_, pair) => String(pair).padStart(2, "0")).join(""));

/** As `putDigits`, for a value below 2^31. */
export function putFewDigits(value: number, width: number, out: Uint8Array, at: number): number {
  let rest = value | 0;
  let count =
    rest < 1e4
      ? rest < 100
        ? rest < 10
          ? rest === 0
            ? 0
            : 1
          : 2
        : rest < 1e3
          ? 3
          : 4
      : rest < 1e6
        ? rest < 1e5
          ? 5
          : 6
        : 7;
  if (rest >= 1e7) count = rest < 1e8 ? 8 : rest < 1e9 ? 9 : 10;
  const end = at + (count > width ? count : width);
  let place = end;
  while (place - at >= 2) {
    const hundreds = (rest / 100) | 0;
    const pair = (rest - hundreds * 100) << 1;
    out[--place] = digitPairs[pair + 1];
    out[--place] = digitPairs[pair];
    rest = hundreds;
  }
  if (place > at) out[at] = 48 + rest;
  return end;
}

/** Writes a safe integer that is not negative, with zeros before it up to `width`. */
export function putDigits(value: number, width: number, out: Uint8Array, at: number): number {
  if (value < 1e9) return putFewDigits(value, width, out, at);
  const high = Math.floor(value / 1e9);
  return putFewDigits(value - high * 1e9, 9, out, putFewDigits(high, width - 9, out, at));
}

/** Code that writes a value below 100 as two digits. It needs `digitPairs` and a variable `pair`. */
export const pairCode = (value: string) =>
  `pair = (${value}) << 1; out[at++] = digitPairs[pair]; out[at++] = digitPairs[pair + 1];`;

/** Code that writes some text. */
export const bytesCode = (text: string) => [...Buffer.from(text)].map((byte) => `out[at++] = ${byte};`).join(" ");

/** Finds which of some words stands at a position, in any letter case. The longest wins. */
export class Words {
  /** The value of the word that `read` last found. */
  value = 0;
  readonly #byFirstByte: { small: Buffer; capital: Buffer; value: number }[][] = Array.from({ length: 256 }, () => []);

  constructor(words: [word: string, value: number][]) {
    for (const [word, value] of words.toSorted((a, b) => b[0].length - a[0].length)) {
      const small = Buffer.from(word.toLowerCase());
      const capital = Buffer.from(word.toUpperCase());
      const spelt = Buffer.from(word);
      const forms =
        small.length === capital.length
          ? [[small, capital]]
          : [
              [small, small],
              [capital, capital],
              [spelt, spelt],
            ];
      for (const [lower, upper] of word === "" ? [] : forms) {
        for (const first of new Set([lower[0], upper[0]]))
          this.#byFirstByte[first].push({ small: lower, capital: upper, value });
      }
    }
  }

  /** The position after the word, or -1. */
  read(bytes: Uint8Array, at: number, end: number): number {
    if (at >= end) return -1;
    for (const { small, capital, value } of this.#byFirstByte[bytes[at]]) {
      if (at + small.length > end) continue;
      let same = 1;
      while (same < small.length && (bytes[at + same] === small[same] || bytes[at + same] === capital[same])) same++;
      if (same < small.length) continue;
      this.value = value;
      return at + same;
    }
    return -1;
  }
}

/** Builds a function from code that holds only numbers and fixed names. `scope` gives it everything else. */
export function generated<Made>(scope: Record<string, unknown>, code: string): Made {
  // oxlint-disable-next-line typescript/no-implied-eval
  return new Function(...Object.keys(scope), `"use strict"; return ${code}`)(...Object.values(scope)) as Made;
}
