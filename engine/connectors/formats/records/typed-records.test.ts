import { expect, test } from "vitest";
import { defaultConventions } from "../../../../shared/flow.ts";
import { Batch } from "../../../data/batch.ts";
import { converter } from "../../../data/convert.ts";
import { tableOf } from "./raw-table.ts";
import { Kind } from "./record.ts";
import { recordConverter } from "./typed-records.ts";

test("a rejected row is read again with the values that it had, whatever the fields' spellings", () => {
  const fields = [
    { name: "n", type: "decimal", decimalSymbol: ",", groupingSymbol: "." },
    { name: "day", type: "date", mask: "dd.MM.yyyy" },
  ];
  const records = [
    { number: 1, cells: ["1.234", "1970-01-02"], kinds: [Kind.number, Kind.time] },
    { number: 2, cells: ["1.234", "02.01.1970"], kinds: [] },
    { number: 3, cells: ["many", null], kinds: [] },
  ];
  const convert = recordConverter({ fields }, defaultConventions);
  const cells = convert.read(tableOf(records, 2));
  const written = Batch.of(
    cells.written.map((make) => make()),
    new Float64Array(3),
  );
  for (const read of [(reject) => cells.typed(reject), (reject) => convert.retry(written, reject)]) {
    const rejected = [];
    expect(read((row) => rejected.push(row)).map(({ values }) => [...values])).toEqual([
      [1.234, 1234, NaN],
      [864e8, 864e8, NaN],
    ]);
    expect(rejected).toEqual([2]);
  }
});

test.each([
  ["integer", Kind.number, ["12", "345"]],
  ["decimal", Kind.number, ["1.5", "3.25"]],
  ["date", Kind.time, ["2024-01-31", "2024-02-29"]],
])("a column of %s with both text and typed cells gives all of them as text", (type, kind, values) => {
  const field = { name: "n", type };
  const records = values.map((value, at) => ({ number: at + 1, cells: [value], kinds: [at ? kind : Kind.text] }));
  const [column] = recordConverter({ fields: [field] }, defaultConventions)
    .read(tableOf(records, 1))
    .typed(expect.unreachable);
  expect(converter(field, { name: "n", type: "text" }, defaultConventions)(column).strings).toEqual(values);
});
