import type { ConversionRules } from "../../../../shared/conversion-rules.ts";
import { javaRegex, regexReplace } from "../../../base/java-regex.ts";
import { escapeHtml, escapeXml, unescapeHtml, unescapeXml } from "../../expression/markup.ts";
import { initCap, onlyDigits, padLeft, padRight, removeDigits } from "../../expression/text.ts";
import { builtIn } from "../built-in.ts";

const ofText = (
  name: string,
  help: string,
  example: string,
  change: (text: string, rules: ConversionRules) => unknown,
) => builtIn(`${name}(text)`, help, example, ({ values }, text) => change(String(text), values.conventions));

function passesLuhn(digits: string): boolean {
  const weighed = Array.from(digits)
    .toReversed()
    .map((digit, at) => Number(digit) * (1 + (at % 2)));
  return /^\d+$/.test(digits) && weighed.reduce((sum, value) => sum + (value > 9 ? value - 9 : value), 0) % 10 === 0;
}

export const textFunctions = [
  ofText("upper", "In capitals.", 'upper("é") → "É"', (text) => text.toUpperCase()),
  ofText("lower", "In small letters.", 'lower("AB") → "ab"', (text) => text.toLowerCase()),
  ofText("initCap", "Each word with a capital.", 'initCap("ana LIMA") → "Ana Lima"', initCap),
  ofText("trim", "Without spaces at either end.", 'trim(" a ") → "a"', (text) => text.trim()),
  ofText("ltrim", "Without spaces at the start.", 'ltrim(" a ") → "a "', (text) => text.trimStart()),
  ofText("rtrim", "Without spaces at the end.", 'rtrim(" a ") → " a"', (text) => text.trimEnd()),
  ofText("removeDigits", "Without its digits.", 'removeDigits("a1") → "a"', removeDigits),
  ofText("getDigitsOnly", "Only its digits.", 'getDigitsOnly("a1") → "1"', onlyDigits),
  ofText("removeCRLF", "Without line breaks.", 'removeCRLF("a\\nb") → "ab"', (text) => text.replace(/[\r\n]/g, "")),
  ofText("escapeHtml", "With HTML's entities.", 'escapeHtml("<é") → "&lt;&eacute;"', escapeHtml),
  ofText("unEscapeHtml", "With characters for HTML's entities.", 'unEscapeHtml("&eacute;") → "é"', unescapeHtml),
  ofText("escapeXml", "With XML's entities.", 'escapeXml("a&b") → "a&amp;b"', escapeXml),
  ofText("unEscapeXml", "With characters for XML's entities.", 'unEscapeXml("&lt;") → "<"', unescapeXml),
  ofText("escapeSQL", "With single quotes doubled.", `escapeSQL("it's") → "it''s"`, (text) =>
    text.replaceAll("'", "''"),
  ),
  ofText(
    "protectXMLCDATA",
    "As a CDATA section.",
    'protectXMLCDATA("a") → "<![CDATA[a]]>"',
    (text) => `<![CDATA[${text.replaceAll("]]>", "]]]]><![CDATA[>")}]]>`,
  ),
  ofText("isMailValid", "Whether it looks like an email address.", 'isMailValid("a@b.org") → true', (text) =>
    /^[^\s@]+@[^\s@.]+(\.[^\s@.]+)+$/.test(text),
  ),
  ofText("LuhnCheck", "Whether its check digit is right, as on a card number.", 'LuhnCheck("59") → true', passesLuhn),
  builtIn(
    "isEmpty(text)",
    "Whether it is null or has no characters.",
    'isEmpty("") → true',
    (_, text) => (text ?? "") === "",
    "takesNull",
  ),
  builtIn(
    "substr(text, start, length?)",
    "A part, counted from 0.",
    'substr("abcd", 1, 2) → "bc"',
    (_, text, start, length = Infinity) =>
      String(text).substring(Number(start), Number(start) + Math.max(0, Number(length))),
  ),
  builtIn(
    "indexOf(text, part, from?)",
    "Where a part starts, from 0, or -1.",
    'indexOf("abc", "c") → 2',
    (_, text, part, from = 0) => String(text).indexOf(String(part), Number(from)),
  ),
  builtIn(
    "lpad(text, filler, length)",
    "Filled at the start. It is never cut.",
    'lpad("7", "0", 3) → "007"',
    (_, text, filler, length) => padLeft(String(text), Number(length), String(filler)),
  ),
  builtIn(
    "rpad(text, filler, length)",
    "Filled at the end. It is never cut.",
    'rpad("7", "*", 3) → "7**"',
    (_, text, filler, length) => padRight(String(text), Number(length), String(filler)),
  ),
  builtIn("fillString(filler, length)", "A character, repeated.", 'fillString("-", 3) → "---"', (_, filler, length) =>
    padRight("", Number(length), String(filler)),
  ),
  builtIn(
    "getOcuranceString(text, pattern)",
    "How often a Java regular expression matches.",
    'getOcuranceString("banana", "an") → 2',
    (_, text, pattern) => String(text).match(javaRegex(String(pattern), { global: true }))?.length ?? 0,
  ),
  builtIn(
    "replace(text, pattern, by, …)",
    "Replaces every match of each Java regular expression in turn.",
    'replace("1-2", "(\\\\d)-(\\\\d)", "$2-$1") → "2-1"',
    (_, text, ...pairs) => {
      if (pairs.length % 2 === 1) throw new Error("replace needs a replacement for each pattern");
      let result = String(text);
      for (let at = 0; at < pairs.length; at += 2)
        result = regexReplace(result, String(pairs[at]), String(pairs[at + 1]));
      return result;
    },
  ),
  builtIn(
    "str2RegExp(text, pattern)",
    "The groups of a Java regular expression that matches all of the text, or null.",
    'str2RegExp("2020-05", "(\\\\d+)-(\\\\d+)") → ["2020","05"]',
    (_, text, pattern) =>
      javaRegex(String(pattern), { whole: true })
        .exec(String(text))
        ?.slice(1)
        .map((group) => group ?? null) ?? null,
  ),
  builtIn(
    "isRegExp(text, pattern, …)",
    "Which pattern is the first to match all of the text, from 1, or -1.",
    'isRegExp("12", "[a-z]+", "\\\\d+") → 2',
    (_, text, ...patterns) =>
      patterns.findIndex((pattern) => javaRegex(String(pattern), { whole: true }).test(String(text))) + 1 || -1,
  ),
  builtIn(
    "decode(value, match, result, …, otherwise?)",
    "The result beside the first match, or else the last argument or the value.",
    'decode("b", "a", 1, "b", 2, 0) → 2',
    (_, value, ...pairs) => {
      const at = pairs.findIndex((match, index) => index % 2 === 0 && index + 1 < pairs.length && match === value);
      return at >= 0 ? pairs[at + 1] : pairs.length % 2 === 1 ? pairs.at(-1) : value;
    },
    "takesNull",
  ),
];
