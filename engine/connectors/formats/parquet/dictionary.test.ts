import fc from "fast-check";
import { ByteWriter } from "hyparquet-writer/src/bytewriter.js";
import { expect, test } from "vitest";
import { slicesToStrings, stringsToSlices } from "../../../data/slices.ts";
import { Dictionary } from "./dictionary.ts";
import { readRuns } from "./read-values.ts";
import { appendRuns } from "./write-runs.ts";

test("a dictionary numbers values as a map does, until half of them are new", () => {
  const text = fc.oneof(
    fc.string({ unit: fc.constantFrom("\0", "a", "é"), maxLength: 10 }),
    fc.nat(30).map((middle) => `head${middle}tail`),
    fc.nat(12).map((length) => "a".repeat(length)),
  );
  const page = fc
    .tuple(fc.array(text, { minLength: 1, maxLength: 200, size: "max" }), fc.integer({ min: 1, max: 4 }))
    .map(([texts, times]) => Array<string[]>(times).fill(texts).flat());
  fc.assert(
    fc.property(fc.array(page, { maxLength: 5 }), (pages) => {
      const dictionary = new Dictionary();
      let known = new Map<string, number>();
      let values = 0;
      let hasGivenUp = false;
      for (const texts of pages) {
        const more = new Map(known);
        const numbers = texts.map((each) => more.get(each) ?? more.set(each, more.size).size - 1);
        hasGivenUp ||= more.size * 2 > (values += texts.length);
        expect(dictionary.add(stringsToSlices(texts))).toEqual(hasGivenUp ? undefined : Int32Array.from(numbers));
        if (!hasGivenUp) known = more;
        expect(slicesToStrings(dictionary.values())).toEqual([...known.keys()]);
      }
    }),
    { seed: 1, numRuns: 60 },
  );
});

test("a dictionary holds no more than a megabyte", () => {
  const dictionary = new Dictionary();
  const twice = (letter: string) => stringsToSlices([letter.repeat(600_000), letter.repeat(600_000)]);
  expect([dictionary.add(twice("a")), dictionary.add(twice("b"))]).toEqual([Int32Array.of(0, 0), undefined]);
});

test("runs are read as they were written, in any width", () => {
  const runs = fc.array(fc.tuple(fc.noBias(fc.nat(2 ** 24 - 1)), fc.constantFrom(1, 1, 1, 2, 7, 8, 9, 200)), {
    maxLength: 30,
  });
  fc.assert(
    fc.property(runs, fc.integer({ min: 1, max: 24 }), (given, width) => {
      const numbers = Int32Array.from(given.flatMap(([value, times]) => Array<number>(times).fill(value % 2 ** width)));
      const writer = new ByteWriter();
      appendRuns(writer, numbers, width);
      expect(readRuns(writer.getBytes(), width, numbers.length)).toEqual(numbers);
    }),
    { seed: 1, numRuns: 200 },
  );
});
