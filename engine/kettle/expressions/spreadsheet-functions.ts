import type { Templates } from "./code.ts";

const alike = (names: string): Templates => Object.fromEntries(names.split(" ").map((name) => [name, `${name}($0)`]));
const withDecimals = (name: string) => [`${name}($0)`, `${name}($0, $1)`];

/** Those that give text. */
export const textFunctions: Templates = {
  ...alike("upper lower proper char"),
  trim: "regex_replace(trim($0), '\\s+', ' ')",
  clean: "regex_replace($0, '\\p{Cntrl}', '')",
  left: ["left($0, 1)", "left($0, $1)"],
  right: ["right($0, 1)", "right($0, $1)"],
  mid: "substring($0, $1, $2)",
  substitute: "replace($0, $1, $2)",
  replace: "left($0, $1 - 1) || $3 || substring($0, $1 + $2)",
  rept: "repeat($0, $1)",
  text: ["plain_text($0)", "to_text($0, $1)"],
  t: "plain_text($0)",
  urlencode: "replace(url_encode($0), '%20', '+')",
  dollar: [
    "to_text(round($0, 2), '$#,##0.00')",
    "to_text(round($0, $1), trim_right('$#,##0.' & repeat('0', $1), '.'))",
  ],
  fixed: ["to_text(round($0, 2), '#,##0.00')", "to_text(round($0, $1), trim_right('#,##0.' & repeat('0', $1), '.'))"],
};

/** Those that give a whole number. */
export const wholeFunctions: Templates = {
  ...alike("year month day hour minute second sign"),
  len: "length($0)",
  code: "char_code($0)",
  unicode: "char_code($0)",
  int: "floor($0)",
  find: ["null_if(position($1, $0), 0)", "null_if(position($1, $0, $2), 0)"],
  search: ["null_if(position(lower($1), lower($0)), 0)", "null_if(position(lower($1), lower($0), $2), 0)"],
  weekday: ["weekday($0)", "switch($1, 1, weekday($0), 2, iso_weekday($0), 3, iso_weekday($0) - 1)"],
  days: "date_diff(to_date($0), to_date($1), 'day')",
  quotient: "truncate($0 / $1)",
};

export const otherFunctions: Templates = {
  ...alike("abs sqrt exp ln log10 sin cos tan asin acos atan"),
  round: withDecimals("round"),
  trunc: withDecimals("truncate"),
  rounddown: withDecimals("truncate"),
  roundup: ["sign($0) * ceiling(abs($0))", "sign($0) * ceiling(abs($0), $1)"],
  log: ["log10($0)", "ln($0) / ln($1)"],
  mod: "mod($0, $1)",
  power: "power($0, $1)",
  pi: "pi()",
  rand: "random()",
  value: "to_decimal($0)",
  n: "to_decimal($0)",
  na: "null",
  exact: "exact($0, $1)",
  iseven: "truncate($0) % 2 = 0",
  isodd: "abs(truncate($0) % 2) = 1",
  isnumber: "type_of($0) in ('integer', 'decimal', 'float') and $0 is not null",
  istext: "type_of($0) = 'text' and $0 is not null",
  isnontext: "type_of($0) <> 'text' or $0 is null",
  isblank: "$0 is null",
  isna: "$0 is null",
  iserr: "is_error($0)",
  iserror: "if_error($0 is null, true)",
  iferror: "coalesce(if_error($0, null), $1)",
  ifna: "coalesce($0, $1)",
};

export const dateFunctions: Templates = {
  date: "date($0, $1, $2)",
  datevalue: "to_date($0, 'yyyy-MM-dd')",
  edate: "date_add($0, $1, 'month')",
  eomonth: "last_day(date_add($0, $1, 'month'))",
  now: "to_datetime(clock())",
  today: "today()",
  yesterday: "date_add(today(), -1, 'day')",
};

/** How many of a function's first arguments are dates. */
export const dateArguments: Record<string, number | undefined> = {
  year: 1,
  month: 1,
  day: 1,
  hour: 1,
  minute: 1,
  second: 1,
  weekday: 1,
  edate: 1,
  eomonth: 1,
  days: 2,
  datedif: 2,
};
