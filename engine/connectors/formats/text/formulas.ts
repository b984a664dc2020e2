import type { Failure } from "../../../../shared/run.ts";
import { SettingError, withFixes } from "../../../base/errors.ts";
import type { Slices } from "../../../data/slices.ts";
import type { Reject } from "../../../data/value.ts";
import type { Remedy } from "../../../sdk/step.ts";

const CODE = "SPREADSHEET_FORMULA";

/** An equals sign with something to work out, unlike `=` or `====`. */
const EQUATION = /^\s*=[^\p{L}\p{N}"]*[\p{L}\p{N}"]/u;
const SIGNED = /^\s*[-+@]/;
/** A function's name and bracket, at the start or after an operator. */
const CALL = /[-+@*/^&=<>(,;]\s*[\p{L}_][\p{L}\d_.]*\(/u;
/** As in `cmd|' /C calc'!A0` and `Sheet2!A1`. */
const OUTSIDE_REFERENCE = /^[^|]*\|.*!\s*[\w'$]|[\w\]']!\$?[a-z]{1,3}\$?\d/is;
const NUMBER = /^\s*[-+]?[\d.,]+(e[-+]?\d+)?%?\s*$/i;
const CELL = /\$?\b[a-z]{1,3}\$?\d+\b/gi;
/** Digits, with the marks and the extension that telephone numbers have. */
const PHONE = /^\s*\+[\d\s()./-]*((x|ext\.?)\s*\d+\s*)?$/i;

/** Whether a spreadsheet would run this text. Negative numbers, telephone numbers, `@names` and dashed lists are not. */
function isFormula(text: string): boolean {
  if (EQUATION.test(text)) return true;
  if (!SIGNED.test(text) || NUMBER.test(text) || PHONE.test(text)) return false;
  if (CALL.test(text) || OUTSIDE_REFERENCE.test(text)) return true;
  // What is left is a sum, as in `-2+3` and `+A1*2`, or else words.
  const sum = text.replace(CELL, "(1)");
  return (
    /^\s*[-+][-+*/^&%=<>():.,\d\s]*$/.test(sum) &&
    /\d/.test(sum) &&
    (sum !== text || /[\d)%]\s*[-+*/^&=<>]\s*[-+(\d]/.test(sum))
  );
}

const mayStartFormula = new Uint8Array(256);
for (const byte of Buffer.from("=+-@ \t\r\n")) mayStartFormula[byte] = 1;

/** The next row from `row` on that is worth decoding: its first byte may start a formula, and more than a number follows. */
function nextSuspect({ bytes, starts, ends }: Slices, row: number): number {
  for (; row < starts.length; row++) {
    let at = starts[row];
    if (at < 0 || mayStartFormula[bytes[at]] === 0) continue;
    const end = ends[row];
    while (at < end && bytes[at] <= 0x20) at++;
    if (at === end || mayStartFormula[bytes[at]] === 0) continue;
    if (bytes[at] === 0x3d) return row;
    for (at++; at < end; at++)
      if (bytes[at] > 0x39 || (bytes[at] < 0x30 && bytes[at] !== 0x2e && bytes[at] !== 0x20)) return row;
  }
  return row;
}

const ADVICE = 'Set "The file is for a spreadsheet" (guardFormulas) to Yes, or to No if a program reads it';

export function rejectFormulas(texts: Slices, field: string, reject: Reject): void {
  for (let row = nextSuspect(texts, 0); row < texts.starts.length; row = nextSuspect(texts, row + 1)) {
    const value = texts.bytes.toString("utf8", texts.starts[row], texts.ends[row]);
    if (isFormula(value))
      reject(row, { field, value, code: CODE, reason: `would run as a formula in a spreadsheet. ${ADVICE}` });
  }
}

const choices = [
  { label: "Write it for a spreadsheet", settings: { guardFormulas: true } },
  { label: "Write it for a program", settings: { guardFormulas: false } },
];

export function refuseFormulaHeading(heading: string): void {
  if (!isFormula(heading)) return;
  const message = `The heading "${heading}" would run as a formula in a spreadsheet. ${ADVICE}`;
  throw withFixes(new SettingError("guardFormulas", message), choices);
}

export function formulaRemedies([first]: Failure[]): Remedy[] {
  if (first.code !== CODE) return [];
  const cures = ({ code }: Failure) => code === CODE;
  return choices.map((choice) => ({ ...choice, message: "hold a formula", cures }));
}

/** Text that a spreadsheet shows as it is. */
export const guarded = (text: string | null) =>
  text !== null && (/^[=+\-@\t\r]/.test(text) || isFormula(text)) ? `'${text}` : text;
