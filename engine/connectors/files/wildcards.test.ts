import fc from "fast-check";
import { expect, test } from "vitest";
import { wildcardPattern } from "./wildcards.ts";

const fits = (pattern, name) =>
  pattern === ""
    ? name === ""
    : pattern[0] === "*"
      ? fits(pattern.slice(1), name) || (name !== "" && fits(pattern, name.slice(1)))
      : name !== "" && (pattern[0] === "?" || pattern[0] === name[0]) && fits(pattern.slice(1), name.slice(1));

test("only * and ? are special", () => {
  const text = (letters) => fc.string({ unit: fc.constantFrom(...letters), maxLength: 7 });
  fc.assert(
    fc.property(
      text("a1(**?"),
      text("a1("),
      (pattern, name) => wildcardPattern(pattern).test(name) === fits(pattern, name),
    ),
    { seed: 1, numRuns: 3000 },
  );
});

test("many stars end on the longest name", () => {
  expect(wildcardPattern(`${"*a".repeat(30)}*b`).test("a".repeat(255))).toBe(false);
});
