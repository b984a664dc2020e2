import { asText } from "../../../data/column.ts";
import type { Sides } from "../../../data/text-edit.ts";
import {
  changeCase,
  cutTexts,
  joinTexts,
  partOfTexts,
  trimBlanks,
  trimTexts,
  trimWideSpaces,
} from "../../../data/text-edit.ts";
import { holdTexts, textLengths } from "../../../data/text-search.ts";
import { asTextTerm } from "../coerce.ts";
import { ValueError } from "../../../base/errors.ts";
import type { Functions } from "../define.ts";
import { scalar } from "../define.ts";
import { eachRow } from "../each-row.ts";
import type { Computed, Scope, Term } from "../term.ts";
import { constantOf, numbersOf, numberTerm, slicesOf, textTerm } from "../term.ts";
import {
  characterCount,
  demandLength,
  initCap,
  onlyDigits,
  padLeft,
  padRight,
  removeAccents,
  removeDigits,
} from "../text.ts";

const oneText = { text: "text" } as const;

export function joined(terms: Term[], scope: Scope, nulls: "skip" | "spread", separator?: Term): Computed {
  const parts = terms.map((term) => asTextTerm(term, scope));
  return textTerm((batch, reject) =>
    joinTexts(
      parts.map((part) => slicesOf(part, batch, reject)),
      nulls,
      separator && slicesOf(separator, batch, reject),
    ),
  );
}

const casing = (to: "lower" | "upper") => ({
  takes: oneText,
  gives: "text" as const,
  compile: ([text]: Term[]) => textTerm((batch, reject) => changeCase(slicesOf(text, batch, reject), to)),
});

export const trimmed = (text: Computed, sides: Sides, trim = trimTexts) =>
  textTerm((batch, reject) => trim(slicesOf(text, batch, reject), sides));

const trimming = (sides: Sides) => ({
  takes: { text: "text", "characters?": "text" } as const,
  gives: "text" as const,
  compile(terms: Term[], { conventions }: Scope) {
    if (terms.length === 1)
      return trimmed(terms[0], sides, conventions.trimmedSpaces === "unicode" ? trimWideSpaces : trimTexts);
    return eachRow("text", terms, (text: string, unwanted: string) => {
      const characters = Array.from(text);
      const kept = (character: string) => !unwanted.includes(character);
      const start = sides === "right" ? 0 : characters.findIndex(kept);
      return start < 0
        ? ""
        : characters.slice(start, sides === "left" ? undefined : characters.findLastIndex(kept) + 1).join("");
    });
  },
});

const holding = (where: "start" | "end" | "anywhere") => ({
  takes: { text: "text", part: "text" } as const,
  gives: "boolean" as const,
  compile: ([text, part]: Term[]) =>
    numberTerm("boolean", (batch, reject) =>
      holdTexts(slicesOf(text, batch, reject), slicesOf(part, batch, reject), where),
    ),
});

const cut = (text: Term, first: Computed, count = constantOf("float", Infinity)) =>
  textTerm((batch, reject) =>
    cutTexts(slicesOf(text, batch, reject), numbersOf(first, batch, reject), numbersOf(count, batch, reject)),
  );

const positionAt = (text: string, index: number) => (index < 0 ? 0 : characterCount(text.slice(0, index)) + 1);

export default {
  "&": {
    written: "a & b",
    takes: { "values…": "any" },
    help: "Joins values of any type as text. Null adds nothing.",
    example: ["'No. ' & 7 & null", "No. 7"],
    gives: "text",
    compile: (terms, scope) => joined(terms, scope, "skip"),
  },
  "||": {
    written: "a || b",
    takes: { "values…": "any" },
    help: "Joins values as text, as in SQL: null if any of them is.",
    example: ["'No. ' || null", null],
    gives: "text",
    compile: (terms, scope) => joined(terms, scope, "spread"),
  },
  concat: {
    takes: { "values…": "any" },
    help: "Joins values of any type as text. Null adds nothing.",
    example: ["concat('A', '-', 1)", "A-1"],
    knownAs: ["concatenate"],
    gives: "text",
    compile: (terms, scope) => joined(terms, scope, "skip"),
  },
  join: {
    takes: { separator: "text", "values…": "any" },
    help: "Joins the values that are not null, with a separator between them.",
    example: ["join(', ', 'Oslo', null, 'Norway')", "Oslo, Norway"],
    knownAs: ["concat_ws", "textjoin"],
    gives: "text",
    compile: ([separator, ...terms], scope) => joined(terms, scope, "skip", separator),
  },
  length: {
    takes: oneText,
    help: "The number of characters.",
    example: ["length('café')", 4],
    knownAs: ["len", "char_length"],
    gives: "integer",
    compile: ([text]) => numberTerm("integer", (batch, reject) => textLengths(slicesOf(text, batch, reject))),
  },
  is_blank: {
    takes: { value: "any" },
    help: "Whether a value is null, empty text or only spaces.",
    example: ["is_blank('  ')", true],
    knownAs: ["isempty", "is_empty"],
    gives: "boolean",
    compile: ([term]) =>
      numberTerm("boolean", (batch, reject) => {
        const column = term.evaluate(batch, reject);
        const rest = term.type === "text" ? trimTexts(asText(column).slices, "left") : undefined;
        return new Float64Array(batch.length).map((_, row) =>
          Number(rest ? rest.starts[row] === rest.ends[row] : column.isNull(row)),
        );
      }),
  },
  lower: { ...casing("lower"), help: "In small letters.", example: ["lower('École')", "école"] },
  upper: { ...casing("upper"), help: "In capitals.", example: ["upper('Straße')", "STRASSE"] },
  proper: {
    takes: oneText,
    help: "Each word with a capital, and the rest in small letters.",
    example: ["proper('o''NEIL-smith')", "O'Neil-Smith"],
    knownAs: ["initcap", "init_cap", "capitalize"],
    ...scalar("text", initCap),
  },
  trim: {
    ...trimming("both"),
    help: "Without spaces, tabs and line breaks at both ends, or without the given characters.",
    example: ["trim('  a b ')", "a b"],
  },
  trim_blanks: {
    takes: { text: "text" },
    gives: "text",
    compile: ([text]: Term[]) => trimmed(text, "both", trimBlanks),
    help: "Like `trim`, and also without the no-break, zero-width and other spaces that spreadsheets and web pages leave.",
    example: ["trim_blanks('West End' || char(160))", "West End"],
  },
  trim_left: {
    ...trimming("left"),
    help: "Like `trim`, at the start only.",
    example: ["trim_left('0070', '0')", "70"],
    knownAs: ["ltrim"],
  },
  trim_right: {
    ...trimming("right"),
    help: "Like `trim`, at the end only.",
    example: ["trim_right('end..', '.')", "end"],
    knownAs: ["rtrim"],
  },
  contains: {
    ...holding("anywhere"),
    help: "Whether the part is in the text.",
    example: ["contains('red wine', 'win')", true],
  },
  starts_with: {
    ...holding("start"),
    help: "Whether the text starts with the part.",
    example: ["starts_with('DE-1', 'DE')", true],
  },
  ends_with: {
    ...holding("end"),
    help: "Whether the text ends with the part.",
    example: ["ends_with('a.csv', '.txt')", false],
  },
  substring: {
    takes: { text: "text", start: "integer", "length?": "integer" },
    help: "The characters from a position on. The first is 1, and the last -1.",
    example: ["substring('abcdéf', 3, 3)", "cdé"],
    knownAs: ["mid", "substr"],
    gives: "text",
    compile: ([text, start, length]) => cut(text, start, length),
  },
  left: {
    takes: { text: "text", length: "integer" },
    help: "The first characters.",
    example: ["left('abcdéf', 2)", "ab"],
    gives: "text",
    compile: ([text, length]) => cut(text, constantOf("integer", 1), length),
  },
  right: {
    takes: { text: "text", length: "integer" },
    help: "The last characters.",
    example: ["right('abcdéf', 2)", "éf"],
    gives: "text",
    compile: ([text, length]) =>
      textTerm((batch, reject) => {
        const counts = numbersOf(length, batch, reject);
        return cutTexts(
          slicesOf(text, batch, reject),
          counts.map((count) => -count),
          counts,
        );
      }),
  },
  split_part: {
    takes: { text: "text", separator: "text", number: "integer" },
    help: "One of the parts between separators, counting from 1. Null if there are too few.",
    example: ["split_part('ana@example.org', '@', 2)", "example.org"],
    gives: "text",
    compile: ([text, separator, number]) =>
      textTerm((batch, reject) =>
        partOfTexts(
          slicesOf(text, batch, reject),
          slicesOf(separator, batch, reject),
          numbersOf(number, batch, reject),
        ),
      ),
  },
  position: {
    takes: { text: "text", part: "text", "start?": "float" },
    help: "Where the part first occurs, counting from 1; 0 if it does not.",
    example: ["position('a-b-c', '-', 3)", 4],
    knownAs: ["find", "search", "instr", "strpos", "index_of", "indexof"],
    ...scalar("integer", (text: string, part: string, start: number = 1) => {
      const skipped =
        start > 1
          ? Array.from(text)
              .slice(0, start - 1)
              .join("")
          : "";
      return positionAt(text, text.indexOf(part, skipped.length));
    }),
  },
  last_position: {
    takes: { text: "text", part: "text" },
    help: "Where the part last occurs, counting from 1; 0 if it does not.",
    example: ["last_position('a-b-c', '-')", 4],
    ...scalar("integer", (text: string, part: string) => positionAt(text, text.lastIndexOf(part))),
  },
  replace: {
    takes: { text: "text", old: "text", new: "text" },
    help: "With every occurrence of one text replaced by another.",
    example: ["replace('1.2.3', '.', '$')", "1$2$3"],
    knownAs: ["substitute"],
    ...scalar("text", (text: string, old: string, by: string) =>
      old === "" ? text : text.replaceAll(old, by.includes("$") ? () => by : (by as never)),
    ),
  },
  pad_left: {
    takes: { text: "text", length: "float", "filler?": "text" },
    help: "Filled at the start to a length, with spaces or the filler. Longer text is not cut.",
    example: ["pad_left('42', 5, '0')", "00042"],
    knownAs: ["lpad"],
    ...scalar("text", padLeft),
  },
  pad_right: {
    takes: { text: "text", length: "float", "filler?": "text" },
    help: "Filled at the end to a length, with spaces or the filler. Longer text is not cut.",
    example: ["pad_right('ab', 5, '.')", "ab..."],
    knownAs: ["rpad"],
    ...scalar("text", padRight),
  },
  repeat: {
    takes: { text: "text", times: "float" },
    help: "The text, several times over.",
    example: ["repeat('ab', 3)", "ababab"],
    knownAs: ["rept"],
    ...scalar("text", (text: string, times: number) => {
      demandLength(text.length * times);
      return text.repeat(Math.max(0, times));
    }),
  },
  reverse: {
    takes: oneText,
    help: "The characters from last to first.",
    example: ["reverse('abc')", "cba"],
    ...scalar("text", (text: string) => Array.from(text).reverse().join("")),
  },
  only_digits: {
    takes: oneText,
    help: "Without anything but digits.",
    example: ["only_digits('+47 22-11')", "472211"],
    ...scalar("text", onlyDigits),
  },
  remove_digits: {
    takes: oneText,
    help: "Without digits.",
    example: ["remove_digits('A1b2')", "Ab"],
    ...scalar("text", removeDigits),
  },
  remove_accents: {
    takes: oneText,
    help: "Without accents.",
    example: ["remove_accents('Crème')", "Creme"],
    knownAs: ["unaccent"],
    ...scalar("text", removeAccents),
  },
  char: {
    takes: { code: "float" },
    help: "The character with a Unicode number: 9 is a tab and 10 a line feed.",
    example: ["char(233)", "é"],
    knownAs: ["chr"],
    ...scalar("text", (code: number) => {
      const character = String.fromCodePoint(code);
      if (character.isWellFormed()) return character;
      throw new ValueError({ reason: "is only half of a character", code: "NOT_A_CHARACTER" });
    }),
  },
  char_code: {
    takes: oneText,
    help: "The Unicode number of the first character.",
    example: ["char_code('A')", 65],
    knownAs: ["ascii", "code", "unicode"],
    ...scalar("integer", (text: string) => text.codePointAt(0) ?? null),
  },
} satisfies Functions;
