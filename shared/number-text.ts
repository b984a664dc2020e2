const DECIMAL = /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i;
const THOUSANDS = /^[+-]?\d{1,3}\.\d{3}$/;

/** The number that a setting's text spells. Nothing if it spells none, or if a whole number may be grouped, as `10.000` is. */
export function numberFromText(text: string, whole: boolean): number | undefined {
  const bare = text.trim();
  return DECIMAL.test(bare) && !(whole && THOUSANDS.test(bare)) ? Number(bare) : undefined;
}

/** Words to follow a refusal, if the text has a comma or groups of digits. */
export const spellingAdvice = (text: unknown) =>
  typeof text === "string" && /^\s*[+-]?\d+([,.' ]\d+)+\s*$/.test(text) && numberFromText(text, true) === undefined
    ? ". Write numbers like 10000 or 0.5"
    : "";
