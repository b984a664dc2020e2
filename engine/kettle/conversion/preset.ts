import type { Field } from "../../../shared/fields.ts";
import type { ConversionPreset } from "../../data/masks/presets.ts";
import { javaDateName } from "./date-names.ts";

const zeros = (count: number) => "0".repeat(Math.min(Math.max(count, 0), 100));

/** A number that has a length is padded to it with zeros, after a space for its sign. */
export function paddedMask({ type, length = 0, scale }: Field): string {
  const decimals = scale === undefined ? ".00" : `.${zeros(scale)}`;
  const digits = type === "integer" ? zeros(length) : zeros(length - (scale ?? 0)) + decimals;
  return ` ${digits};-${digits}`;
}

/** How Kettle and Hop read, spell and convert values. */
export const kettlePreset: ConversionPreset = {
  rules: {
    defaultMasks: "kettle",
    fractionToInteger: "allow",
    extraDigits: "drop",
    trailingText: "ignore",
    grouping: "anywhere",
    surroundingSpaces: "error",
    numberForms: "mask",
    nonFiniteWords: "error",
    dateParts: "loose",
    secondFractions: "milliseconds",
    // In Kettle every time is an instant.
    skippedTimes: "error",
    doubtfulMasks: "allow",
    carriedMasks: "always",
    databaseCasts: "loose",
    sentValues: "by-scale",
    sentTypes: "jdbc",
    quotientDigits: "decimal128",
    decimalZeros: "keep",
    trimmedSpaces: "unicode",
    markupEscapes: "html4",
    nullWords: "default",
  },
  masks: {
    number: (field) =>
      field.length
        ? paddedMask(field)
        : { fewestDecimals: field.type === "integer" ? 0 : 1, mostDecimals: field.type === "float" ? 10 : 20 },
    // A time with more than three decimals is Kettle's Timestamp.
    time: ({ scale = 0 }) => `yyyy/MM/dd HH:mm:ss.${scale > 3 ? "SSSSSSSSS" : "SSS"}`,
    boolean: ({ length = 0 }) => (length < 3 ? "Y;N" : "true;false"),
    infinity: "∞",
    // By Java 8's locale data, which Kettle keeps to.
    notANumber: "\uFFFD",
    dateName: javaDateName,
  },
};
