import type { Spelling } from "../../../../shared/fields.ts";
import type { Decimal, Rounding } from "../../../data/exact.ts";
import { narrow, toDecimal } from "../../../data/exact.ts";
import { misspelt } from "../../../data/masks/reading.ts";
import { ValueError } from "../../../base/errors.ts";
import { builtIn } from "../built-in.ts";
import { optionalText } from "../optional-text.ts";
import { ScriptDecimal } from "../decimal.ts";
import type { ScriptValues } from "../values.ts";

const USUAL_MASK = "#,##0.###";
const symbolsByLocale = new Map<string, Spelling>();

function symbolsIn(locale: string | undefined): Spelling {
  if (!locale) return {};
  if (!symbolsByLocale.has(locale)) {
    const parts = new Intl.NumberFormat(locale.replaceAll("_", "-")).formatToParts(1_000_000.5);
    const [decimalSymbol, groupingSymbol] = ["decimal", "group"].map(
      (kind) => parts.find(({ type }) => type === kind)?.value,
    );
    symbolsByLocale.set(locale, { decimalSymbol, groupingSymbol });
  }
  return symbolsByLocale.get(locale)!;
}

export function formatNumber(
  values: ScriptValues,
  given: unknown,
  { mask = USUAL_MASK, ...symbols }: Spelling,
): string {
  const exact = given instanceof ScriptDecimal ? given.value : typeof given === "bigint" ? toDecimal(given) : undefined;
  if (exact === undefined && Number.isNaN(Number(given))) throw new Error(`${String(given)} is not a number`);
  return values.convert(exact ?? Number(given), exact === undefined ? "float" : "decimal", "text", {
    mask,
    ...symbols,
  }) as string;
}

/** A whole number beyond 2^53 comes as a BigInt. */
export function parseNumber(values: ScriptValues, text: unknown, { mask = USUAL_MASK, ...symbols }: Spelling) {
  const value = values.convert(String(text).trim(), "text", "decimal", { mask, ...symbols }) as Decimal | null;
  return typeof value !== "string" ? value : value.includes(".") ? Number(value) : narrow(BigInt(value));
}

/** Leaves out what follows the number, such as a unit or a symbol that the mask lacks. */
function parseLeadingNumber(values: ScriptValues, given: unknown, spelling: Spelling) {
  const text = String(given).trim();
  try {
    return parseNumber(values, text, spelling);
  } catch (error) {
    if (!(error instanceof ValueError) || error.failure.code !== misspelt.decimal.code) throw error;
    const [start = ""] = /^\D*\d[\d.,]*/.exec(text) ?? [];
    const shorter = start === text ? text.replace(/[.,]\d*$/, "") : start;
    if (shorter === "" || shorter === text) throw error;
    return parseLeadingNumber(values, shorter, spelling);
  }
}

function spelt({ dialect }: ScriptValues, mask: unknown, locale: unknown): Spelling {
  const spelling = { mask: optionalText(mask), ...symbolsIn(optionalText(locale)) };
  if (spelling.groupingSymbol === "\u202f" && dialect.groupingSpace) spelling.groupingSymbol = dialect.groupingSpace;
  return spelling;
}

const whole = (name: "floor" | "ceil" | "trunc", rounding: Rounding, help: string, example: string) =>
  builtIn(`${name}(number)`, help, example, (_, given) => {
    if (given instanceof ScriptDecimal) return given.setScale(0, rounding);
    return typeof given === "bigint" ? given : Math[name](Number(given)) + 0;
  });

export const numberFunctions = [
  whole("floor", "floor", "Rounded down.", "floor(-1.5) → -2"),
  whole("ceil", "ceiling", "Rounded up.", "ceil(1.2) → 2"),
  whole("trunc", "truncate", "Without its fraction.", "trunc(-1.5) → -1"),
  builtIn("abs(number)", "Without its sign.", "abs(-2) → 2", (_, given) => {
    if (given instanceof ScriptDecimal) return given.abs();
    return typeof given === "bigint" ? (given < 0n ? -given : given) : Math.abs(Number(given));
  }),
  builtIn(
    "isNum(value)",
    "Whether JavaScript can read it as a number.",
    'isNum("1,5") → false',
    (_, given) => !Number.isNaN(Number(String(given))),
  ),
  builtIn(
    "num2str(number, mask?, language?)",
    "A number as text, by a mask.",
    'num2str(1234.5, "#,##0.00", "de") → "1.234,50"',
    ({ values }, given, mask, locale) => formatNumber(values, given, spelt(values, mask, locale)),
  ),
  builtIn(
    "str2num(text, mask?, language?)",
    "Text as a number, by a mask.",
    'str2num("1,234.50", "#,##0.00") → 1234.5',
    ({ values }, text, mask, locale) =>
      (values.dialect.readsLeadingNumbers ? parseLeadingNumber : parseNumber)(
        values,
        text,
        spelt(values, mask, locale),
      ),
  ),
  builtIn(
    "decimal(value)",
    "An exact decimal, with add, subtract, multiply, divide, remainder, setScale and compareTo.",
    'decimal("0.1").add(0.2) → "0.3"',
    (_, given) => new ScriptDecimal(given),
  ),
];
