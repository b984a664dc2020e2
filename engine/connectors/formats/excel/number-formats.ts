import { currencySign } from "../detection/detect-number.ts";
import { headingKind } from "../detection/heading-words.ts";
import type { NumberFormat } from "../records/record.ts";

const CURRENCY = /[A-Z]{0,2}\$|\p{Sc}|\b(?:CHF|EUR|USD|GBP|CAD|AUD|JPY|CNY|INR|SEK|NOK|DKK|PLN|CZK|kr)\b|zł|Kč/u;
const TOKEN = /"[^"]*"|\\.|[_*].|\[[^\]]*\]|general|./giu;
/** In a template, these stand for a digit that is always shown, one that may be, and the decimal point. */
const [ZERO, DIGIT, POINT] = ["\uE000", "\uE001", "\uE002"];
const MARKS: Record<string, string> = { 0: ZERO, "#": DIGIT, "?": DIGIT, ".": POINT };

function templateOf(tokens: string[]): string {
  const shown = (token: string) =>
    token.startsWith('"') ? token.slice(1, -1) : token.startsWith("\\") ? token.slice(1) : (MARKS[token] ?? token);
  const bracketed = (token: string) => /^\[\$([^\]-]*)/.exec(token)?.[1] ?? "";
  return tokens.map((token) => (/^[[_*]./.test(token) ? bracketed(token) : shown(token))).join("");
}

const DIGITS = /[\uE000-\uE002](?:.*[\uE000-\uE002])?/;
/** A comma after the digits shows thousands, and what follows that is no unit of the stored number. */
const UNIT = /[\uE000-\uE002]\s*([\p{L}°][^\uE000-\uE002]*)$/u;

const isPlace = (character: string) => character === ZERO || character === DIGIT;
const placesIn = (template: string) => Array.from(template).filter(isPlace).length;

/** Whether the part of a template before its point makes a code, as `00000`, `000-000` and `K-0` do. */
function makesCode(whole: string): boolean {
  const plain = whole.replaceAll(ZERO, "0").replaceAll(DIGIT, "#").trim();
  const isGrouped = plain.includes(",") || /#[\s'’.][#0]{2}0(?![#0])/.test(plain);
  return !isGrouped && /00$|[0#][\s)./-]+[0#]+$|\p{L}[/-][0#]+$/u.test(plain);
}

const SURE_CODE = /(?:\p{L}[/-]|\p{L}\uE000|[\uE000\uE001]-)[\uE000\uE001]+\s*$/u;

/** Signs anywhere, words before the digits or in their place, and a plus or some words after them. */
const QUALIFIER =
  /[<>≤≥≦≧＜＞~≈±]|^[^\uE000\uE001]*(?<!\p{L})(?:less|more|greater|below|above|under|over|up to|at least|at most|about|approx|ca|circa|est|min|max|unter|über|bis|etwa|env|n\.?d|lod|loq|trace)(?!\p{L})|[\uE000\uE001]\s*\+\s*$|(?<!\p{L})(?:or (?:less|more)|approx|est|estimated?)(?!\p{L})/iu;

function sectionOf(tokens: string[]): NonNullable<NumberFormat["sections"]>[number] {
  const [, comparison, limit] = tokens.map((token) => /^\[([<>=]+)(.+)\]$/.exec(token)).find(Boolean) ?? [];
  const template = templateOf(tokens.map((token) => (/^general$/i.test(token) ? "0" : token)));
  return { template, ...(comparison && { condition: [comparison, Number(limit)] }) };
}

const inPercent = (number: string) => String(Number((Number(number) * 100).toPrecision(15)));

/** The cell as it is shown, if its format says that its number is a limit or a guess. No digit is rounded away. */
export function shownQualified(number: string, { sections }: NumberFormat): string | undefined {
  if (!sections) return undefined;
  const value = Number(number);
  const section = sections.find(({ condition }, at) => {
    const [comparison, limit] = condition ?? (at > 0 ? ["<", 0] : [sections.length > 2 ? ">" : ">=", 0]);
    if (!condition && at === sections.length - 1) return true;
    return comparison.includes(value < limit ? "<" : value > limit ? ">" : "=");
  });
  if (!section || !QUALIFIER.test(section.template)) return undefined;
  const { template } = section;
  const digits = template.includes("-") ? number.replace("-", "") : number;
  if (template.includes("%") && placesIn(template) > 0) return template.replace(DIGITS, inPercent(digits)).trim();
  return template.replace(DIGITS, digits).trim();
}

const MOST_SHOWN_DECIMALS = 30;

/** Shows what `0.00` does. Its section for text tells it from that common format, whose zeros are no part of the value. */
export const keepingFormat = (decimals: number) =>
  `${decimals > 0 ? "0." : "0"}${"0".repeat(Math.min(decimals, MOST_SHOWN_DECIMALS))};@`;

/** A plain number with at least so many decimals. */
export function withDecimals(number: string, decimals: number): string {
  const point = number.indexOf(".");
  if (point >= 0) return number.padEnd(point + 1 + decimals, "0");
  return decimals > 0 ? `${number}.${"0".repeat(decimals)}` : number;
}

/** What a format says of a number besides its value. Undefined if it says nothing. */
export function numberFormatOf(code: string): NumberFormat | undefined {
  const sections: string[][] = [[]];
  for (const [token] of code.matchAll(TOKEN)) {
    if (token === ";") sections.push([]);
    else sections.at(-1)!.push(token);
  }
  const all = sections.slice(0, 3).flatMap((tokens) => (tokens.includes("@") ? [] : sectionOf(tokens)));
  const format = formatOfFirst(code, sections);
  const isQualified = all.some(({ template }) => QUALIFIER.test(template));
  const isUnit = !isQualified && !format?.currency && !format?.isCode && !/0e[+-]/i.test(code);
  const unit = isUnit ? UNIT.exec(all.at(0)?.template ?? "")?.[1].trim() : undefined;
  if (!isQualified && !unit) return format;
  // With a section of their own for negative numbers, these words only spell the sign.
  const hidesSign =
    /^(cr|dr|credit|debit)\.?$/i.test(unit ?? "") && all.slice(0, 2).every(({ template }) => template.includes(unit!));
  return {
    decimals: 0,
    hasFraction: false,
    ...format,
    ...(hidesSign && { hidesSign }),
    ...(unit ? { unit } : { sections: all }),
  };
}

/** What the first of a format's sections says. */
function formatOfFirst(code: string, sections: string[][]): NumberFormat | undefined {
  const [first] = sections;
  if (first.includes("%")) return { decimals: 0, hasFraction: true, isPercent: true };
  if ((first.includes("/") && first.includes("?")) || /0e[+-]/i.test(code)) return { decimals: 0, hasFraction: true };
  const template = templateOf(first);
  const [whole, fraction = ""] = template.split(POINT);
  const decimals = fraction.split(ZERO).length - 1;
  const hasFraction = placesIn(fraction) > 0;
  const sign = /\[\$([^\]-]+)/.exec(first.join(""))?.[1] ?? CURRENCY.exec(template)?.[0];
  if (sign) return { decimals, hasFraction, currency: currencySign(sign) };
  const isCode = makesCode(whole);
  if (!isCode && !hasFraction) return undefined;
  // Formats of telephone numbers have a section for each length.
  const templates = (/\[[<>]/.test(code) ? sections.map(templateOf) : [template]).filter(placesIn);
  return {
    decimals,
    hasFraction,
    isCode,
    ...(isCode && !hasFraction && SURE_CODE.test(whole) && { isSureCode: true }),
    ...(code === keepingFormat(decimals) && { keepsZeros: true }),
    ...((isCode || /^[\uE000-\uE002]+$/.test(template)) && { templates }),
  };
}

/** A format that shows a number as `text`, for files that store only that. */
export function formatShowing(text: string, currency: string | undefined): string {
  const [, before, after] = /^([^\d"]*?)-?\d(?:[\d.,]*\d)?([^\d"]*)$/.exec(text) ?? [];
  if ((before || after) && QUALIFIER.test(before + ZERO + after)) return `"${before}"0"${after}"`;
  if (text.includes("%")) return "0%";
  if (currency) return `[$${currency}]0${/[.,]\d\d(?!\d)/.test(text) ? ".00" : ""}`;
  if (/^(\p{L}+-\d|\p{L}*0\d|\d+-\d)[\d-]*$/u.test(text))
    return text.replace(/\d/g, "0").replace(/[^0]+/g, (literal) => `"${literal}"`);
  const decimals = /^\d+[.,](\d\d?)$/.exec(text)?.[1];
  return decimals ? `0.${"0".repeat(decimals.length)}` : "";
}

/** Whether two units are one, as `day` and `Days` are. */
export const isSameUnit = (one: string, other: string) => stemOfUnit(one) === stemOfUnit(other);

const stemOfUnit = (unit: string) => unit.toLowerCase().replace(/(?<=\p{L}{2})s$|[\s.]/gu, "");

const CODE_HEADING =
  /^((gl|g\/l|ledger|nominal)[\s_]*)?(account|compte|cuenta|conta|conto)$|(^|[\s_])(acc|acct|a\/c|kto|gl|code|sku|ref|version|ver|release|id|no|nr)\.?$|^(sach|gegen)?konto$/i;

/** Whether a number in this format is a code, in a column with this heading. */
export const isCodeUnder = (heading: string, { isCode, isSureCode, templates }: NumberFormat) =>
  templates !== undefined &&
  (!!isSureCode || CODE_HEADING.test(heading) || (!!isCode && headingKind(heading) !== "amount"));

/** Whether a column that is text in any case should have a number as this format shows it, so that `1.10` is not `1.1`. */
export const showsInText = (heading: string, { templates }: NumberFormat) =>
  templates !== undefined && headingKind(heading) !== "amount";

/** A plain number with its format's zeros, letters, currency and unit. No digit is rounded away. */
export function showNumber(number: string, format: NumberFormat): string {
  const { decimals, currency, templates, unit } = format;
  const qualified = shownQualified(number, format);
  if (qualified) return qualified;
  if (format.isPercent) return `${inPercent(number)}%`;
  const [, sign, digits, fraction = ""] = /^(-?)0*(\d+)(?:\.(\d+))?$/.exec(number) ?? [];
  if (!digits) return number;
  const ending = fraction || decimals > 0 ? `.${fraction.padEnd(decimals, "0")}` : "";
  if (!templates) return `${sign}${currency ?? ""}${digits}${ending}${unit ? ` ${unit}` : ""}`;
  const wholes = templates.map((template) => template.split(POINT)[0]);
  const parts = Array.from(wholes.find((whole) => placesIn(whole) >= digits.length) ?? wholes.at(-1)!);
  const first = parts.findIndex(isPlace);
  const left = Array.from(digits);
  for (let at = parts.length - 1; at >= 0; at--) {
    if (isPlace(parts[at])) parts[at] = left.splice(at === first ? 0 : -1).join("") || (parts[at] === ZERO ? "0" : "");
  }
  return sign + parts.join("").trim() + ending;
}
