import type { ConversionRules } from "../../../shared/conversion-rules.ts";
import type { Field } from "../../../shared/fields.ts";
import { defaultMasksOf } from "./presets.ts";
import type { ByteReader, ByteWriter } from "./reading.ts";
import { maskError, misspelt, putBytes, Words } from "./reading.ts";

const USUAL_WORDS = ["true;false", "yes;no", "y;n", "t;f", "1;0"];

const isPair = (mask: string) => /^[^;]+;[^;]+$/.test(mask);

/** Where doubtful masks are allowed, one that was meant for another type is ignored. */
function ownMask({ mask }: Field, rules: ConversionRules): string | undefined {
  if (!mask || (rules.doubtfulMasks === "allow" && (!isPair(mask) || mask.includes("#")))) return undefined;
  if (!isPair(mask)) throw maskError(mask, "does not suit a boolean (expected like Y;N)");
  return mask;
}

export function booleanReader(field: Field, rules: ConversionRules): ByteReader {
  const mask = ownMask(field, rules);
  const words = new Words(
    (mask ? [mask] : USUAL_WORDS).flatMap((pair) =>
      pair.split(";").map((word, at): [string, number] => [word, 1 - at]),
    ),
  );
  return (bytes, start, end, column, row) => {
    if (words.read(bytes, start, end) !== end) return misspelt.boolean;
    column.values[row] = words.value;
    return undefined;
  };
}

export function booleanWriter(field: Field, rules: ConversionRules): ByteWriter {
  const mask = ownMask(field, rules) ?? defaultMasksOf(rules).boolean(field);
  const [yes, no] = mask.split(";").map((word) => Buffer.from(word));
  return {
    mostBytes: () => Math.max(yes.length, no.length),
    write: (column, row, out, at) => putBytes(column.values[row] === 1 ? yes : no, out, at),
  };
}
