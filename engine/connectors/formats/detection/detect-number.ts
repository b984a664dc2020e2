import type { Spelling } from "../../../../shared/fields.ts";
import { fitsFloat } from "../../../data/written-decimals.ts";
import type { Reading, Readings } from "./detect-type.ts";

/** In a column of whole numbers, more digits than this make an id, which arithmetic in other programs would damage. */
export const MOST_WHOLE_DIGITS = 15;
const MOST_SPELLINGS = 6;
const MOST_EXPONENT = 30;

const SPACE = "[ \\u00a0\\u202f]?";
const CURRENCY = "(?:[A-Z]{0,2}\\$|\\p{Sc}|CHF|S?Fr\\.|EUR|USD|GBP|kr\\.?|zł|Kč)";
/** What comes before the digits, the digits with their marks, and what comes after. */
const PARTS = new RegExp(
  `^(\\(?[-−+]?(?:${CURRENCY}${SPACE}\\(?)?-?)([.,]?\\d(?:[\\d.,'’ \\u00a0\\u202f]{0,80}\\d)?)((?:${SPACE}(?:${CURRENCY}|%))?[-)]?)$`,
  "u",
);
/** Accounts write a dash for an amount of nothing. */
const NIL = new RegExp(`^(${CURRENCY}\\s*[-–—]|[-–—]\\s*${CURRENCY})$`, "u");
const WHOLE = new RegExp(`^-?(?:0|[1-9]\\d{0,${MOST_WHOLE_DIGITS - 1}})$`);
const PLAIN = /^-?(?:0|[1-9]\d{0,24})(?:\.\d+)?$/;
const INTERNET_ADDRESS = /^(?:(?:1?\d?\d|2[0-4]\d|25[0-5])(?:\.|$)){4}$/;
const SCIENTIFIC = /^-?(?:0|[1-9]\d*)(?:\.\d+(?:[eE][+-]?\d{1,3})?|[eE][+-]\d{1,3})?$/;

/** What a spreadsheet saves of a number that has 12 digits or more. */
export const SHORTENED = /^[1-9][.,]\d{1,5}E\+1[1-9]$/;

const SIGNS: Record<string, string> = {
  EUR: "€",
  GBP: "£",
  USD: "$",
  US$: "$",
  "Fr.": "CHF",
  "SFr.": "CHF",
  "kr.": "kr",
};

/** One sign for all the ways to write a currency. */
export const currencySign = (written: string) => SIGNS[written] ?? written;

export const looksLikeNumber = (text: string) => PARTS.test(text) || NIL.test(text) || SCIENTIFIC.test(text);

/** The reading of digits with this decimal symbol, if they all fit it and agree on a thousands separator. */
function readDigits(all: readonly string[], decimal: string): (Reading & { grouping?: string }) | undefined {
  const grouping = new RegExp(`[^\\d${decimal}]`).exec(
    all.find((digits) => /\D/.test(digits.replace(decimal, ""))) ?? "",
  )?.[0];
  // Any kind of space stands for another, as it does when the numbers are read.
  const marks = grouping?.trim() === "" ? " \u00a0\u202f" : grouping;
  const grouped = grouping ? `|[1-9]\\d{0,2}(?:[${marks}]\\d{3})+` : "";
  const fits = new RegExp(`^(?:0|[1-9]\\d*${grouped})?(?:[${decimal}]\\d+)?$`);
  const scales = new Set<number>();
  for (const digits of all) {
    if (!fits.test(digits)) return undefined;
    const point = digits.indexOf(decimal);
    scales.add(point < 0 ? 0 : digits.length - point - 1);
  }
  const [scale] = scales;
  if (scales.size === 1 && scale === 0)
    return grouping || all.every(({ length }) => length <= MOST_WHOLE_DIGITS)
      ? { type: "integer", grouping }
      : undefined;
  return { type: "decimal", grouping, ...(scales.size === 1 && { scale }) };
}

/** The masks for what stands around the digits. In both, NUL stands for the digits. */
function signPatterns(affixes: ReadonlySet<string>): { patterns: string[]; currencySymbol?: string } | undefined {
  const symbols = new Set([...affixes].flatMap((each) => each.match(new RegExp(CURRENCY, "gu")) ?? []));
  const [currencySymbol] = symbols;
  const patterns = [...affixes].map((each) => {
    const signed = currencySymbol ? each.replace(currencySymbol, "¤") : each;
    const plain = signed.replace(/[()−-]/g, "");
    const wellSigned = /^(¤\s?)?\([^(−-]*\)$|^[^()−-]*[−-]?[^()−-]*$/.test(signed);
    if (signed.startsWith("+")) return signed === plain ? `${plain};-${plain.slice(1)}` : "";
    return !wellSigned ? "" : signed === plain || signed === `-${plain}` ? plain : `${plain};${signed}`;
  });
  // `(1)` on its own is a label as often as a negative number.
  const onlyBrackets = [...affixes].every((each) => each === "(\0)");
  // So is a plus sign the start of a telephone number, unless there are minus signs too.
  const onlyPlus = /\+/.test([...affixes].join("")) && !/[−-]/.test([...affixes].join(""));
  const somePercent = new Set(patterns.map((each) => each.includes("%"))).size > 1;
  if (symbols.size > 1 || patterns.includes("") || onlyBrackets || onlyPlus || somePercent) return undefined;
  const distinct = [...new Set(patterns)];
  return distinct.length > MOST_SPELLINGS ? undefined : { patterns: distinct, currencySymbol };
}

/** An exponent is only a way to write a decimal, unless that would have more digits than a decimal column takes. */
function withExponents(values: readonly string[]): Readings | undefined {
  const hasComma = values.some((value) => value.includes(","));
  const plain = hasComma ? values.map((value) => value.replace(".", "x").replace(",", ".")) : values;
  if (!plain.every((value) => SCIENTIFIC.test(value)) || !plain.some((value) => /[.e]/i.test(value))) return undefined;
  const isExtreme = plain.some((value) => Math.abs(Number(/e(.*)/i.exec(value)?.[1] ?? 0)) > MOST_EXPONENT);
  const type = isExtreme && plain.every((value) => fitsFloat(value)) ? "float" : "decimal";
  return { habit: "decimalMark", readings: { any: { type, ...(hasComma && { decimalSymbol: "," }) } } };
}

/** Two values that differ only in the zeros that end their decimals, as the versions `1.1` and `1.10` do. */
export function sameButForZeros(values: readonly string[], decimalSymbol = "."): [string, string] | undefined {
  const seen = new Map<string, string>();
  for (const value of values) {
    if (!/^\d+[.,]\d+$/.test(value) || !value.includes(decimalSymbol)) continue;
    const number = value.replace(/0+$/, "");
    if ((seen.get(number) ?? value) !== value) return [seen.get(number)!, value];
    seen.set(number, value);
  }
  return undefined;
}

/** Of plain numbers only the counts of digits matter, so one of each shape stands for the others. */
function oneOfEachShape(values: readonly string[]): readonly string[] {
  if (!values.every((value) => PLAIN.test(value))) return values;
  const byShape = new Map<number, string>();
  for (const value of values) {
    const start = value[0] === "-" ? 2 + Number(value[1] === "0") : Number(value[0] === "0");
    const shape = (value.length * 32 + value.indexOf(".") + 1) * 4 + start;
    if (!byShape.has(shape)) byShape.set(shape, value);
  }
  return [...byShape.values()];
}

export function detectNumber(all: readonly string[]): Readings | undefined {
  const habit = "decimalMark";
  if (all.every((value) => WHOLE.test(value))) return { habit, readings: { any: { type: "integer" } } };
  const values = oneOfEachShape(all);
  if (values.every((value) => INTERNET_ADDRESS.test(value))) return undefined;
  const affixes = new Set<string>();
  const digits: string[] = [];
  for (const value of values) {
    const isNil = NIL.test(value);
    const parts = PARTS.exec(isNil ? value.replace(/\s+/, " ").replace(/[-–—]/, "0") : value.replaceAll("’", "'"));
    if (!parts) return withExponents(values);
    affixes.add(`${parts[1]}\0${parts[3]}`);
    if (!isNil) digits.push(parts[2]);
  }
  const signs = signPatterns(affixes);
  if (!signs) return undefined;
  if (digits.length === 0) digits.push("0.00");

  const read = (decimal: string): Reading | undefined => {
    const found = readDigits(digits, decimal);
    if (!found) return undefined;
    const { grouping, ...reading } = found;
    const fraction = reading.type === "integer" ? "" : `.${reading.scale ? "0".repeat(reading.scale) : "#".repeat(12)}`;
    const groupingSymbol = grouping ?? (decimal === "," ? "." : undefined);
    const [own, ...alsoAccept] = signs.patterns.map((pattern): Spelling => ({
      ...((grouping || pattern !== "\0") && {
        mask: pattern.replaceAll("\0", `${grouping ? "#,##0" : "0"}${fraction}`),
      }),
      ...(decimal === "," && { decimalSymbol: decimal }),
      ...(groupingSymbol && groupingSymbol !== "," && { groupingSymbol }),
      ...(pattern.includes("¤") && { currencySymbol: signs.currencySymbol }),
    }));
    const percent = signs.patterns[0].includes("%") && {
      type: "decimal" as const,
      scale: reading.type === "integer" ? 2 : reading.scale && reading.scale + 2,
    };
    return { ...reading, ...percent, ...own, ...(alsoAccept.length > 0 && { alsoAccept }) };
  };
  const point = read(".");
  const comma = read(",");
  if (point && !digits.some((each) => /[.,]/.test(each))) return { habit, readings: { any: point } };
  return point || comma ? { habit, readings: { ...(point && { point }), ...(comma && { comma }) } } : undefined;
}
