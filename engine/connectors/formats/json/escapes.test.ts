import fc from "fast-check";
import { expect, test } from "vitest";
import { hasValidEscapes, unescapeText } from "./escapes.ts";

const parts = String.raw`a é 😀 \n \" \\ \/ \b u \u0000 \u00E9 \u20ac \ud83d \ude00 \ud83d\ude00 \u12 \x \u00g0`.split(
  " ",
);

function parsed(text: string): string | undefined {
  try {
    return JSON.parse(`"${text}"`).toWellFormed();
  } catch {
    return undefined;
  }
}

test("escapes mean what they do to JSON.parse", () => {
  fc.assert(
    fc.property(fc.array(fc.constantFrom(...parts, "\t"), { maxLength: 5 }), (chosen) => {
      const bytes = Buffer.from(`"${chosen.join("")}"\\udc00`);
      const end = bytes.length - 7;
      const text = hasValidEscapes(bytes, 1, end) ? bytes.toString("utf8", 1, unescapeText(bytes, 1, end)) : undefined;
      expect(text).toBe(parsed(chosen.join("")));
    }),
    { seed: 1, numRuns: 2000 },
  );
});
