export const fieldTypes = [
  "text",
  "integer",
  "decimal",
  "float",
  "boolean",
  "date",
  "datetime",
  "instant",
  "binary",
] as const;

export type FieldType = (typeof fieldTypes)[number];

/** `half-up` and `ceiling` go towards positive infinity, `away` away from zero, and `truncate` towards it. */
export type Rounding =
  | "half-even"
  | "half-away"
  | "half-up"
  | "half-truncate"
  | "floor"
  | "ceiling"
  | "away"
  | "truncate";

/** How a value is spelt as text. Masks use Java's DecimalFormat and SimpleDateFormat letters. */
export interface Spelling {
  mask?: string;
  decimalSymbol?: string;
  groupingSymbol?: string;
  currencySymbol?: string;
  /** How a number loses the decimals that its mask, or an integer, has no room for. */
  rounding?: Rounding;
  /** The language of month and day names, as a BCP 47 tag. */
  locale?: string;
  /** The zone that the text is in, where it is not the flow's. */
  zone?: string;
  /** Which years those of two digits are. */
  century?: "past" | "from-2000" | "near";
  /** Dates roll over when read: February 30 is a day in March. */
  lenient?: boolean;
  /** Spaces around the value are ignored when read, whatever the flow's rules say. */
  ignoreSpaces?: boolean;
  /** Text after a number is ignored when read. */
  ignoreTrailing?: boolean;
}

/** What a value is beyond its type. An array is in PostgreSQL's spelling, and `time` is a time of day or a duration. */
export type Content = "json" | "bits" | "time" | "uuid" | "enum" | `${"text" | "number" | "boolean" | "json"}-array`;

/** What a new column needs to know of a content beside its name. */
export interface ContentDetail {
  /** An enum's values, in their order. */
  labels?: string[];
  /** The items of an array. */
  item?: Pick<Field, "type" | "content" | "detail">;
  /** A time's decimals of a second, if fewer than six. */
  decimals?: number;
  /** A time of day has an offset from UTC. */
  zoned?: boolean;
  /** JSON is in PostgreSQL's own order and spacing, so a `jsonb` column would not change it. */
  normalized?: boolean;
  /** It is from a column that holds only a year. */
  year?: boolean;
}

/** A column's name and type, and the spelling that it carries from step to step. */
export interface Field extends Spelling {
  name: string;
  type: FieldType;
  /** Characters of text, or digits of a number. */
  length?: number;
  /** Digits after the decimal point. A decimal with no mask is written with at least this many.
   * With Kettle's masks, a time with more than 3 is spelt as Kettle's Timestamp is.
   */
  scale?: number;
  /** What its source says that it holds. Writers that have a form for that use it. */
  content?: Content;
  detail?: ContentDetail;
  /** For a number whose content is bits: how many. */
  bitCount?: number;
  /** Sorting, grouping and joining on this field ignore letter case. */
  ignoreCase?: boolean;
  /** A decimal only by detection. Its values may be codes, of which `1.1` and `1.10` are two. */
  mayBeCode?: boolean;
  /** Text that holds numbers, as when some are too long to be taken for integers. They are ordered by value. */
  mayBeNumber?: boolean;
  /** Read from JSON without the quotes of its strings, so that `"1"` and `1` are one value. */
  lostQuotes?: boolean;
  /** The currency that its values were read in. */
  currency?: string;
  /** The mask that it was read by, or empty for none. As in Kettle, no other mask rounds such a float. */
  readMask?: string;
  /** To Kettle it is a Date, but its values are a database's timestamps, which Java spells as SQL does. */
  holdsTimestamps?: boolean;
  /** Spellings that are tried in turn when text does not fit the field's own. */
  alsoAccept?: Spelling[];
}

/**
 * A value outside the engine. An integer is a number (a string beyond 2^53), a decimal a plain string,
 * a time ISO 8601, and binary base64.
 */
export type JsonValue = string | number | boolean | null;

/** Rows outside the engine, each in the order of `fields`. */
export interface Table {
  fields: Field[];
  rows: JsonValue[][];
}

export const holdsBytes = (type: FieldType) => type === "text" || type === "binary";
export const isNumeric = (type: FieldType) => type === "integer" || type === "decimal" || type === "float";
export const isTemporal = (type: FieldType) => type === "date" || type === "datetime" || type === "instant";

export const contentOf = ({ content, detail }: Pick<Field, "content" | "detail">) => ({
  ...(content && { content }),
  ...(detail && { detail }),
});

/** The field without what its source said that it holds, for when it may have got other values. */
export function withoutContent(field: Field): Field {
  const { content: _, detail: __, ...rest } = field;
  return rest;
}

/** The position of the field with this name, or failing that in another letter case; -1 if there is none. */
export function findField(fields: readonly { name: string }[], name: string): number {
  const exact = fields.findIndex((field) => field.name === name);
  if (exact >= 0) return exact;
  const lowered = name.toLowerCase();
  return fields.findIndex((field) => field.name.toLowerCase() === lowered);
}

/** Renames each field whose name is taken by an earlier one, in any letter case, to `name_1`, `name_2`… */
export function withUniqueNames<Named extends { name: string }>(fields: readonly Named[]): Named[] {
  const taken = new Set<string>();
  return fields.map((field) => {
    let name = field.name;
    for (let suffix = 1; taken.has(name.toLowerCase()); suffix++) name = `${field.name}_${suffix}`;
    taken.add(name.toLowerCase());
    return name === field.name ? field : { ...field, name };
  });
}
