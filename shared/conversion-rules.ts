/** The rules by which values are read, spelt and converted. The first choice of each is the plain one. */
export const conversionRules = {
  defaultMasks: {
    title: "A field with no mask",
    labels: { plain: "Plain and ISO", kettle: "As in Kettle" },
    description: "How numbers, times and booleans are spelt as text.",
  },
  fractionToInteger: {
    title: "A fraction that becomes an integer",
    labels: { error: "Fails its row", allow: "Is rounded or cut" },
    description: "If allowed, a float's halves round upwards, and a decimal loses its fraction.",
  },
  extraDigits: {
    title: "More digits than a type holds",
    labels: { error: "Fail the row", drop: "Are dropped" },
    description:
      "An integer beyond 2^53 or a long decimal that becomes a float, and text that is finer than a microsecond.",
  },
  trailingText: {
    title: "Text after a date",
    labels: { error: "Fails the row", ignore: "Is ignored" },
    description: "What is left when the mask has been read.",
  },
  grouping: {
    title: "Grouping symbols",
    labels: { strict: "Only between groups", anywhere: "Anywhere" },
    description: "Anywhere, `1,5` is read as 15.",
  },
  surroundingSpaces: {
    title: "Spaces around a value",
    labels: { ignore: "Are ignored", error: "Fail the row" },
    description: "For numbers, times and booleans. A field can ignore them by its own setting.",
  },
  numberForms: {
    title: "Numbers are read",
    labels: { usual: "Also in the usual forms", mask: "Only as the mask says" },
    description: "The usual forms are `+5`, `1e3`, and a bare number among amounts in a currency.",
  },
  nonFiniteWords: {
    title: "The words NaN and infinity",
    labels: { error: "Fail the row", read: "Are values" },
    description: "In text that is read as a decimal, float or time.",
  },
  dateParts: {
    title: "Parts of a date",
    labels: { strict: "Must fit their letters", loose: "May have any digits" },
    description: "Loosely, `yyyy` reads 24 as the year 24, and `hh` reads 12 as midnight.",
  },
  secondFractions: {
    title: "Up to three S in a mask",
    labels: { decimals: "Are decimals", milliseconds: "Count milliseconds" },
    description: "Whether `.5` is half a second or 5 milliseconds.",
  },
  skippedTimes: {
    title: "A datetime that a clock change skipped",
    labels: { keep: "Is read", error: "Fails the row" },
    description: "By the flow's zone.",
  },
  doubtfulMasks: {
    title: "A mask that looks mistaken",
    labels: { error: "Is refused", allow: "Is used" },
    description: "Such as `YYYY-MM-DD`, or one symbol for both the point and grouping.",
  },
  carriedMasks: {
    title: "A field's mask",
    labels: { "same-type": "Ends with its type", always: "Outlives its type" },
    description: "Whether it still applies after a conversion or a reader, and in JSON and XML output.",
  },
  databaseCasts: {
    title: "A database column of another type",
    labels: { strict: "Needs a conversion", loose: "Is cast loosely" },
    description:
      "Loosely, a number may go into a column for times, any integer is read as a boolean or a time, and a server may replace a 0 or a null, or skip a row.",
  },
  sentValues: {
    title: "Values that are sent to a database",
    labels: { whole: "Are whole", "by-scale": "Follow their field's decimals" },
    description: "If they follow, a float is rounded to its decimals, and a datetime with 1 loses its time of day.",
  },
  sentTypes: {
    title: "The types of such values",
    labels: { own: "Are their fields'", jdbc: "Are as Java's drivers send them" },
    description:
      "As Java sends them, PostgreSQL compares a time with a date column by its day, and MySQL reads a float as a decimal.",
  },
  quotientDigits: {
    title: "A quotient of decimals",
    labels: { full: "Has 38 digits", decimal128: "Has 34 digits" },
    description: "Where it has no end. Averages follow this too.",
  },
  decimalZeros: {
    title: "Zeros at the end of a decimal",
    labels: { "by-step": "Are kept where a step says so", keep: "Are always kept" },
    description: "For writers that use no mask, so that `2.50` stays `2.50`.",
  },
  trimmedSpaces: {
    title: "Trimming",
    labels: { ascii: "Takes off ASCII spaces", unicode: "Takes off wide spaces too" },
    description: "Such as the ideographic space. A no-break space always stays.",
  },
  markupEscapes: {
    title: "Escaping for XML and HTML",
    labels: { html5: "As in HTML 5", html4: "As in HTML 4" },
    description: "As in HTML 4, XML gets a number for all but ASCII, and HTML keeps its apostrophes.",
  },
  nullWords: {
    title: "Text that a reader takes for null",
    labels: { null: "Stays null", default: "Gets the value for empty text" },
    description: "A field's word for null, or else blank text. With no such value, blank text is empty.",
  },
} as const;

export type ConversionRules = {
  [Rule in keyof typeof conversionRules]: keyof (typeof conversionRules)[Rule]["labels"];
};

export const plainRules = Object.fromEntries(
  Object.entries(conversionRules).map(([rule, { labels }]) => [rule, Object.keys(labels)[0]]),
) as ConversionRules;

/** For values that no person spelt, such as those that a file or a database has typed. */
export const withPlainRules = <Rules extends ConversionRules>(rules: Rules): Rules => ({ ...rules, ...plainRules });

/** A whole set of rules goes by one of these names. */
export const presetLabels = { plain: "Plain and strict", kettle: "As in Kettle" };

export type PresetName = keyof typeof presetLabels;
