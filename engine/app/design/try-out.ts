import { runInNewContext } from "node:vm";
import type { RegexMatch } from "../../../shared/api/design.ts";
import type { Field, JsonValue } from "../../../shared/fields.ts";
import { defaultConventions } from "../../../shared/flow.ts";
import { valueConverter } from "../../data/convert.ts";
import { fromJson } from "../../data/json.ts";
import { errorCode } from "../../base/errors.ts";
import { javaRegex } from "../../base/java-regex.ts";
import { statOf } from "../../base/system/paths.ts";

const REGEX_MILLISECONDS = 200;

export function sampleMasks(field: Field, masks: string[], value: JsonValue): (string | null)[] {
  return masks.map((mask) => {
    try {
      const spelt = { ...field, mask: mask || undefined };
      return valueConverter(spelt, { ...spelt, type: "text" }, defaultConventions)(fromJson(value, field)) as string;
    } catch {
      return null;
    }
  });
}

export function tryRegex(pattern: string, texts: string[]): RegexMatch[] {
  const regex = javaRegex(pattern);
  const match = (): RegexMatch[] =>
    texts.map((text) => {
      regex.lastIndex = 0;
      const found = regex.exec(text);
      const groups = found?.slice(1).map((group) => group ?? null) ?? [];
      return found && { range: [found.index, found.index + found[0].length], groups };
    });
  try {
    // Only a script's time limit can interrupt a pattern that backtracks without end.
    return runInNewContext("match()", { match }, { timeout: REGEX_MILLISECONDS });
  } catch (error) {
    if (errorCode(error) !== "ERR_SCRIPT_EXECUTION_TIMEOUT") throw error;
    throw new Error("This pattern takes too long. Avoid a repeat inside a repeat, as in (a+)+", { cause: error });
  }
}

/** The size of a file, or what is there in its place. */
export function whatIsAt(path: string): number | "folder" | "nothing" {
  const found = statOf(path);
  return !found ? "nothing" : found.isDirectory() ? "folder" : found.size;
}
