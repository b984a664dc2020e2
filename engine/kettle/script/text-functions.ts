import { optionalText } from "../../compute/script/optional-text.ts";

/** What Java counts as white space, which leaves out the no-break spaces. */
// oxlint-disable-next-line no-control-regex
const SPACE = /[\t-\r\x1c-\x20\u1680\u2000-\u2006\u2008-\u200a\u2028\u2029\u205f\u3000]/;
const ASCII_SPACE = /[\t-\r ]/;

function trimmed(text: string, space: RegExp, sides: "start" | "end" | "both"): string {
  let start = 0;
  let end = text.length;
  while (sides !== "end" && start < end && space.test(text[start])) start++;
  while (sides !== "start" && end > start && space.test(text[end - 1])) end--;
  return text.slice(start, end);
}

/** The filler is never cut, so the result may be longer than was asked for. */
function filling(text: string, filler: unknown, length: unknown): string {
  const each = optionalText(filler) ?? "";
  return each && each.repeat(Math.max(0, Math.ceil((Number(length) - text.length) / each.length)));
}

/** The built-in functions for text that work otherwise in Kettle. */
export const kettleTextFunctions: Record<string, (...given: unknown[]) => string> = {
  trim: (text) => trimmed(String(text), SPACE, "both"),
  ltrim: (text) => trimmed(String(text), ASCII_SPACE, "start"),
  rtrim: (text) => trimmed(String(text), ASCII_SPACE, "end"),
  lpad: (text, filler, length) => filling(String(text), filler, length) + String(text),
  rpad: (text, filler, length) => String(text) + filling(String(text), filler, length),
};
