import { expect, test } from "vitest";
import { defaultConventions } from "../../../../shared/flow.ts";
import { Batch } from "../../../data/batch.ts";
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
