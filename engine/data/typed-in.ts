import { withPlainRules } from "../../shared/conversion-rules.ts";
import type { Field, JsonValue } from "../../shared/fields.ts";
import { isNumeric } from "../../shared/fields.ts";
import { valueConverter } from "./convert.ts";
import { decimalToText, scaleOf } from "./exact.ts";
import type { SpellingConventions } from "./spelling.ts";
import type { Value } from "./value.ts";

/** Reads values from a flow's settings: text by the field's spelling, and a bare number or flag as what it is. */
export function typedInReader(field: Field, conventions: SpellingConventions): (given: JsonValue) => Value {
  const { name, type } = field;
  const read = valueConverter({ name, type: "text" }, field, conventions);
  const readPlain = valueConverter({ name, type: "text" }, { name, type }, withPlainRules(conventions));
  return (given) => {
    if (given === null || typeof given === "string") return read(given);
    if (typeof given === "boolean") return readPlain(String(given));
    if (type !== "float" && !Number.isSafeInteger(given) && scaleOf(given) < 0) {
      throw new Error(`${name}: put ${given} in quotes, so that it keeps all its digits`);
    }
    return (isNumeric(type) ? readPlain : read)(decimalToText(given));
  };
}
