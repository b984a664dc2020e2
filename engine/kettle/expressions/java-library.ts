import type { Templates } from "./code.ts";

/** In these templates `$0` is the object, or for a static method or a constructor the first argument. */

const alike = (names: string): Templates =>
  Object.fromEntries(names.split(" ").map((name) => [`Math.${name}`, `${name}($0)`]));

const TO_WHOLE = "to_integer(truncate($0))";

export const givingText: Templates = {
  trim: "java_trim($0)",
  strip: "trim($0)",
  toUpperCase: "upper($0)",
  toLowerCase: "lower($0)",
  toString: "java_text($0)",
  toPlainString: "java_text($0)",
  substring: ["substring($0, $1 + 1)", "substring($0, $1 + 1, $2 - $1)"],
  charAt: "substring($0, $1 + 1, 1)",
  concat: "$0 || $1",
  repeat: "repeat($0, $1)",
  replace: "replace($0, $1, $2)",
  replaceAll: "regex_replace($0, $1, $2)",
  replaceFirst: "regex_replace_first($0, $1, $2)",
  "String.valueOf": "java_text($0)",
  "Long.toString": "java_text($0)",
  "Integer.toString": "java_text($0)",
  "Double.toString": "java_text($0)",
  "new String": ["''", "to_text($0)"],
  "UUID.randomUUID": "uuid()",
  "URLEncoder.encode": "replace(url_encode($0), '%20', '+')",
  "URLDecoder.decode": "url_decode($0)",
  "Const.NVL": "coalesce($0, $1)",
  "StringUtils.trim": "java_trim($0)",
  "StringUtils.upperCase": "upper($0)",
  "StringUtils.lowerCase": "lower($0)",
  "StringUtils.left": "left($0, $1)",
  "StringUtils.right": "right($0, $1)",
  "StringUtils.reverse": "reverse($0)",
  "StringUtils.stripAccents": "remove_accents($0)",
  "StringUtils.leftPad": ["pad_left($0, $1)", "pad_left($0, $1, $2)"],
  "StringUtils.rightPad": ["pad_right($0, $1)", "pad_right($0, $1, $2)"],
};

export const givingNumbers: Templates = {
  length: "length($0)",
  indexOf: ["position($0, $1) - 1", "position($0, $1, $2 + 1) - 1"],
  lastIndexOf: "last_position($0, $1) - 1",
  compareTo: "compare($0, $1)",
  longValue: TO_WHOLE,
  intValue: TO_WHOLE,
  doubleValue: "to_float($0)",
  floatValue: "to_float($0)",
  add: "$0 + $1",
  subtract: "$0 - $1",
  multiply: "$0 * $1",
  divide: ["$0 / $1", "round($0 / $1, $2, $3)"],
  remainder: "$0 % $1",
  pow: "power($0, $1)",
  abs: "abs($0)",
  negate: "0 - $0",
  signum: "sign($0)",
  min: "least($0, $1)",
  max: "greatest($0, $1)",
  setScale: ["round($0, $1)", "round($0, $1, $2)"],
  stripTrailingZeros: "to_decimal($0)",
  getTime: "epoch_milliseconds($0)",
  getYear: "year($0) - 1900",
  getMonth: "month($0) - 1",
  getDate: "day($0)",
  getDay: "weekday($0) - 1",
  getHours: "hour($0)",
  getMinutes: "minute($0)",
  getSeconds: "second($0)",
  ...alike("abs sqrt exp log10 sin cos tan asin acos atan"),
  "Math.floor": "to_float(floor($0))",
  "Math.ceil": "to_float(ceiling($0))",
  "Math.rint": "to_float(round($0, 0, 'half-even'))",
  "Math.round": "to_integer(round($0, 0, 'half-up'))",
  "Math.signum": "to_float(sign($0))",
  "Math.log": "ln($0)",
  "Math.pow": "power(to_float($0), $1)",
  "Math.min": "least($0, $1)",
  "Math.max": "greatest($0, $1)",
  "Math.floorMod": "mod($0, $1)",
  "Math.atan2": "atan2($0, $1)",
  "Math.toRadians": "$0 * pi() / 180",
  "Math.toDegrees": "$0 * 180 / pi()",
  "Math.random": "random()",
  "System.currentTimeMillis": "epoch_milliseconds(clock())",
  ...Object.fromEntries([
    ...["Long.parseLong", "Long.valueOf", "new Long", "Integer.parseInt", "Integer.valueOf", "new Integer"].map(
      (name) => [name, "to_integer($0)"],
    ),
    ...["Double.parseDouble", "Double.valueOf", "new Double", "Float.parseFloat", "Float.valueOf"].map((name) => [
      name,
      "to_float($0)",
    ]),
    ...["BigDecimal.valueOf", "new BigDecimal"].map((name) => [name, "to_decimal($0)"]),
  ]),
};

export const givingOthers: Templates = {
  equals: "exact($0, $1)",
  equalsIgnoreCase: "exact(lower($0), lower($1))",
  contains: "contains($0, $1)",
  startsWith: "starts_with($0, $1)",
  endsWith: "ends_with($0, $1)",
  matches: "matches($0, $1)",
  isEmpty: "exact($0, '')",
  isBlank: "is_blank($0)",
  before: "$0 < $1",
  after: "$0 > $1",
  booleanValue: "$0",
  "Objects.equals": "exact($0, $1)",
  "Pattern.matches": "matches($1, $0)",
  "Boolean.parseBoolean": "lower($0) = 'true'",
  "Boolean.valueOf": "lower(java_text($0)) = 'true'",
  "new Boolean": "lower(java_text($0)) = 'true'",
  "StringUtils.isEmpty": "coalesce($0, '') = ''",
  "StringUtils.isNotEmpty": "coalesce($0, '') <> ''",
  "StringUtils.isBlank": "is_blank($0)",
  "StringUtils.isNotBlank": "not is_blank($0)",
  "new Date": ["to_datetime(clock())", "to_datetime(from_epoch_milliseconds($0))", "date($0 + 1900, $1 + 1, $2)"],
  "new Timestamp": "to_datetime(from_epoch_milliseconds($0))",
};

export const casts: Templates = {
  long: TO_WHOLE,
  int: TO_WHOLE,
  short: TO_WHOLE,
  double: "to_float($0)",
  float: "to_float($0)",
  ...Object.fromEntries(
    "boolean Boolean String Object Long Integer Double BigDecimal Date".split(" ").map((name) => [name, "$0"]),
  ),
};

const roundings = {
  HALF_UP: "half-away",
  HALF_EVEN: "half-even",
  FLOOR: "floor",
  CEILING: "ceiling",
  DOWN: "truncate",
};

export const constants: Templates = {
  "Math.PI": "pi()",
  "Math.E": "exp(1)",
  "Boolean.TRUE": "true",
  "Boolean.FALSE": "false",
  "BigDecimal.ZERO": "0.0",
  "BigDecimal.ONE": "1.0",
  "BigDecimal.TEN": "10.0",
  "Long.MAX_VALUE": "9223372036854775807",
  "Integer.MAX_VALUE": "2147483647",
  "Locale.US": "'en-US'",
  "Locale.ENGLISH": "'en'",
  "Locale.GERMAN": "'de'",
  "Locale.FRENCH": "'fr'",
  ...Object.fromEntries(
    Object.entries(roundings).flatMap(([java, own]) => [
      [`RoundingMode.${java}`, `'${own}'`],
      [`BigDecimal.ROUND_${java}`, `'${own}'`],
    ]),
  ),
};

/** By the name of a constant of Calendar, what `get` gives for it. */
export const calendarParts: Templates = {
  YEAR: "year($0)",
  MONTH: "month($0) - 1",
  DATE: "day($0)",
  DAY_OF_MONTH: "day($0)",
  DAY_OF_WEEK: "weekday($0)",
  DAY_OF_YEAR: "day_of_year($0)",
  WEEK_OF_YEAR: "week($0)",
  HOUR_OF_DAY: "hour($0)",
  MINUTE: "minute($0)",
  SECOND: "second($0)",
};
