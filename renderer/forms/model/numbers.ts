import type { Mistyped, Settings } from "../../../shared/flow.ts";
import { numberFromText, spellingAdvice } from "../../../shared/number-text.ts";
import { formatCount } from "../../../shared/run-words.ts";
import type { SettingSchema } from "../../../shared/settings.ts";
import { mapSettings } from "../../../shared/settings.ts";

export const isNumber = ({ type }: SettingSchema) => type === "number" || type === "integer";

/** Why some text is not a number that the setting allows. */
export function numberFault(text: string, schema: SettingSchema, literal = false): string | undefined {
  if (!literal && text.includes("${")) return undefined;
  const { title = "This", minimum = -Infinity, maximum = Infinity } = schema;
  const whole = schema.type === "integer";
  const number = numberFromText(text, whole);
  const refusal = (wanted: string) => `${title} must be ${wanted}, not "${text}"${spellingAdvice(text)}`;
  if (number === undefined || !Number.isFinite(number)) return refusal("a number");
  if (whole && !Number.isInteger(number)) return refusal("a whole number");
  if (number < minimum) return refusal(`at least ${minimum}`);
  const most = whole ? Math.min(maximum, Number.MAX_SAFE_INTEGER) : maximum;
  return number > most ? refusal(`at most ${formatCount(most)}`) : undefined;
}

/** What a number's box stores: the number, or else the very text, which nothing will run with. */
export function storedNumber(text: string, schema: SettingSchema): number | string | undefined {
  if (text.trim() === "") return undefined;
  return numberFault(text, schema, true) ? text : Number(text);
}

/** The boxes of a form that hold text where a number belongs. */
export function mistypedIn(schema: SettingSchema, values: Settings, literal = false): Mistyped[] {
  const found: Mistyped[] = [];
  mapSettings(schema, values, (text, part, path) => {
    if (typeof text !== "string" || !isNumber(part)) return;
    const message = numberFault(text, part, literal);
    if (message) found.push({ path, text, message });
  });
  return found;
}

/** For a dialog's Save or Test. */
export function demandNumbers(schema: SettingSchema, values: Settings): void {
  const [first] = mistypedIn(schema, values);
  if (first) throw new Error(first.message);
}
