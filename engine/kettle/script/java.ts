import { randomUUID } from "node:crypto";
import type { Spelling } from "../../../shared/fields.ts";
import { optionalText } from "../../compute/script/optional-text.ts";
import { ScriptDate } from "../../compute/script/dates.ts";
import { javaRoundings, ScriptDecimal } from "../../compute/script/decimal.ts";
import { formatDate, parseDate } from "../../compute/script/functions/dates.ts";
import { formatNumber, parseNumber } from "../../compute/script/functions/numbers.ts";
import { calendarClass } from "./java-calendar.ts";
import { arrayList, hashMap, hashSet } from "./java-collections.ts";
import { JavaString } from "./java-strings.ts";
import type { ScriptValues } from "../../compute/script/values.ts";
import { plain } from "../../compute/script/values.ts";
import { libraryPackages } from "./apache-commons.ts";
import { Base64, BigInteger, MessageDigest, StandardCharsets } from "./java-bytes.ts";
import { javaClass } from "./java-class.ts";
import { fileClass } from "./java-files.ts";
import { Pattern } from "./java-patterns.ts";
import type { Kit } from "../../compute/script/built-in.ts";

const locale = (...parts: unknown[]) => ({ toString: () => parts.map(String).join("-") });
const namedLocales = {
  US: "en-US",
  UK: "en-GB",
  ENGLISH: "en",
  ROOT: "en",
  GERMAN: "de",
  GERMANY: "de-DE",
  FRENCH: "fr",
  FRANCE: "fr-FR",
  ITALIAN: "it",
  ITALY: "it-IT",
};

function simpleDateFormat(values: ScriptValues, mask?: unknown, language?: unknown) {
  const spelling: Spelling = { mask: optionalText(mask), locale: optionalText(language), lenient: true };
  return {
    format: (date: unknown) => new JavaString(formatDate(values, date, spelling)),
    parse: (text: unknown) => parseDate(values, text, spelling),
    applyPattern: (pattern: unknown) => void (spelling.mask = String(pattern)),
    toPattern: () => spelling.mask,
    setLenient: (lenient: boolean) => void (spelling.lenient = lenient),
    setTimeZone: (zone: unknown) => void (spelling.zone = String(zone)),
  };
}

/** As in a form, which is how Java escapes text for an address. */
function formCoder(code: (text: string) => string) {
  return (text: unknown, encoding: unknown = "UTF-8") => {
    if (!/^utf-?8$/i.test(String(encoding))) throw new Error(`Addresses are coded in UTF-8, not ${String(encoding)}`);
    return new JavaString(code(String(text)));
  };
}

const net = {
  URLEncoder: { encode: formCoder((text) => new URLSearchParams([["", text]]).toString().slice(1)) },
  URLDecoder: { decode: formCoder((text) => decodeURIComponent(text.replaceAll("+", " "))) },
};

const Normalizer = {
  Form: { NFC: "NFC", NFD: "NFD", NFKC: "NFKC", NFKD: "NFKD" },
  normalize: (text: unknown, form: string) => new JavaString(String(text).normalize(form)),
};

function stringBuilder(start: unknown = "") {
  let text = typeof start === "number" ? "" : String(start);
  const builder = {
    append(more: unknown) {
      text += String(more);
      return builder;
    },
    reverse() {
      text = Array.from(text).toReversed().join("");
      return builder;
    },
    substring: (from: number, to?: number) => new JavaString(text.slice(from, to)),
    length: () => text.length,
    toString: () => new JavaString(text),
    [Symbol.toPrimitive]: () => text,
  };
  return builder;
}

export const classesIn = (group: object): [string, unknown][] =>
  Object.entries(group).flatMap(([name, member]) => (/^[A-Z]/.test(name) ? [[name, member]] : classesIn(member)));

/** The parts of Java that scripts use most, by package. Nothing else of it exists. */
export function javaPackages(kit: Pick<Kit, "values" | "host">, log: (message: unknown) => void) {
  const { values } = kit;
  const variable = (name: unknown, otherwise: unknown = null) => {
    const value = kit.host.variable(String(name));
    return value === undefined ? otherwise : new JavaString(value);
  };
  const readWhole = (text: unknown, radix?: number) =>
    values.convert(
      String(radix ? BigInteger(text as never, radix as never) : text).replace(/^\+/, ""),
      "text",
      "integer",
    ) ?? NaN;
  const wholeNumbers = {
    parseInt: readWhole,
    parseLong: readWhole,
    valueOf: readWhole,
    toString: (given: unknown, radix = 10) => BigInt(String(given)).toString(radix),
  };
  const unsigned = (bits: number) => {
    const spell = (radix: number) => (given: unknown) =>
      new JavaString(BigInt.asUintN(bits, BigInt(String(given))).toString(radix));
    return { toHexString: spell(16), toBinaryString: spell(2) };
  };
  const isTrue = (text: unknown) => String(text).toLowerCase() === "true";
  const readFloat = (text: unknown) =>
    values.convert(String(text).trim().toUpperCase().replace(/\+/g, ""), "text", "float") ?? NaN;
  const Calendar = calendarClass(values);
  const roundings = Object.keys(javaRoundings).map((name, number) => [`ROUND_${name}`, number]);
  const decimal = (given: unknown) => new ScriptDecimal(given);
  const boxedWhole = (given: unknown) => decimal(typeof given === "number" ? Math.trunc(given) : readWhole(given));
  const StringBuilder = javaClass(stringBuilder);
  const javaDate = (...given: number[]) =>
    values.dateAt(
      values.instantOf(Reflect.construct(values.Date, given.length > 1 ? given.with(0, given[0] + 1900) : given)),
    );
  const printer = { println: log, print: log };
  const java = {
    lang: {
      String: javaClass((text: unknown, encoding: unknown) => new JavaString(text, encoding), {
        valueOf: (given: unknown) => new JavaString(given),
      }),
      StringBuilder,
      StringBuffer: StringBuilder,
      Integer: javaClass(boxedWhole, {
        ...wholeNumbers,
        ...unsigned(32),
        MAX_VALUE: 2 ** 31 - 1,
        MIN_VALUE: -(2 ** 31),
      }),
      Long: javaClass(boxedWhole, {
        ...wholeNumbers,
        ...unsigned(64),
        MAX_VALUE: 2n ** 63n - 1n,
        MIN_VALUE: -(2n ** 63n),
      }),
      Double: javaClass((given: unknown) => new ScriptDecimal(readFloat(given), 1), {
        parseDouble: readFloat,
        valueOf: readFloat,
        isNaN: Number.isNaN,
      }),
      Float: { parseFloat: (text: unknown) => Math.fround(Number(readFloat(text))) },
      Boolean: { TRUE: true, FALSE: false, parseBoolean: isTrue, valueOf: isTrue },
      Math,
      System: { currentTimeMillis: Date.now, getProperty: variable, getenv: variable, out: printer, err: printer },
    },
    io: { File: fileClass((path) => kit.host.path(path)) },
    nio: { charset: { StandardCharsets, Charset: { forName: String } } },
    security: { MessageDigest },
    math: {
      BigInteger,
      BigDecimal: javaClass(decimal, {
        valueOf: decimal,
        ZERO: decimal(0),
        ONE: decimal(1),
        TEN: decimal(10),
        ...Object.fromEntries(roundings),
      }),
      RoundingMode: javaRoundings,
    },
    net,
    text: {
      Normalizer,
      SimpleDateFormat: javaClass((mask: unknown, language: unknown) => simpleDateFormat(values, mask, language)),
      DecimalFormat: javaClass((mask: unknown) => ({
        format: (given: unknown) => new JavaString(formatNumber(values, plain(given), { mask: optionalText(mask) })),
        parse: (text: unknown) => parseNumber(values, text, { mask: optionalText(mask) }),
      })),
    },
    util: {
      Date: Object.defineProperty(javaClass(javaDate), Symbol.hasInstance, {
        value: (given: unknown) => given instanceof ScriptDate,
      }),
      Calendar,
      GregorianCalendar: Calendar,
      Locale: javaClass(locale, { ...namedLocales, getDefault: () => "en-US" }),
      TimeZone: { getTimeZone: String, getDefault: () => values.zone.name },
      ArrayList: javaClass(arrayList),
      LinkedList: javaClass(arrayList),
      Arrays: { asList: (...items: unknown[]) => arrayList(items.flat()) },
      HashMap: javaClass(hashMap),
      LinkedHashMap: javaClass(hashMap),
      HashSet: javaClass(hashSet),
      Base64,
      regex: { Pattern },
      UUID: { randomUUID: () => new JavaString(randomUUID()) },
    },
  };
  return { java, org: libraryPackages };
}
