import type { ConversionRules } from "../../../shared/conversion-rules.ts";
import type { Field } from "../../../shared/fields.ts";
import type { WeekRule } from "../time.ts";
import { defaultMasksOf } from "./presets.ts";
import { maskError } from "./reading.ts";

/** A run of one pattern letter, or text that stands for itself. */
export type DateToken = { letter: string; count: number; text?: undefined } | { text: string; letter?: undefined };

const LETTERS = "GyYMLwWDdFEuaHkKhmsSzZX";
const LONGEST_MASK = 200;

export function parseDateMask(mask: string): DateToken[] {
  if (mask.length > LONGEST_MASK) throw maskError(mask, `is longer than ${LONGEST_MASK} characters`);
  return [...mask.matchAll(/([a-zA-Z])\1*|''|'((?:[^']|'')+)'|[^a-zA-Z']+|'/g)].map(([found, letter, quoted]) => {
    if (found === "'") throw maskError(mask, "has a quote that is not closed");
    if (!letter) return { text: (quoted ?? found).replaceAll("''", "'") };
    if (!LETTERS.includes(letter) || found.startsWith("XXXX")) {
      throw maskError(mask, `has the unknown letter ${found}: put plain text in quotes, as in yyyy-MM-dd'T'HH:mm`);
    }
    return { letter: letter === "L" ? "M" : letter, count: found.length };
  });
}

/** Java accepts pattern letters in the wrong case, and silently gives wrong dates for them. */
const slips: [present: string, absent: string, advice: string][] = [
  ["MD", "d", "D is the day of the year; write dd for the day of the month"],
  ["MY", "wy", "Y is the year that a week belongs to; write yyyy"],
  ["my", "MHhkK", "m is minutes; write MM for the month"],
];

/** The field's mask, or else its flow's default one. Undefined for ISO 8601. */
export function dateTokensOf(field: Field, rules: ConversionRules): DateToken[] | undefined {
  const mask = field.mask || defaultMasksOf(rules).time(field);
  if (!mask) return undefined;
  const tokens = parseDateMask(mask);
  const has = (wanted: string) => tokens.some(({ letter }) => letter === wanted);
  const slip = slips.find(([present, absent]) => present.split("").every(has) && !absent.split("").some(has));
  const advice = slip?.[2] ?? (/[Hh]:MM/.test(mask) ? "M is the month; write mm for minutes" : undefined);
  if (advice && rules.doubtfulMasks === "error") throw maskError(mask, `has a letter in the wrong case: ${advice}`);
  return tokens;
}

/** The same for masks that differ only in what they put in quotes. */
export const patternOf = (tokens: DateToken[]) =>
  tokens.map((token) => (token.letter === undefined ? token.text : `\0${token.letter}${token.count}`)).join("");

/** Whether the text of a field shows its times as the flow has them, with no move between zones. */
export const showsOwnClock = ({ type, zone }: Field, flowZone: string) =>
  type === "date" || (type === "datetime" && (zone ?? flowZone) === flowZone);

export const isTimestamp = ({ scale = 0 }: Field) => scale > 3;

/** Whether `.5` is 5 milliseconds, and not half a second. */
export const countsMilliseconds = (count: number, rules: ConversionRules) =>
  rules.secondFractions === "milliseconds" && count <= 3;

export const isWord = (token: DateToken) =>
  token.letter !== undefined && ("GEa".includes(token.letter) || (token.letter === "M" && token.count >= 3));

export const isDigits = (token?: DateToken) =>
  token?.letter !== undefined && !isWord(token) && !"zZX".includes(token.letter);

function localeOf(tag = ""): Intl.Locale {
  try {
    const locale = new Intl.Locale(tag.replaceAll("_", "-") || "en-US");
    if (Intl.DateTimeFormat.supportedLocalesOf(locale.baseName).length > 0) return locale;
  } catch {
    // The message below serves for a malformed tag too.
  }
  throw new Error(`There is no language "${tag}" (expected like de-DE)`);
}

export function weekRuleOf({ locale }: Field): WeekRule {
  if (!locale) return "us";
  const found: { weekInfo?: { firstDay: number }; getWeekInfo?(): { firstDay: number }; baseName: string } =
    localeOf(locale);
  return (found.getWeekInfo?.() ?? found.weekInfo)?.firstDay === 1 ? "iso" : "us";
}

const english: Record<string, string[]> = {
  M: "January February March April May June July August September October November December".split(" "),
  E: "Sunday Monday Tuesday Wednesday Thursday Friday Saturday".split(" "),
  a: ["AM", "PM"],
  G: ["AD"],
};

/** The months, the days from Sunday, the halves of the day or the era. Some languages inflect a name beside a day. */
export function namesOf(letter: string, long: boolean, tag: string | undefined, alone = false): string[] {
  const locale = tag ? localeOf(tag) : undefined;
  if (!locale || locale.language === "en") return english[letter].map((name) => (long ? name : name.slice(0, 3)));
  const style = long ? "long" : "short";
  const kinds: Record<string, [string, Intl.DateTimeFormatOptions, (index: number) => number]> = {
    M: ["month", { month: style, day: alone ? undefined : "numeric" }, (index) => Date.UTC(2023, index)],
    E: ["weekday", { weekday: style }, (index) => Date.UTC(2023, 0, index + 1)],
    a: ["dayPeriod", { hour: "numeric", hour12: true }, (index) => Date.UTC(2023, 0, 1, 9 + index * 12)],
    G: ["era", { era: "short" }, () => 0],
  };
  const [part, options, sample] = kinds[letter];
  const format = new Intl.DateTimeFormat(locale.baseName, { ...options, timeZone: "UTC", calendar: "gregory" });
  return english[letter].map(
    (name, index) => format.formatToParts(sample(index)).find(({ type }) => type === part)?.value ?? name,
  );
}

/** Every spelling of those names that is read, each with its place in the list. */
export function readableNames(letter: string, tag: string | undefined): [name: string, index: number][] {
  const forms = [true, false].flatMap((long) => [true, false].map((alone) => namesOf(letter, long, tag, alone)));
  if (letter === "a") forms.push(["AM", "PM"]);
  const names = forms.flatMap((each) => each.map((name, index): [string, number] => [name, index]));
  const shortened = names.map(([name, index]): [string, number] => [name.replace(/\.$/, ""), index]);
  if (letter !== "M") return [...new Map([...names, ...shortened])];
  // Programs differ in how they shorten months. Many keep three letters.
  const starts = forms[0].map((name) => name.slice(0, 3));
  const clipped = starts.flatMap((start, index): [string, number][] =>
    /^\p{L}+$/u.test(start) && starts.indexOf(start) === starts.lastIndexOf(start) ? [[start, index]] : [],
  );
  if (tag?.startsWith("de")) clipped.push(["Mrz", 2]);
  return [...new Map([...clipped, ...names, ...shortened, ["Sept", 8]])];
}

/** Hours ahead of UTC. */
export const zoneAbbreviations: Record<string, number> = {
  GMT: 0,
  UTC: 0,
  Z: 0,
  WET: 0,
  WEST: 1,
  BST: 1,
  CET: 1,
  CEST: 2,
  EET: 2,
  EEST: 3,
  MSK: 3,
  SAST: 2,
  IST: 5.5,
  SGT: 8,
  HKT: 8,
  JST: 9,
  KST: 9,
  AEST: 10,
  AEDT: 11,
  NZST: 12,
  NZDT: 13,
  BRT: -3,
  BRST: -2,
  ART: -3,
  EST: -5,
  EDT: -4,
  CST: -6,
  CDT: -5,
  MST: -7,
  MDT: -6,
  PST: -8,
  PDT: -7,
  AKST: -9,
  AKDT: -8,
  HST: -10,
};
