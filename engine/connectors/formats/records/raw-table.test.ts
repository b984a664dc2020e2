import { expect, test } from "vitest";
import { TableBuilder } from "./raw-table.ts";
import { Kind } from "./record.ts";

test("a table with texts of its own copies only the part of a document that it uses", () => {
  const builder = new TableBuilder(Buffer.from(`${" ".repeat(1000)}value${" ".repeat(1000)}`), 3);
  builder.place(0, 1000, 1005, Kind.text);
  builder.put(1, "own");
  builder.endRow(1);
  const { cells } = builder.finish();
  expect(cells[0].slices.bytes.toString()).toBe("valueown");
  expect(cells.map((column) => column.get(0))).toEqual(["value", "own", null]);
});
