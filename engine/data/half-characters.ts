import type { Failure } from "../../shared/run.ts";

/** For text with one half of a surrogate pair, which UTF-8 cannot spell. `detail` says what to do. */
export const halfCharacterFailure = (
  field: string,
  text: string,
  detail = "set halfCharacters to replace, if different values may then become the same",
): Failure => ({
  field,
  value: JSON.stringify(text).slice(1, -1),
  code: "UNKNOWN_CHARACTER",
  reason: "has half a character, which text cannot hold",
  detail,
});
