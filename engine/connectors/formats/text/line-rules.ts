import { startsWith } from "./dialect.ts";
import { skipCharacters } from "./fixed-width.ts";
import type { InputSettings } from "./input-settings.ts";
import type { LineRule } from "./records.ts";

/** The first filter that fits a line decides. Where some filters keep lines, a line that fits none is skipped. */
export function lineRuleOf({
  comment,
  lineFilters,
}: Pick<InputSettings, "comment" | "lineFilters">): LineRule | undefined {
  const comments = comment ? [{ text: comment, position: 1, action: "skip" as const }] : [];
  const filters = [...comments, ...lineFilters].map((filter) => ({ ...filter, mark: Buffer.from(filter.text) }));
  if (filters.length === 0) return undefined;
  const otherwise = filters.some(({ action }) => action === "keep") ? "skip" : "keep";
  return (bytes, start, end) => {
    for (const { mark, position, action } of filters) {
      const at = position === undefined ? start : skipCharacters(bytes, start, end, position - 1);
      if (at + mark.length > end) continue;
      if (position === undefined ? bytes.subarray(start, end).includes(mark) : startsWith(bytes, at, mark))
        return action;
    }
    return otherwise;
  };
}

/** A line such as `----+---`, which database tools print below a header. */
export const isRule = (line: string) => /^[-=+|,;\s]+$/.test(line) && /---|===/.test(line);
