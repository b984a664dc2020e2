import fc from "fast-check";
import { expect, test } from "vitest";
import { Batch } from "./batch.ts";
import { columnOf } from "./column.ts";
import { batchFromJson, batchToJson } from "./json.ts";
import { packBatch, unpackBatch } from "./pack.ts";
import { TextColumn } from "./text-column.ts";

const samples = {
  text: fc.oneof(fc.string({ unit: "grapheme" }), fc.string({ minLength: 100, maxLength: 120 })),
  integer: fc.constantFrom(0, -7, 2 ** 53 - 1, "9223372036854775807", "-9223372036854775808"),
  decimal: fc.constantFrom("0", "-12.5", "0.0000001", "123456.123456789012", "99999999999999999999999999999999999999"),
  float: fc.constantFrom(0.1, -1e300, "Infinity"),
  boolean: fc.boolean(),
  date: fc.constantFrom("0001-01-01", "2024-02-29", "9999-12-31"),
  datetime: fc.constantFrom("1969-12-31T23:59:59.999999", "9999-12-31T23:59:59.999999"),
  instant: fc.constant("2024-03-10T08:00:00.123Z"),
  binary: fc.uint8Array().map((bytes) => Buffer.from(bytes).toString("base64")),
};
const fields = Object.keys(samples).map((type) => ({ name: type, type }));
const table = fc.array(fc.tuple(...Object.values(samples).map((value) => fc.option(value))), { minLength: 1 });

test("every type survives selecting, packing and joining, with its origin", () => {
  fc.assert(
    fc.property(table, fc.array(fc.nat()), (rows, picks) => {
      const picked = Int32Array.from(picks, (pick) => pick % rows.length);
      const whole = batchFromJson(rows, fields);
      const joined = Batch.join([unpackBatch(packBatch(unpackBatch(packBatch(whole)).select(picked))), whole]);
      expect(batchToJson(joined, fields)).toEqual([...[...picked].map((row) => rows[row]), ...rows]);
      expect([...joined.origins]).toEqual([...picked, ...rows.keys()].map((row) => row + 1));
    }),
  );
});

test("text is the same as strings and as bytes", () => {
  fc.assert(
    fc.property(fc.array(fc.option(samples.text)), (strings) => {
      expect(TextColumn.fromSlices(TextColumn.fromStrings(strings).slices).strings).toEqual(strings);
    }),
  );
});

test("a column of another length is refused", () => {
  const [batch, short] = [Batch.of([], new Float64Array(2)), columnOf("integer", [1])];
  expect(() => batch.append([short])).toThrow("A column of 1 value was given to a batch of 2 rows");
  expect(() => batch.append([() => short]).column(0)).toThrow("2 rows");
});
