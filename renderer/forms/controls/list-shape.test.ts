import fc from "fast-check";
import { expect, test } from "vitest";
import { formatTabSeparated, parseTabSeparated } from "../../controls/grid/tab-separated.ts";
import { listShape, matchByName, reordered, withPasted } from "./list-shape.ts";

test("copied cells paste as they were", () => {
  const cell = fc.string({ unit: fc.constantFrom("a", '"', "\t", "\n", "\r", " ") });
  fc.assert(
    fc.property(fc.array(fc.tuple(cell, cell), { minLength: 1 }), (rows) => {
      expect(parseTabSeparated(`${formatTabSeparated(rows)}\r\n`)).toEqual(rows);
    }),
  );
});

test("a paste drops its headings, reads labels and flags, and grows the list", () => {
  const properties = {
    name: { title: "Name", type: "string" },
    type: { title: "Type", enum: ["int"], labels: { int: "Whole" } },
    key: { title: "Key", type: "boolean" },
    length: { title: "Length", type: "integer", advanced: true },
  };
  const shape = listShape({ items: { type: "object", properties } }, {}, false);
  const block = parseTabSeparated("Name\tType\tKey\tLength\n007\twhole\tY\t5\nb\t\t\t\n");
  expect(withPasted([{ name: "kept" }], shape, [1, 0], block)).toEqual([
    { name: "kept" },
    { name: "007", type: "int", key: true, length: 5 },
    { name: "b" },
  ]);
});

test("matching by name prefers the exact name, uses a column once, and keeps what is mapped", () => {
  const fields = ["Order ID", "order_id", "unitPrice", "note", "other"].map((name) => ({ name }));
  expect(matchByName([{ field: "note", column: "memo" }], fields, ["order_id", "UNIT_PRICE", "note", "memo"])).toEqual([
    { field: "note", column: "memo" },
    { field: "order_id", column: "order_id" },
    { field: "unitPrice", column: "UNIT_PRICE" },
  ]);
});

test("typed-in rows lose and move their cells with their fields", () => {
  const schema = { properties: { fields: {}, rows: { control: "rows" } } };
  const settings = { fields: [{ name: "a" }, { name: "b" }, { name: "c" }], rows: [["1", "2", "3"], ["4"]] };
  expect(reordered(schema, settings, ["fields"], [2, 0])).toEqual({
    fields: [{ name: "c" }, { name: "a" }],
    rows: [
      ["3", "1"],
      [null, "4"],
    ],
  });
});
