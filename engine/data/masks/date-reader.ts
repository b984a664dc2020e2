import type { ConversionRules } from "../../../shared/conversion-rules.ts";
import type { Field } from "../../../shared/fields.ts";
import { firstShortYear } from "../short-years.ts";
import type { DateToken } from "./date-mask.ts";
import {
  countsMilliseconds,
  isDigits,
  isTimestamp,
  isWord,
  dateTokensOf,
  parseDateMask,
  readableNames,
} from "./date-mask.ts";
import { partsStorer, ReadParts, twoDigits } from "./date-parts.ts";
import { everydayReader } from "./everyday-dates.ts";
import type { ByteReader, Fault } from "./reading.ts";
import { generated, misspelt, Words } from "./reading.ts";

/** ISO 8601, with `T` or a space, and with or without the time, its seconds, their decimals and an offset. */
function isoReader(field: Field, flowZone: string, rules: ConversionRules): ByteReader {
  const store = partsStorer(field, flowZone, rules, true);
  const fault = misspelt[field.type as "date"];
  const parts = new ReadParts();
  const read: ByteReader = (bytes, start, end, column, row) => {
    const century = twoDigits(bytes, start, end);
    const year = twoDigits(bytes, start + 2, end);
    parts.year = century * 100 + year;
    parts.month = twoDigits(bytes, start + 5, end);
    parts.day = twoDigits(bytes, start + 8, end);
    if ((century | year | parts.month | parts.day) < 0 || bytes[start + 4] !== 45 || bytes[start + 7] !== 45)
      return fault;
    parts.hour = parts.minute = parts.second = parts.microsecond = 0;
    parts.hasOffset = parts.finer = false;
    let at = start + 10;
    if (at < end) {
      parts.hour = twoDigits(bytes, at + 1, end);
      parts.minute = twoDigits(bytes, at + 4, end);
      if ((parts.hour | parts.minute) < 0 || (bytes[at] !== 84 && bytes[at] !== 32) || bytes[at + 3] !== 58)
        return fault;
      at += 6;
      if (at < end && bytes[at] === 58) {
        parts.second = twoDigits(bytes, at + 1, end);
        if (parts.second < 0) return fault;
        at += 3;
        if (at < end && (bytes[at] === 46 || bytes[at] === 44)) at = parts.readFraction(bytes, at + 1, end);
      }
      if (at >= 0 && at < end) at = parts.readOffset(bytes, bytes[at] === 32 ? at + 1 : at, end);
    }
    return at === end ? store(parts, column, row) : fault;
  };
  const everyday = (mask: string) => everydayReader(parseDateMask(mask), field, flowZone, rules, store)!;
  const usual = everyday(field.type === "date" ? "yyyy-MM-dd" : "yyyy-MM-dd'T'HH:mm:ss");
  let spaced: typeof usual | undefined;
  read.everyday = (cells, column) => {
    const hasSpace = cells.bytes[(cells.starts.find((start) => start >= 0) ?? 0) + 10] === 32;
    return (hasSpace && field.type !== "date" ? (spaced ??= everyday("yyyy-MM-dd HH:mm:ss")) : usual)(cells, column);
  };
  return read;
}

const outsideLetter: Fault = {
  reason: "has an hour or weekday outside its mask's range (hh is 1 to 12, HH 0 to 23)",
  code: "NO_SUCH_DATE",
};

const SKIP_SPACES = "while (at < end && (bytes[at] === 32 || bytes[at] === 9)) at++;";

/** By letter, the code that keeps the value `n` which was read from `first` to `at`. */
function keepingCode(
  { letter, count }: { letter: string; count: number },
  tokens: DateToken[],
  field: Field,
  rules: ConversionRules,
) {
  const within = (least: number, most: number) =>
    field.lenient ? "" : `if (n < ${least} || n > ${most}) return outsideLetter;`;
  const hasHalf = tokens.some((token) => token.letter === "a");
  const strict = rules.dateParts === "strict";
  const short = firstShortYear(field);
  // Java reads 24 by `yyyy` as the year 24, which nobody means.
  const long = count === 4 && strict ? "if (at - first !== 4) return fault;" : "";
  const year = `${count <= 2 ? `if (at - first === 2) n = ${short} + (n + 100 - ${short % 100}) % 100;` : long} parts.year = n;`;
  const code: Record<string, string> = {
    y: year,
    Y: year,
    M: count >= 3 ? "parts.month = n + 1;" : "parts.month = n;",
    d: "parts.day = n;",
    D: "parts.dayOfYear = n;",
    w: "parts.week = n;",
    E: "parts.weekday = n;",
    u: `${within(1, 7)} parts.weekday = n % 7;`,
    a: "half = n;",
    H: "parts.hour = n;",
    k: `${within(1, 24)} parts.hour = n === 24 ? 0 : n;`,
    K: `${within(0, 11)} parts.hour = n;`,
    h: `${within(1, 12)} parts.hour = n === 12 && ${hasHalf || !strict} ? 0 : n;`,
    m: "parts.minute = n;",
    s: "parts.second = n;",
    S: "parts.microsecond = n * 1000;",
  };
  return code[letter] ?? "";
}

function maskReader(tokens: DateToken[], field: Field, flowZone: string, rules: ConversionRules): ByteReader {
  const strict = rules.dateParts === "strict";
  const has = (letters: string) => tokens.some(({ letter }) => letter !== undefined && letters.includes(letter));
  const words = tokens.map((token) =>
    isWord(token) ? new Words(readableNames(token.letter!, field.locale)) : undefined,
  );
  const steps = tokens.map((token, index) => {
    if (token.letter === undefined) {
      const bytes = [...Buffer.from(token.text)];
      const differs = bytes.map((byte, at) => `bytes[at + ${at}] !== ${byte}`).join(" || ");
      return `if (at + ${bytes.length} > end || ${differs}) return fault; at += ${bytes.length};`;
    }
    const keep = keepingCode(token, tokens, field, rules);
    const call = (read: string, limit = "end") =>
      `${SKIP_SPACES} first = at; at = ${read}(bytes, at, ${limit}); if (at < 0) return fault;`;
    if (words[index]) return `${call(`words[${index}].read`)} n = words[${index}].value; ${keep}`;
    if (!isDigits(token)) return call("parts.readOffset");
    const abuts = isDigits(tokens[index + 1]);
    const limit = abuts ? `Math.min(end, at + ${token.count})` : "end";
    if (token.letter === "S") {
      const counted = `if (at - first < 3) parts.microsecond /= at - first === 1 ? 100 : 10;`;
      return (
        call("parts.readFraction", limit) +
        (countsMilliseconds(token.count, rules) && !isTimestamp(field) ? counted : "")
      );
    }
    // Where numbers touch, a missing digit would move the rest: 2024111 could be January or November.
    const exact = strict && token.count > 1 && (abuts || isDigits(tokens[index - 1]));
    return `${SKIP_SPACES} first = at; n = 0; limit = ${limit};
      for (; at < limit; at++) { const digit = bytes[at] - 48; if (digit < 0 || digit > 9) break; n = n * 10 + digit; }
      if (${exact ? `at - first !== ${token.count}` : "at === first || at - first > 9"}) return fault; ${keep}`;
  });
  const store = partsStorer(field, flowZone, rules, has("d"));
  const read = generated<ByteReader>(
    { parts: new ReadParts(), words, store, outsideLetter, fault: misspelt[field.type as "date"] },
    `(bytes, at, end, column, row) => {
      let first = 0, limit = 0, n = 0, half = 0;
      parts.finer = false;
      ${steps.join("\n")}
      ${has("a") && has("hK") ? "parts.hour += half * 12;" : ""}
      ${has("a") && has("Hk") && strict ? "if (half !== (parts.hour >= 12 ? 1 : 0)) return fault;" : ""}
      ${rules.trailingText === "ignore" ? "" : "if (at !== end) return fault;"}
      return store(parts, column, row);
    }`,
  );
  read.everyday = everydayReader(tokens, field, flowZone, rules, store);
  return read;
}

export function dateReader(field: Field, flowZone: string, rules: ConversionRules): ByteReader {
  const tokens = dateTokensOf(field, rules);
  if (!tokens) return isoReader(field, flowZone, rules);
  const read = maskReader(tokens, field, flowZone, rules);
  if (field.mask || !isTimestamp(field)) return read;
  const readIso = isoReader(field, flowZone, rules);
  return (bytes, start, end, column, row) =>
    readIso(bytes, start, end, column, row) && read(bytes, start, end, column, row);
}
