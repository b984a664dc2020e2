import { isHeader } from "../tables/find-header.ts";
import { columnNames } from "../detection/match-columns.ts";
import type { InputField, InputSettings } from "./input-settings.ts";
import { isRule } from "./line-rules.ts";

/** A line that holds anything, and its number from 1. */
export interface Line {
  number: number;
  /** One for each place. Where places are bytes, the further ones of a character are empty. */
  characters: string[];
}

type Span = [start: number, end: number];

/** Titles, and a header with a rule below it, are looked for this far down. */
const MOST_ABOVE = 10;
/** Added to the last field where lines differ in length, as one beyond the sample may be longer yet. */
const SPARE_WIDTH = 200;

const textIn = ({ characters }: Line, [start, end]: Span) => characters.slice(start, end).join("").trim();

/** The runs of places that some line fills. */
function filledSpans(lines: readonly Line[]): Span[] {
  const filled: boolean[] = [];
  for (const { characters } of lines) characters.forEach((each, place) => (filled[place] ||= each !== " "));
  const picture = filled.map((each) => (each ? "x" : " ")).join("");
  return [...picture.matchAll(/x+/g)].map(({ index, 0: run }) => [index, index + run.length]);
}

/** The position of the table's first line, and that of a rule below its header or else -1. */
function findStart(lines: readonly Line[], { skipLines }: InputSettings): { first: number; rule: number } {
  const top = lines.slice(0, skipLines === undefined ? MOST_ABOVE : 2);
  const rule = top.findIndex(({ characters }, index) => index > 0 && isRule(characters.join("")));
  if (rule > 0 || skipLines !== undefined) return { first: Math.max(0, rule - 1), rule };
  // A title is set apart from the rows, and runs across their columns or is far shorter.
  const gap = top.findIndex(({ number }, index) => index > 0 && number > top[index - 1].number + 1);
  const isTitle = gap > 0 && filledSpans(lines.slice(0, gap)).length !== filledSpans(lines.slice(gap)).length;
  return { first: isTitle && gap * 2 < lines.length ? gap : 0, rule };
}

/** The fields of fixed-width lines, which end where all of them have a space, and the lines above the first row. */
export function detectWidths(lines: readonly Line[], settings: InputSettings) {
  if (lines.length === 0) return { fields: [] };
  const { first, rule } = findStart(lines, settings);
  const table = lines.slice(first);
  const found = filledSpans(table);
  const sample = table
    .slice(0, 21)
    .map((line) => ({ number: line.number, cells: found.map((span) => textIn(line, span)), beforeGap: false }));
  const headed = rule > 0 || (settings.header ?? isHeader(sample, 0) ?? true);
  const rows = lines.slice(rule > 0 ? rule + 1 : first + Number(headed));
  // Words that happen to line up make no column without a heading, nor does a word of a heading without values.
  const spans: Span[] = [];
  for (const span of found) {
    const stands = !headed || (textIn(table[0], span) !== "" && rows.some((row) => textIn(row, span)));
    const last = spans.at(-1);
    if (last && !stands && span[0] - last[1] === 1) last[1] = span[1];
    else spans.push(span);
  }
  // The room before a column is its own if its values grow to the left.
  const growsLeft = (span: Span) =>
    rows.some((row) => row.characters[span[0]] === " " && textIn(row, span)) &&
    rows.every((row) => !textIn(row, span) || (row.characters[span[1] - 1] ?? " ") !== " ");
  const starts = spans.map((span, index) => (index === 0 ? 0 : growsLeft(span) ? spans[index - 1][1] : span[0]));
  const lengths = new Set(rows.map(({ characters }) => characters.length));
  const end = Math.max(spans.at(-1)![1], ...lengths) + (lengths.size > 1 ? SPARE_WIDTH : 0);
  const fields = columnNames(spans.map((span) => (headed ? textIn(table[0], span) : null))).map(
    (name, index): InputField => ({ name, type: "text", width: (starts[index + 1] ?? end) - starts[index] }),
  );
  const skipLines = rule > 0 ? lines[rule].number : table[0].number - 1;
  return { fields, header: headed && rule < 0, skipLines };
}
