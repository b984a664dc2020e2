import type { Value } from "../../../data/value.ts";
import type { FunctionDefinition, Functions } from "../define.ts";
import { checked, scalar } from "../define.ts";
import { eachRow } from "../each-row.ts";
import type { RegexOptions } from "../../../base/java-regex.ts";
import { countGroups, javaRegex, quoteRegex, regexReplacer } from "../../../base/java-regex.ts";
import type { Term } from "../term.ts";
import { likeRegex } from "../text.ts";

/**
 * A function of a text and of patterns. Where those are the same for all rows, they are prepared once, and a fault in
 * them is found before the run.
 */
function patterned(gives: "text" | "boolean", prepare: (...patterns: never[]) => (text: string) => Value) {
  return {
    gives,
    lazy: true,
    compile([text, ...patterns]: Term[]) {
      const constants = patterns.map(({ constant }) => constant);
      if (constants.some((constant) => constant === undefined || constant === null))
        return eachRow(gives, [text, ...patterns], (value: string, ...rest: never[]) => prepare(...rest)(value));
      return eachRow(
        gives,
        [text],
        checked(patterns[0], () => prepare(...(constants as never[]))),
      );
    },
  };
}

const textAndPattern = { text: "text", pattern: "text" } as const;

const testing = (regexOf: (pattern: string) => RegExp): Pick<FunctionDefinition, "takes" | "compile"> => ({
  takes: textAndPattern,
  ...patterned("boolean", (pattern: string) => {
    const regex = regexOf(pattern);
    return (text) => regex.test(text);
  }),
});

const replacing = (options: RegexOptions): Pick<FunctionDefinition, "takes" | "compile"> => ({
  takes: { ...textAndPattern, replacement: "text" },
  ...patterned("text", (pattern: string, replacement: string) => regexReplacer(pattern, replacement, options)),
});

const MAILBOX = String.raw`(?:[\p{L}\p{M}\d!#$%&'*+/=?^_${"`"}{|}~-]+|"(?:[^"\\\r\n]|\\.)+")`;
const LABEL = String.raw`[\p{L}\d](?:[\p{L}\p{M}\d-]{0,61}[\p{L}\p{M}\d])?`;
const BYTE = String.raw`(?:25[0-5]|2[0-4]\d|1?\d?\d)`;
const DOMAIN = String.raw`(?:${LABEL}\.)+(?:[\p{L}\p{M}]{2,63}|xn--${LABEL})|\[${BYTE}(?:\.${BYTE}){3}\]`;
const EMAIL = new RegExp(String.raw`^${MAILBOX}(?:\.${MAILBOX})*@(?:${DOMAIN})$`, "u");
const LONGEST_EMAIL = 254;

export default {
  like: {
    written: "text like pattern",
    help: "Whether text fits a pattern in which `%` is any characters and `_` is one. A backslash before either makes it plain.",
    example: ["'banana' like '_an%a'", true],
    ...testing((pattern) => likeRegex(pattern, false)),
  },
  ilike: {
    written: "text ilike pattern",
    help: "The same as `like`, in any letter case.",
    example: ["'Banana' ilike 'b%'", true],
    ...testing((pattern) => likeRegex(pattern, true)),
  },
  matches: {
    help: "Whether all of the text fits a regular expression. Start it with `(?i)` to ignore letter case.",
    example: [String.raw`matches('AB-12', '[A-Z]+-\d+')`, true],
    knownAs: ["regexp", "rlike"],
    ...testing((pattern) => javaRegex(pattern, { whole: true })),
  },
  is_email: {
    takes: { text: "text" },
    help: "Whether text has the form of one mail address at a full domain. No server is asked.",
    example: ["is_email('ana@example')", false],
    gives: "boolean",
    compile: (terms) => eachRow("boolean", terms, (text: string) => text.length <= LONGEST_EMAIL && EMAIL.test(text)),
  },
  regex_contains: {
    help: "Whether any part of the text fits a regular expression.",
    example: [String.raw`regex_contains('room 12b', '\d')`, true],
    knownAs: ["regexp_like", "regexmatch"],
    ...testing((pattern) => javaRegex(pattern)),
  },
  regex_extract: {
    takes: { ...textAndPattern, "group?": "float" },
    help: "The first part that fits a regular expression, or one of its groups. Null if there is none.",
    example: [String.raw`regex_extract('room 12b', '(\d+)(\w)', 1)`, "12"],
    ...patterned("text", (pattern: string, group: number = 0) => {
      const regex = javaRegex(pattern);
      return (text) => regex.exec(text)?.[group] ?? null;
    }),
  },
  regex_replace: {
    help: "With every part that fits a regular expression replaced. `$1` is its first group, and `\\$` a dollar sign.",
    example: [String.raw`regex_replace('10-20', '(\d+)-(\d+)', '$2-$1')`, "20-10"],
    ...replacing({ global: true }),
  },
  regex_replace_first: {
    help: "Like `regex_replace`, for the first such part only.",
    example: [String.raw`regex_replace_first('a1b2', '\d', '#')`, "a#b2"],
    ...replacing({}),
  },
  regex_split_part: {
    takes: { ...textAndPattern, number: "float" },
    help: "Like `split_part`, with a regular expression for the separator.",
    example: ["regex_split_part('a, b;c', '[,;] *', 3)", "c"],
    ...patterned("text", (pattern: string, number: number) => {
      const regex = javaRegex(pattern);
      // JavaScript puts a separator's groups between the parts.
      const stride = countGroups(regex) + 1;
      return (text) => text.split(regex)[(number - 1) * stride] ?? null;
    }),
  },
  regex_quote: {
    takes: { text: "text" },
    help: "Text as a regular expression that fits only that text, or as a replacement that stands for itself.",
    example: ["regex_quote('1.5$')", String.raw`1\.5\$`],
    ...scalar("text", quoteRegex),
  },
} satisfies Functions;
