import { expect, test } from "vitest";
import { setEmbedded } from "./system/v8-flags.ts";
import { javaRegex, regexReplace } from "./java-regex.ts";

const r = String.raw;

test.each([
  [r`\p{Alpha}+\p{Punct}`, "ab~", "éb~"],
  [r`[\p{L} \-]+`, "Åse Ü-x", "a1"],
  [r`\Qa.b\E\@`, "a.b@", "axb@"],
  ["[a-z&&[^aeiou]]+", "xyz", "xaz"],
  ["[a-c[x-z]]", "y", "m"],
  [r`[\w-.]+`, "a-b.c", "a/b"],
  [r`[^\S]`, " ", "a"],
  ["[]a]}", "]}", "b}"],
  ["(?i)abc|x", "ABC", "ABCx"],
  ["(?s)a.b", "a\nb", "ab"],
  ["(?m)a$", "a", "a\nb"],
  ["(?x) a b # comment\n c", "abc", "a b c"],
  [r`\Aa++bc{1,2}+\z`, "aabc", "aabccc"],
  [r`\d++1|x`, "x", "11"],
  ["[ab]*+b|x", "x", "ab"],
  ["a?+a", "aa", "a"],
  ["(.{1,2}+a)+", "😀aa", "😀a"],
  [r`(?<word>\w)\k<word>(?!x)(?<=a)`, "aa", "bb"],
  [r`\x{1F600}\u00e9\t\0101`, "😀é\tA", "é"],
  [r`(?U)\w+`, "école", "a b"],
  [r`.*\bcat\b.*`, "a cat.", "écat"],
  ["[+-9]", "5", "a"],
])("%s", (pattern, fitting, other) => {
  const regex = javaRegex(pattern, { whole: true });
  expect([regex.test(fitting), regex.test(other)]).toEqual([true, false]);
});

test.each(["(a", "[a", "*", r`\y`, "a(?i)b", r`\p{Nothing}`, "a)|(b", "(?>a|ab)c", "(ab)++"])(
  "%s is refused",
  (pattern) => {
    expect(() => javaRegex(pattern, { whole: true })).toThrow("is not a regular expression");
  },
);

test("replacements are spelt as in Java", () => {
  expect(regexReplace("ab", "(a)(?<rest>b)", "${rest}$1[$0]\\$1\\\\$&$")).toBe("ba[ab]$1\\$&$");
  expect(regexReplace("a\n", "a$", "b")).toBe("b\n");
});

test("a pattern that backtracks without end still answers", () => {
  setEmbedded(false);
  expect(javaRegex("(a+)+b", { whole: true }).test("a".repeat(100))).toBe(false);
  expect(javaRegex("(.+)+b", { whole: true }).test("😀".repeat(100))).toBe(false);
});

test("a harmless pattern on a long text is left to the usual matcher, which takes little memory", () => {
  setEmbedded(false);
  const text = "ab cd ".repeat(400_000);
  const before = process.resourceUsage().maxRSS;
  expect(regexReplace(text, String.raw`(?:a|c)+\d`, "")).toHaveLength(text.length);
  expect(process.resourceUsage().maxRSS - before).toBeLessThan(200_000);
});

test("a character outside the basic plane is one character", () => {
  expect(regexReplace("a😀", String.raw`[^\x00-\x7F]`, "?")).toBe("a?");
  for (const one of [".", "(.)", "([^a])", r`(\D)`, r`(\S)`, r`([\W_])`, "(?s)(.)"]) {
    const regex = javaRegex(`${one}{2}`, { whole: true });
    expect([regex.test("😀😀"), regex.test("😀")]).toEqual([true, false]);
  }
  expect(regexReplace("1😀.", r`([^.\]])+\.`, "<$1>")).toBe("<😀>");
});
