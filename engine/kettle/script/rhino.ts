import type { Edit } from "../../compute/script/syntax.ts";
import { edited, parser } from "../../compute/script/syntax.ts";

/**
 * Kettle's engine has `for each (x in list)`, which goes through the values. It also takes `list.size() = 0`, a slip
 * that is much copied, and fails on it only if it gets there.
 */
export function asStandard(text: string): string {
  if (!/\bfor\s+each\b|\(\)\s*=[^=>]/.test(text)) return text;
  const tokens = [...parser().tokenizer(text, { ecmaVersion: 2023 })].map(({ start, end }) => ({
    start,
    end,
    word: text.slice(start, end),
  }));
  const edits = tokens.flatMap(({ word, end }, at): Edit[] => {
    if (word === "=" && tokens[at - 1]?.word === ")" && tokens[at - 2]?.word === "(") return [[end, end, "="]];
    if (word !== "for" || tokens[at + 1]?.word !== "each") return [];
    const rest = tokens.slice(at + 2);
    let depth = 0;
    const closing = rest.find((token) => (depth += token.word === "(" ? 1 : token.word === ")" ? -1 : 0) === 0);
    const within = rest.findIndex((token) => token.word === "in");
    if (!closing || within < 0) return [];
    return [
      [end, tokens[at + 1].end, ""],
      [rest[within].start, rest[within + 1].start, "of Object.values("],
      [closing.start, closing.start, " ?? [])"],
    ];
  });
  return edited(text, edits);
}
