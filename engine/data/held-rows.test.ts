import fc from "fast-check";
import { expect, test } from "vitest";
import { Batch, originRange } from "./batch.ts";
import type { Column } from "./column.ts";
import { asNumbers, columnOf, valuesOf } from "./column.ts";
import { HeldRows } from "./held-rows.ts";
import { stringsToSlices } from "./slices.ts";
import { TextColumn } from "./text-column.ts";

const text = fc.constantFrom(null, "", "a", "é☃", "a text of some length", "long ".repeat(60));
const row = fc.record({ text, written: text, value: fc.constantFrom(null, 0, 1.5, "1.000000000000000000001") });
const part = fc
  .tuple(fc.array(row, { maxLength: 150, size: "max" }), fc.boolean(), fc.boolean())
  .map(([rows, hasWritten, hasDecimals]) => {
    const numbers = asNumbers(columnOf("decimal", rows.map(({ value }) => value)));
    if (hasWritten) numbers.written = stringsToSlices(rows.map(({ written }) => written));
    if (hasDecimals) numbers.decimals = Int8Array.from(rows, (_, index) => index % 5);
    return Batch.of([TextColumn.fromStrings(rows.map((each) => each.text)), numbers], originRange(1, rows.length));
  });

function described([texts, column]: Column[]) {
  const { written, decimals } = asNumbers(column);
  return [valuesOf(texts), valuesOf(column), written && TextColumn.fromSlices(written).strings, decimals];
}

test("rows are taken from parts as they would be from one batch", () => {
  fc.assert(
    fc.property(fc.array(part, { minLength: 1 }), fc.array(fc.nat(), { minLength: 50 }), (parts, picks) => {
      const held = new HeldRows(0);
      for (const each of parts) held.add(each);
      const rows = Int32Array.from([-1, held.length - 1, ...picks.map((pick) => (pick % (held.length + 1)) - 1)]);
      expect(described(held.take(rows, [0, 1]))).toEqual(described(Batch.join(parts).select(rows).columns));
    }),
    { numRuns: 60 },
  );
});

test("a long text that is taken many times is copied a bounded number of times at once", () => {
  const held = new HeldRows(0);
  for (const texts of [["a"], ["b", "x".repeat(2 ** 20)]])
    held.add(Batch.of([TextColumn.fromStrings(texts)], originRange(1, texts.length)));
  const rows = Int32Array.from({ length: 60 }, (_, index) => index % 3);
  expect([...held.ranges([rows], 60)]).toEqual([
    [0, 48],
    [48, 60],
  ]);
});
