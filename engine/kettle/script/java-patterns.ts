import { javaRegex, regexReplacer } from "../../base/java-regex.ts";
import { JavaString } from "./java-strings.ts";

const flagLetters = { CASE_INSENSITIVE: [2, "i"], MULTILINE: [8, "m"], DOTALL: [32, "s"] } as const;

function matcher(pattern: string, text: string) {
  const matches = text.matchAll(javaRegex(pattern, { global: true }));
  let found: RegExpExecArray | undefined;
  function current(): RegExpExecArray {
    if (!found) throw new Error("No match was found");
    return found;
  }
  return {
    find: () => (found = matches.next().value) !== undefined,
    matches: () => (found = javaRegex(pattern, { whole: true }).exec(text) ?? undefined) !== undefined,
    group(which: unknown = 0) {
      const part = typeof which === "number" ? current()[which] : current().groups?.[String(which)];
      return part === undefined ? null : new JavaString(part);
    },
    groupCount: () => javaRegex(`${pattern}|`).exec("")!.length - 1,
    start: () => current().index,
    end: () => current().index + current()[0].length,
    replaceAll: (by: unknown) => new JavaString(regexReplacer(pattern, String(by))(text)),
    replaceFirst: (by: unknown) => new JavaString(regexReplacer(pattern, String(by), {})(text)),
  };
}

export const Pattern = {
  ...Object.fromEntries(Object.entries(flagLetters).map(([name, [bit]]) => [name, bit])),
  compile(given: unknown, flags = 0) {
    const letters = Object.values(flagLetters).flatMap(([bit, letter]) => (flags & bit ? [letter] : []));
    const pattern = (letters.length > 0 ? `(?${letters.join("")})` : "") + String(given);
    return { matcher: (text: unknown) => matcher(pattern, String(text)), pattern: () => new JavaString(given) };
  },
  matches: (pattern: unknown, text: unknown) => matcher(String(pattern), String(text)).matches(),
  quote: (text: unknown) => new JavaString(String(text).replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")),
};
