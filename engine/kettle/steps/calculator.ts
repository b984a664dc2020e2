import type { FieldType } from "../../../shared/fields.ts";
import { isNumeric } from "../../../shared/fields.ts";
import { spellingOf } from "../../data/spelling.ts";
import { quoteField, quoteText } from "../../compute/expression/references.ts";
import { added, formulaStep, named } from "../expressions/formulas.ts";
import type { MappingContext, Mappings } from "../mapping/mapping.ts";
import { fieldFormat, fieldType } from "../mapping/values.ts";
import type { XmlNode } from "../mapping/xml.ts";

/** Java's rounding modes by number, and Kettle's own -1. */
const customRounding = (places: string, mode: string) =>
  `switch(${mode}, 1, truncate($A, ${places}), 2, ceiling($A, ${places}), 3, floor($A, ${places}), ` +
  `0, if($A < 0, floor($A, ${places}), ceiling($A, ${places})), 4, round($A, ${places}), ` +
  `5, sign($A) * -round(-abs($A), ${places}, 'half-up'), 6, round($A, ${places}, 'half-even'), round($A, ${places}, 'half-up'))`;

/** Kettle goes by the wall clock, even between instants. */
const onTheClock = (unit: string) => `date_diff(to_datetime($B), to_datetime($A), '${unit}')`;

/** The last day counts only if it is no earlier in the day than the first. */
const workingDays = (from: string, to: string) =>
  `working_days(${from}, date_add(${from}, date_diff(${from}, ${to}, 'day'), 'day'))`;

/** The type of a result that is given none, where that is not simply the calculation's own. */
function usualType(kind: string): FieldType | undefined {
  if (/^(ABS|CEIL|FLOOR|ROUND_1|ROUND_STD_1)$/.test(kind)) return "integer";
  return /^(ADD3?$|SUBTRACT|MULTIPLY|DIVIDE|REMAINDER|SQUARE|PERCENT|COMBINATION|ROUND)/.test(kind)
    ? "float"
    : undefined;
}

const kindOf = (item: XmlNode) => item.text("calc_type")?.trim().toUpperCase() ?? "-";

/** `$A`, `$B` and `$C` stand for the three fields. */
const calculations: Record<string, string> = {
  COPY_FIELD: "$A",
  ADD: "add($A, $B)",
  ADD3: "add($A, $B, $C)",
  SUBTRACT: "$A - $B",
  MULTIPLY: "$A * $B",
  DIVIDE: "java_divide($A, $B)",
  REMAINDER: "$A % $B",
  SQUARE: "$A * $A",
  SQUARE_ROOT: "to_type_of($A, sqrt($A))",
  PERCENT_1: "java_divide(100 * $A, $B)",
  PERCENT_2: "$A - divide($A * $B, 100)",
  PERCENT_3: "$A + divide($A * $B, 100)",
  COMBINATION_1: "multiply_add($A, $B, $C)",
  COMBINATION_2: "to_type_of($A, sqrt($A * $A + $B * $B))",
  ROUND_1: "round($A, 0, 'half-up')",
  ROUND_2: "round($A, $B, 'half-up')",
  ROUND_STD_1: "round($A)",
  ROUND_STD_2: "round($A, $B)",
  ROUND_CUSTOM_1: customRounding("0", "$B"),
  ROUND_CUSTOM_2: customRounding("$B", "$C"),
  CEIL: "ceiling($A)",
  FLOOR: "floor($A)",
  ABS: "abs($A)",
  NVL: "java_coalesce($A, $B)",

  ADD_DAYS: "date_add($A, to_integer($B), 'day')",
  ADD_MONTHS: "date_add($A, to_integer($B), 'month')",
  ADD_HOURS: "date_add($A, to_integer($B), 'hour')",
  ADD_MINUTES: "date_add($A, to_integer($B), 'minute')",
  ADD_SECONDS: "date_add($A, to_integer($B), 'second')",
  ADD_TIME_TO_DATE:
    "if($B is null, $A, date_add($A, date_diff(at_time($A, '0:00'), at_time($A, $B), 'second'), 'second'))",
  REMOVE_TIME_FROM_DATE: "start_of($A, 'day')",
  YEAR_OF_DATE: "year($A)",
  QUARTER_OF_DATE: "quarter($A)",
  MONTH_OF_DATE: "month($A)",
  DAY_OF_YEAR: "day_of_year($A)",
  DAY_OF_MONTH: "day($A)",
  DAY_OF_WEEK: "weekday($A)",
  WEEK_OF_YEAR: "week($A)",
  WEEK_OF_YEAR_ISO8601: "iso_week($A)",
  YEAR_OF_DATE_ISO8601: "iso_year($A)",
  HOUR_OF_DAY: "hour($A)",
  MINUTE_OF_HOUR: "minute($A)",
  SECOND_OF_MINUTE: "second($A)",
  DATE_DIFF: "date_diff($B, $A, 'day')",
  DATE_DIFF_HR: onTheClock("hour"),
  DATE_DIFF_MN: onTheClock("minute"),
  DATE_DIFF_SEC: onTheClock("second"),
  DATE_DIFF_MSEC: onTheClock("millisecond"),
  DATE_WORKING_DIFF: `if($B <= $A, ${workingDays("$B", "$A")}, -${workingDays("$A", "$B")})`,
  FIRST_DAY_OF_MONTH: "start_of($A, 'month')",
  LAST_DAY_OF_MONTH: "last_day($A)",

  UPPER_CASE: "upper($A)",
  LOWER_CASE: "lower($A)",
  INIT_CAP: "proper($A)",
  STRING_LEN: "coalesce(length($A), 0)",
  GET_ONLY_DIGITS: "only_digits($A)",
  REMOVE_DIGITS: "remove_digits($A)",
  REMOVE_ACCENTS: "remove_accents($A)",
  REMOVE_CR: "replace($A, char(13), '')",
  REMOVE_LF: "replace($A, char(10), '')",
  REMOVE_CRLF: String.raw`regex_replace($A, '[\r\n]', '')`,
  REMOVE_TAB: "replace($A, char(9), '')",
  MASK_XML: "escape_xml($A)",
  ESCAPE_XML: "escape_xml($A)",
  UNESCAPE_XML: "unescape_xml($A)",
  ESCAPE_HTML: "escape_html($A)",
  UNESCAPE_HTML: "unescape_html($A)",
  ESCAPE_SQL: `replace($A, "'", "''")`,
  USE_CDATA: "'<![CDATA[' || $A || ']]>'",
  URL_ENCODE: "replace(url_encode($A), '%20', '+')",
  URL_DECODE: "url_decode($A)",
  BYTE_TO_HEX_ENCODE: "upper(to_hex($A))",
  HEX_TO_BYTE_DECODE: "to_text(from_hex($A))",
  BASE64_ENCODE: "if($A is not null, replace(replace(trim(to_base64(java_text($A)), '='), '+', '-'), '/', '_'))",
  BASE64_DECODE: "to_text(from_base64($A))",

  LEVENSHTEIN_DISTANCE: "levenshtein($A, $B)",
  DAMERAU_LEVENSHTEIN: "damerau_levenshtein($A, $B)",
  NEEDLEMAN_WUNSH: "-levenshtein($A, $B)",
  JARO: "jaro($A, $B)",
  JARO_WINKLER: "jaro_winkler($A, $B, true)",
  PAIR_SIMILARITY: "pair_similarity($A, $B)",
  SOUNDEX: "soundex($A)",
  REFINED_SOUNDEX: "refined_soundex($A)",
  METAPHONE: "metaphone($A)",
  DOUBLE_METAPHONE: "double_metaphone($A)",
  // As Kettle 3 spells them.
  METAPHORE: "metaphone($A)",
  DOUBLE_METAPHORE: "double_metaphone($A)",
};

/** These read the file that field A names. */
const fileCalculations: Record<string, string> = {
  MD5: "file_hash($A, 'md5')",
  SHA1: "file_hash($A, 'sha1')",
  SHA256: "file_hash($A, 'sha256')",
  SHA384: "file_hash($A, 'sha384')",
  SHA512: "file_hash($A, 'sha512')",
  CRC32: "crc32(file_bytes($A))",
  ADLER32: "adler32(file_bytes($A))",
  LOAD_FILE_CONTENT_BINARY: "file_bytes($A)",
};

function expressionOf(item: XmlNode, failsWithoutFile: boolean, context: MappingContext): string {
  const kind = kindOf(item);
  if (kind === "-" || kind === "NONE") return "null";
  if (kind === "CONSTANT") return item.text("field_a") === undefined ? "null" : quoteText(item.text("field_a")!);
  // A copy that becomes text is spelt by the calculation's own mask, never by its field's.
  const isUnmasked =
    fieldType(item.text("value_type")) === "text" && Object.values(spellingOf(fieldFormat(item))).length === 0;
  if (kind === "COPY_FIELD" && isUnmasked) return `default_text(${quoteField(item.text("field_a") ?? "")})`;
  const ofFile = fileCalculations[kind] as string | undefined;
  const type = fieldType(item.text("value_type")) ?? usualType(kind);
  // Alone among the calculations, this one converts its fields to the result's type first.
  const calculation =
    kind === "REMAINDER" && type && isNumeric(type) ? `to_${type}($A) % to_${type}($B)` : calculations[kind];
  const template = ofFile && !failsWithoutFile ? `if_error(${ofFile}, null)` : (ofFile ?? calculation);
  if (/LEVENSHTEIN|^(NEEDLEMAN|JARO|PAIR)/.test(kind))
    context.differs(
      `"${item.text("field_name")}" counts an emoji or a rare ideograph as one character, where Kettle counts two`,
    );
  if (!template) context.unsupported(`The calculation ${kind} has no counterpart`);
  return (template ?? "null").replace(/\$([ABC])/g, (_, letter: string) => {
    const name = item.text(`field_${letter}`);
    return name === undefined ? "null" : quoteField(name);
  });
}

const OLD_MASKS: Partial<Record<FieldType, string>> = { integer: "0", float: "0.0" };

/** Files from before calculations had masks get the masks of that time. */
function formatOf(item: XmlNode, { dialect }: MappingContext) {
  const format = fieldFormat(item);
  const mask = OLD_MASKS[fieldType(item.text("value_type")) ?? "text"];
  return dialect === "kettle" && mask && !item.child("conversion_mask") ? { ...format, mask } : format;
}

export default {
  Calculator: (node, context) =>
    formulaStep(
      named(node, "calculation", "field_name").map(({ name, item }) =>
        added(name, expressionOf(item, node.flag("failIfNoFile"), context), {
          type: fieldType(item.text("value_type")) ?? usualType(kindOf(item)),
          ...formatOf(item, context),
          temporary: item.flag("remove"),
        }),
      ),
    ),
} satisfies Mappings;
