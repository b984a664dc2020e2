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
    const numbers = asNumbers(
      columnOf(
        "decimal",
        rows.map(({ value }) => value),
      ),
    );
    if (hasWritten) numbers.written = stringsToSlices(rows.map(({ written }) => written));
    if (hasDecimals) numbers.decimals = Int8Array.from(rows, (_, index) => index % 5);
    return Batch.of([TextColumn.fromStrings(rows.map((each) => each.text)), numbers], originRange(1, rows.length));
  });

const blank = Batch.of([columnOf("text", [null]), columnOf("decimal", [null])], Float64Array.of(0));

function described([first, column]: Column[]) {
  const { written, decimals } = asNumbers(column);
  const texts = written && TextColumn.fromSlices(written).strings;
  return valuesOf(first).map((value, row) => [value, column.get(row), texts?.[row] ?? null, decimals?.[row] ?? 0]);
}

test("rows are taken as they would be from one batch, on any thread", () => {
  fc.assert(
    fc.property(
      fc.array(part, { minLength: 1 }),
      fc.array(fc.nat(), { minLength: 50 }),
      fc.constantFrom(0, Infinity),
      (parts, picks, small) => {
        const filled = new HeldRows(blank, small, true);
        for (const each of parts) filled.add(each);
        const held = new HeldRows(blank, small);
        held.adopt(structuredClone(filled.share()));
        const rows = Int32Array.from([-1, held.length - 1, ...picks.map((pick) => (pick % (held.length + 1)) - 1)]);
        expect(described(held.take(rows).columns)).toEqual(described(Batch.join(parts).select(rows).columns));
      },
    ),
    { numRuns: 60 },
  );
});

test("long rows lie across chunks, and only a bounded amount of them is taken at once", () => {
  const texts = ["a", ..."bcdef".split("").map((letter) => letter.repeat(2 ** 20)), "g".repeat(5 * 2 ** 20), "h"];
  const held = new HeldRows(blank.with([0]), 0);
  held.add(Batch.of([TextColumn.fromStrings(texts)], originRange(1, texts.length)));
  const rows = Int32Array.from({ length: 24 }, (_, index) => index % 8);
  const batches = [...held.batches(rows, 100)];
  expect(batches.map(({ length }) => length)).toEqual([15, 9]);
  expect(batches.flatMap((batch) => valuesOf(batch.column(0))).every((value, at) => value === texts[at % 8])).toBe(
    true,
  );
});
