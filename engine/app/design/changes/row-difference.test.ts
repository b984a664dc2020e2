import fc from "fast-check";
import { expect, test } from "vitest";
import { describeChanges } from "../../../../shared/change-words.ts";
import { Batch } from "../../../data/batch.ts";
import { Sources } from "../../../runtime/transformations/sources.ts";
import { SampleTable } from "../sample-table.ts";
import { RowDifference } from "./row-difference.ts";

/** Each row starts with its line in the source. */
function compare(before, after, names = ["a", "b"]) {
  const sources = new Sources();
  const base = sources.base({ step: "Read", label: "Read", unit: "row" });
  const tableOf = (rows, own) => {
    const fields = own.map((name) => ({ name, type: "text" }));
    const origins = Float64Array.from(rows, ([line]) => base + line);
    return new SampleTable(fields, [
      Batch.fromRows(
        fields,
        rows.map((row) => row.slice(1)),
        origins,
      ),
    ]);
  };
  const difference = new RowDifference(tableOf(before, ["a", "b"]), tableOf(after, names), sources, []);
  return { words: describeChanges(difference.changes), lines: difference.page(0, 100) };
}

const rows = [
  [1, "x", "1"],
  [2, "y", ""],
  [3, "z", "3"],
];

test.each([
  [rows, "No difference in 3 rows."],
  [rows.toReversed(), "The rows are in another order. No other difference in 3 rows."],
  [[rows[0], [2, "y", null]], "1 row changed, 1 removed, 1 the same."],
  [
    [
      [1, "y", ""],
      [2, "z", "3"],
    ],
    "1 row removed, 2 the same.",
  ],
  [
    [
      [1, "y", ""],
      [2, "z", "4"],
    ],
    "1 row changed, 1 removed, 1 the same. Rows are paired by a.",
  ],
  [[...rows, rows[2]], "1 row added, 3 the same."],
])("rows are paired by their origin, or by a key where a query has numbered them anew (%#)", (after, words) => {
  expect(compare(rows, after).words).toBe(words);
});

test("a column that has gone is shown with its earlier values", () => {
  const { words, lines } = compare([rows[0]], [[1, "x", "new"]], ["a", "c"]);
  expect(words).toBe("Column added: c. Column removed: b. No other difference in 1 row.");
  expect(lines).toMatchObject([{ values: ["x", "new", "1"] }]);
});

test("taking away the earlier lines and adding the later ones gives the later rows", () => {
  const cell = fc.constantFrom("", "a", "b", "null", null);
  const table = fc.array(fc.tuple(fc.integer({ min: 1, max: 4 }), cell, cell), { maxLength: 8 });
  fc.assert(
    fc.property(table, table, (before, after) => {
      const { lines } = compare(before, after);
      const listed = (pattern) =>
        lines.filter(({ change }) => pattern.test(change)).map(({ values }) => JSON.stringify(values));
      const all = (own, more) => [...own.map((row) => JSON.stringify(row.slice(1))), ...more].map(String).sort();
      expect(all(before, listed(/added|after/))).toEqual(all(after, listed(/removed|before/)));
    }),
  );
});
