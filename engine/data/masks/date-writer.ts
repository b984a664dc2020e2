import type { ConversionRules } from "../../../shared/conversion-rules.ts";
import type { Field } from "../../../shared/fields.ts";
import type { NumberColumn } from "../number-column.ts";
import type { Time, WeekRule, Zone } from "../time.ts";
import {
  dayOfYear,
  daysOf,
  emptyParts,
  firstWeekStart,
  MINUTE,
  millisecondsOf,
  partsOf,
  shiftTime,
  startOfWeek,
  weekdayOf,
  weekOf,
} from "../time.ts";
import { zoneOf } from "../zone.ts";
import type { DateToken } from "./date-mask.ts";
import { defaultMasksOf } from "./presets.ts";
import {
  countsMilliseconds,
  isWord,
  dateTokensOf,
  namesOf,
  parseDateMask,
  patternOf,
  showsOwnClock,
  weekRuleOf,
  zoneAbbreviations,
} from "./date-mask.ts";
import type { ByteWriter } from "./reading.ts";
import { bytesCode, digitPairs, generated, pairCode, putBytes, putFewDigits } from "./reading.ts";

const LONGEST_WORD = 80;

/** Three decimals, six, or none, as the value needs. */
const NEEDED_DECIMALS: DateToken = { letter: "fraction", count: 7 };

function isoTokens(field: Field): DateToken[] {
  if (field.type === "date") return parseDateMask("yyyy-MM-dd");
  return [
    ...parseDateMask("yyyy-MM-dd'T'HH:mm:ss"),
    NEEDED_DECIMALS,
    ...parseDateMask(field.type === "instant" ? "XXX" : ""),
  ];
}

function putOffset(offset: number, colon: boolean, hasMinutes: boolean, out: Buffer, at: number): number {
  const minutes = Math.trunc(Math.abs(offset) / MINUTE);
  out[at] = offset < 0 ? 45 : 43;
  at = putFewDigits(Math.trunc(minutes / 60), 2, out, at + 1);
  if (colon) out[at++] = 58;
  return hasMinutes ? putFewDigits(minutes % 60, 2, out, at) : at;
}

function zoneNamer(zone: Zone, long: boolean): (instant: Time, offset: number) => Buffer {
  const names = new Map<number, Buffer>();
  const find = (instant: Time, offset: number) => {
    const scratch = Buffer.alloc(6);
    const plain =
      offset === 0 ? "UTC" : `GMT${scratch.toString("latin1", 0, putOffset(offset, true, true, scratch, 0))}`;
    if (zone.fixed) return plain;
    const timeZone = zone.name === "local" ? undefined : zone.name;
    const inLocale = (locale: string) =>
      new Intl.DateTimeFormat(locale, { timeZone, timeZoneName: long ? "long" : "short" })
        .formatToParts(millisecondsOf(instant))
        .find(({ type }) => type === "timeZoneName")!.value;
    // Each English-speaking region abbreviates only the zones near it.
    const known = (name: string) => long || zoneAbbreviations[name] * 60 * MINUTE === offset;
    return ["en-US", "en-GB", "en-AU", "en-IN", "en-SG", "en-ZA"].map(inLocale).find(known) ?? plain;
  };
  return (instant, offset) => {
    if (!names.has(offset)) names.set(offset, Buffer.from(find(instant, offset)));
    return names.get(offset)!;
  };
}

const weekOfMonth = (time: Time, year: number, month: number, rule: WeekRule) =>
  (startOfWeek(daysOf(time), rule) - firstWeekStart(year, rule, month)) / 7 + 1;

const valueCode: Record<string, string> = {
  y: "parts.year",
  Y: "weekOf(time, rule).year",
  M: "parts.month",
  w: "weekOf(time, rule).week",
  W: "weekOfMonth(time, parts.year, parts.month, rule)",
  D: "dayOfYear(time)",
  d: "parts.day",
  F: "Math.ceil(parts.day / 7)",
  u: "(weekdayOf(time) || 7)",
  H: "parts.hour",
  k: "(parts.hour || 24)",
  K: "parts.hour % 12",
  h: "(parts.hour % 12 || 12)",
  m: "parts.minute",
  s: "parts.second",
};

const wordCode: Record<string, string> = {
  M: "parts.month - 1",
  E: "weekdayOf(time)",
  a: "parts.hour >= 12 ? 1 : 0",
  G: "0",
};

const digitsCode = (value: string, width: number) => `at = putFewDigits(${value}, ${width}, out, at);`;

function tokenCode(token: DateToken, index: number, field: Field, rules: ConversionRules): string {
  if (token.letter === undefined) return bytesCode(token.text);
  const { letter, count } = token;
  if (isWord(token)) return `at = putBytes(words[${index}][${wordCode[letter]}], out, at);`;
  if (token === NEEDED_DECIMALS) {
    return `n = parts.microsecond; if (n !== 0) { out[at++] = 46; ${digitsCode("n", 6)} if (n % 1000 === 0) at -= 3; }`;
  }
  if (letter === "S" && countsMilliseconds(count, rules)) return digitsCode("(parts.microsecond / 1000) | 0", count);
  if (letter === "S" && count > 6) return digitsCode("parts.microsecond", 6) + digitsCode("0", count - 6);
  if (letter === "S") return digitsCode(`(parts.microsecond / ${10 ** (6 - count)}) | 0`, count);
  if (letter === "z") return `at = putBytes(zoneNames[${count >= 4 ? 1 : 0}](instant, offset), out, at);`;
  if (letter === "Z") return "at = putOffset(offset, false, true, out, at);";
  if (letter === "X")
    return `if (offset === 0) out[at++] = 90; else at = putOffset(offset, ${count === 3}, ${count > 1}, out, at);`;
  if (count === 2 && letter !== "D")
    return pairCode("yY".includes(letter) ? `${valueCode[letter]} % 100` : valueCode[letter]);
  const digits = digitsCode(valueCode[letter], count);
  if (letter !== "y" || count !== 4) return digits;
  return `if (parts.year > 9999) { ${digits} } else { n = (parts.year / 100) | 0; ${pairCode("n")} ${pairCode("parts.year - n * 100")} }`;
}

export function dateWriter(field: Field, flowZone: string, rules: ConversionRules): ByteWriter {
  const { type } = field;
  const masked = dateTokensOf(field, rules);
  const tokens = masked ?? isoTokens(field);
  const showsZone = tokens.some(({ letter }) => letter === "z" || letter === "Z" || letter === "X");
  const textZone = (type !== "date" && field.zone) || (type === "instant" && !masked ? "UTC" : flowZone);
  const moves = type === "instant" || textZone !== flowZone;
  const [flow, zone] = moves || showsZone ? [zoneOf(flowZone), zoneOf(textZone)] : [];
  const hasDay = tokens.some(({ letter }) => letter === "d");
  const words = tokens.map((token) => {
    if (token.letter === undefined || !isWord(token)) return [];
    const form = {
      letter: token.letter,
      long: token.count >= 4,
      language: field.locale?.split(/[-_]/)[0] ?? "en",
      alone: tokens.length === 1,
    };
    const names = namesOf(form.letter, form.long, field.locale, !hasDay);
    return names.map((name) => Buffer.from(defaultMasksOf(rules).dateName?.(name, form) ?? name));
  });
  const scope = {
    putBytes,
    putFewDigits,
    putOffset,
    partsOf,
    shiftTime,
    weekOf,
    weekOfMonth,
    weekdayOf,
    dayOfYear,
    words,
    flow,
    zone,
    digitPairs,
    parts: emptyParts(),
    rule: weekRuleOf(field),
    zoneNames: zone && [zoneNamer(zone, false), zoneNamer(zone, true)],
  };
  const write = generated<(column: NumberColumn, row: number, out: Buffer, at: number) => number>(
    scope,
    `(column, row, out, at) => {
      let time = column.wide === undefined ? column.values[row] : column.get(row), n = 0, pair = 0;
      if (typeof time === "string") return at + out.write(time.toLowerCase(), at);
      ${zone ? `const instant = ${type === "instant" ? "time" : "flow.toInstant(time)"}, offset = zone.offsetAt(instant);` : ""}
      ${moves ? "time = shiftTime(instant, offset);" : ""}
      partsOf(time, parts);
      ${tokens.map((token, index) => tokenCode(token, index, field, rules)).join("\n")}
      return at;
    }`,
  );
  const mostOf = (token: DateToken) =>
    token.letter === undefined
      ? Buffer.byteLength(token.text)
      : isWord(token) || token.letter === "z"
        ? LONGEST_WORD
        : Math.max(token.count, 6);
  const most = tokens.reduce((bytes, token) => bytes + mostOf(token), "-infinity".length);
  // An everyday time has whole seconds, so it needs no decimals.
  const pattern = showsOwnClock(field, flowZone) && patternOf(tokens.filter((token) => token !== NEEDED_DECIMALS));
  return { mostBytes: () => most, write, keeps: ({ numbers }) => numbers?.spelt.pattern === pattern };
}
