// The classes of Apache Commons and of Kettle's own library that scripts use most.
import { createHash } from "node:crypto";
import { padLeft, padRight } from "../../compute/expression/text.ts";
import { optionalText } from "../../compute/script/optional-text.ts";
import { bytesOf, javaClass } from "./java-class.ts";
import { JavaString } from "./java-strings.ts";

type OfText = (text: string, ...given: never[]) => unknown;

/** Methods whose first argument is text. A null gives `ifNull`. */
const ofText = (ifNull: unknown, methods: Record<string, OfText>) =>
  Object.fromEntries(
    Object.entries(methods).map(([name, method]) => [
      name,
      (given: unknown, ...more: never[]) => {
        const text = optionalText(given);
        const result = text === undefined ? ifNull : method(text, ...more);
        return typeof result === "string" ? new JavaString(result) : result;
      },
    ]),
  );

const javaTrim = (text: string) => text.replace(/^[\0- ]+|[\0- ]+$/g, "");
const isBlank = (text: unknown) => !optionalText(text)?.trim();
const isEmpty = (text: unknown) => !optionalText(text);

/** The text on one side of a separator, or `missing` of the text if it has none. */
const beside =
  (find: "indexOf" | "lastIndexOf", side: "before" | "after"): OfText =>
  (text, separator: unknown) => {
    const at = text[find](String(separator));
    if (side === "before") return at < 0 ? text : text.slice(0, at);
    return at < 0 ? "" : text.slice(at + String(separator).length);
  };

const padded =
  (pad: typeof padLeft): OfText =>
  (text, length: number, filler: unknown) =>
    text.length >= length ? text : pad(text, length, optionalText(filler) || " ");

const StringUtils = {
  EMPTY: "",
  isBlank,
  isEmpty,
  isNotBlank: (text: unknown) => !isBlank(text),
  isNotEmpty: (text: unknown) => !isEmpty(text),
  defaultString: (text: unknown, otherwise: unknown = "") => new JavaString(optionalText(text) ?? otherwise),
  defaultIfEmpty: (text: unknown, otherwise: unknown) => (isEmpty(text) ? otherwise : text),
  defaultIfBlank: (text: unknown, otherwise: unknown) => (isBlank(text) ? otherwise : text),
  equals: (one: unknown, other: unknown) => optionalText(one) === optionalText(other),
  equalsIgnoreCase: (one: unknown, other: unknown) =>
    optionalText(one)?.toLowerCase() === optionalText(other)?.toLowerCase(),
  join: (items: Iterable<unknown>, separator: unknown) =>
    new JavaString(Array.from(items, (item) => optionalText(item) ?? "").join(optionalText(separator) ?? "")),
  ...ofText("", { trimToEmpty: javaTrim }),
  ...ofText(0, {
    length: (text) => text.length,
    countMatches: (text, part: unknown) => (isEmpty(part) ? 0 : text.split(String(part)).length - 1),
  }),
  ...ofText(false, {
    contains: (text, part: unknown) => text.includes(String(part)),
    containsIgnoreCase: (text, part: unknown) => text.toLowerCase().includes(String(part).toLowerCase()),
    startsWith: (text, part: unknown) => text.startsWith(String(part)),
    endsWith: (text, part: unknown) => text.endsWith(String(part)),
    isNumeric: (text) => /^\p{Nd}*$/u.test(text),
    isAlpha: (text) => /^\p{L}*$/u.test(text),
    isAlphanumeric: (text) => /^[\p{L}\p{Nd}]*$/u.test(text),
  }),
  ...ofText(null, {
    trim: javaTrim,
    trimToNull: (text) => javaTrim(text) || null,
    upperCase: (text) => text.toUpperCase(),
    lowerCase: (text) => text.toLowerCase(),
    capitalize: (text) => text.charAt(0).toUpperCase() + text.slice(1),
    uncapitalize: (text) => text.charAt(0).toLowerCase() + text.slice(1),
    leftPad: padded(padLeft),
    rightPad: padded(padRight),
    left: (text, length: number) => text.slice(0, Math.max(0, length)),
    right: (text, length: number) => (length > 0 ? text.slice(-length) : ""),
    substring: (text, from: number, to?: number) => text.slice(from, to),
    substringBefore: beside("indexOf", "before"),
    substringAfter: beside("indexOf", "after"),
    substringBeforeLast: beside("lastIndexOf", "before"),
    substringAfterLast: beside("lastIndexOf", "after"),
    substringBetween(text, open: unknown, close: unknown = open) {
      const from = text.indexOf(String(open)) + String(open).length;
      const to = text.indexOf(String(close), from);
      return text.includes(String(open)) && to >= 0 ? text.slice(from, to) : null;
    },
    remove: (text, part: unknown) => text.replaceAll(String(part), ""),
    removeStart: (text, part: unknown) => (text.startsWith(String(part)) ? text.slice(String(part).length) : text),
    removeEnd: (text, part: unknown) =>
      text.endsWith(String(part)) ? text.slice(0, text.length - String(part).length) : text,
    replace: (text, part: unknown, by: unknown) =>
      isEmpty(part) ? text : text.replaceAll(String(part), () => String(by)),
    repeat: (text, times: number) => text.repeat(Math.max(0, times)),
    reverse: (text) => Array.from(text).toReversed().join(""),
    deleteWhitespace: (text) => text.replace(/\s+/g, ""),
    normalizeSpace: (text) => javaTrim(text).replace(/\s+/g, " "),
    stripAccents: (text) => text.normalize("NFD").replace(/[\u0300-\u036f]/g, ""),
  }),
};

/** In version 3, empty text is not numeric, nor alphabetic. */
const StringUtils3 = {
  ...StringUtils,
  ...ofText(false, {
    isNumeric: (text) => /^\p{Nd}+$/u.test(text),
    isAlpha: (text) => /^\p{L}+$/u.test(text),
    isAlphanumeric: (text) => /^[\p{L}\p{Nd}]+$/u.test(text),
  }),
};

const capitalize = (text: unknown) =>
  optionalText(text)?.replace(/(?<!\S)\S/gu, (letter) => letter.toUpperCase()) ?? null;
const WordUtils = { capitalize, capitalizeFully: (text: unknown) => capitalize(optionalText(text)?.toLowerCase()) };

const fileNameOf = (path: string) => path.replace(/^.*[\\/]/s, "");
const withoutExtension = (path: string) => path.replace(/\.[^.\\/]*$/, "");
const FilenameUtils = ofText(null, {
  getName: fileNameOf,
  getBaseName: (path) => withoutExtension(fileNameOf(path)),
  getExtension: (path) => path.slice(withoutExtension(path).length + 1),
  removeExtension: withoutExtension,
});

const encodeBase64String = (given: unknown) => bytesOf(given).toString("base64");
const Base64 = {
  encodeBase64String,
  encodeBase64: (given: unknown) => Buffer.from(encodeBase64String(given)),
  decodeBase64: (given: unknown) => Buffer.from(bytesOf(given).toString(), "base64"),
};
const Hex = { encodeHexString: (given: unknown) => bytesOf(given).toString("hex") };
const hexOf = (algorithm: string) => (given: unknown) => createHash(algorithm).update(bytesOf(given)).digest("hex");
const DigestUtils = {
  md5Hex: hexOf("md5"),
  shaHex: hexOf("sha1"),
  sha1Hex: hexOf("sha1"),
  sha256Hex: hexOf("sha256"),
  sha384Hex: hexOf("sha384"),
  sha512Hex: hexOf("sha512"),
};

/** Scripts often make an instance of a class that has only static methods. */
const asClass = <Statics extends object>(statics: Statics) => javaClass(() => statics, statics);

const Const = {
  NVL: (text: unknown, otherwise: unknown) => (isEmpty(text) ? otherwise : text),
  isEmpty,
  ...ofText(null, { trim: javaTrim, getDigitsOnly: (text) => text.replace(/\P{Nd}/gu, "") }),
};

export const libraryPackages = {
  apache: {
    commons: {
      codec: { binary: { Base64, Hex }, digest: { DigestUtils } },
      io: { FilenameUtils },
      lang: { StringUtils: asClass(StringUtils), WordUtils: asClass(WordUtils) },
      lang3: { StringUtils: asClass(StringUtils3), text: { WordUtils: asClass(WordUtils) } },
    },
    hop: { core: { Const } },
  },
  pentaho: { di: { core: { Const } } },
};
