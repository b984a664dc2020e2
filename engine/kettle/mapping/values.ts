import type { Field, FieldType, Rounding } from "../../../shared/fields.ts";
import type { XmlNode } from "./xml.ts";

/** In the order of Kettle's numeric type codes, which old files hold in place of names. */
const types: [name: string, type?: FieldType][] = [
  ["none"],
  ["number", "float"],
  ["string", "text"],
  ["date", "datetime"],
  ["boolean", "boolean"],
  ["integer", "integer"],
  ["bignumber", "decimal"],
  ["serializable"],
  ["binary", "binary"],
  ["timestamp", "datetime"],
  ["internet address", "text"],
];

/** The type for one of Kettle's; undefined for None, `-` or nothing. */
export function fieldType(text = ""): FieldType | undefined {
  const wanted = text.trim().toLowerCase();
  return types.find(([name], code) => name === wanted || String(code) === wanted)?.[1];
}

/** Replaces `$[09]` and `$[0D,0A]` with their characters. */
export function withHexCharacters(text: string): string {
  return text.replace(/\$\[([\da-f]{1,4}(?:,\s*[\da-f]{1,4})*)\]/gi, (_, codes: string) =>
    String.fromCharCode(...codes.split(",").map((code) => parseInt(code, 16))),
  );
}

/** A number, or the variable that stands for one. */
export function numberOrVariable(node: XmlNode, ...paths: string[]): number | string | undefined {
  const text = node.text(...paths);
  return text?.includes("${") ? text.trim() : node.number(...paths);
}

const unlessNegative = (value = -1) => (value >= 0 ? value : undefined);

/** Kettle's Timestamp differs from its Date by the decimals that it is spelt with. */
const TIMESTAMP_SCALE = 6;

const isTimestampType = (text = "") => /^(timestamp|9)$/i.test(text.trim());

/** Hop's names for Java's rounding modes. Half to even needs no setting. */
const roundings: Record<string, Rounding> = {
  up: "away",
  down: "truncate",
  ceiling: "ceiling",
  floor: "floor",
  half_up: "half-away",
  half_down: "half-truncate",
};

/** The mask, symbols and size of a field, under the tag names that Kettle's steps use for them. */
export function fieldFormat(node: XmlNode): Omit<Field, "name" | "type"> {
  const type = node.text("type", "value_type");
  const precision = unlessNegative(node.number("precision", "value_precision"));
  // A Date's precision means something only if it is 1: then a database gets just its day.
  const scale = fieldType(type) === "datetime" && precision !== 1 ? undefined : precision;
  return {
    mask: node.text("format", "conversion_mask", "mask"),
    decimalSymbol: node.text("decimal", "decimal_symbol"),
    groupingSymbol: node.text("group", "grouping_symbol"),
    currencySymbol: node.text("currency", "currency_symbol"),
    rounding: roundings[node.text("roundingType") ?? ""],
    length: unlessNegative(node.number("length", "value_length")),
    scale: isTimestampType(type) ? TIMESTAMP_SCALE : scale,
  };
}

/** The name, type and format of a `<field>`. One with no type is text. */
export const declaredField = (node: XmlNode) => ({
  name: node.text("name"),
  type: fieldType(node.text("type")) ?? "text",
  ...fieldFormat(node),
});

export const defaultNumberMasks: Partial<Record<FieldType, string>> = {
  integer: "0",
  float: "0.0#########",
  decimal: "0.0###################",
};

/** For a step that asks for no mask. Its numbers get Kettle's default one, so that no length ever pads them. */
export function computedFormat(node: XmlNode): Omit<Field, "name" | "type"> {
  const format = fieldFormat(node);
  return { ...format, mask: format.mask ?? defaultNumberMasks[fieldType(node.text("type", "value_type")) ?? "text"] };
}
