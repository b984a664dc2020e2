import fc from "fast-check";
import { expect, test } from "vitest";
import type { Field } from "../../../../shared/fields.ts";
import { defaultConventions } from "../../../../shared/flow.ts";
import { columnReader, writeColumn } from "../../../data/convert-text.ts";
import { NumberColumn } from "../../../data/number-column.ts";
import { slicesToStrings, stringsToSlices } from "../../../data/slices.ts";
import { byteReader, byteWriter } from "../../../data/spelling.ts";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { runTestFlow } from "../../../testing/run.ts";

const digits = (most: number) => fc.string({ unit: fc.constantFrom("0", "0", "1", "5", "9"), maxLength: most });
const number = fc.oneof(
  fc.nat().map(String),
  fc.nat(99_999).map((cents) => (cents / 100).toFixed(2)),
  fc
    .tuple(fc.constantFrom("", "", "-", "+"), digits(12), fc.constantFrom("", ".", ".", ",", ":"), digits(7))
    .map((parts) => parts.join("")),
);
const two = (most: number) => fc.nat(most).map((value) => String(value).padStart(2, "0"));
const time = fc
  .tuple(
    fc.constantFrom("2024", "2023", "1900", "2099", "2100", "1500", "0000", "20:4"),
    two(13),
    two(32),
    fc.constantFrom(" ", " ", "T"),
    two(24),
    two(60),
  )
  .map(([year, month, day, mark, hour, minute]) => `${year}-${month}-${day}${mark}${hour}:${minute}:${minute}`);

const numberMask = fc.constantFrom(
  undefined,
  undefined,
  "#",
  "0",
  "0.00",
  "#.00",
  "0.0#",
  "#.###",
  "00",
  "#,##0.00",
  "0.",
  "0.0E0",
  "0%",
);
const numberField = fc.record({
  mask: numberMask,
  scale: fc.constantFrom(undefined, 2),
  decimalSymbol: fc.constantFrom(undefined, undefined, ","),
});
const timeField = fc.record({
  mask: fc.constantFrom(
    undefined,
    "yyyy-MM-dd HH:mm:ss",
    "yyyy-MM-dd HH:mm:ss",
    "yyyy-dd-MM HH:mm:ss",
    "yyyy-MM-dd'T'HH:mm:ss",
  ),
  zone: fc.constantFrom(undefined, undefined, "Europe/Lisbon"),
  lenient: fc.boolean(),
});

test("a column is read as its values are one by one, and a writer that keeps it would write the same bytes", () => {
  const of = (types: Field["type"][], cell: fc.Arbitrary<string>, spelling: fc.Arbitrary<Partial<Field>>) =>
    fc.tuple(
      fc.constantFrom(...types),
      fc.array(fc.option(cell), { minLength: 1, maxLength: 6 }),
      spelling,
      spelling,
      fc.nat(2),
    );
  const cases = fc.oneof(
    of(["integer", "decimal", "float"], number, numberField),
    of(["datetime", "instant", "date"], time, timeField),
  );
  let kept = 0;
  fc.assert(
    fc.property(cases, ([type, few, reading, writing, alike]) => {
      const texts = [...few, ...few, ...few].map((text) => text || null);
      const cells = stringsToSlices(texts);
      const field = { name: "a", type, ...reading };
      const column = columnReader(field, defaultConventions)(cells, () => {});
      const single = new NumberColumn(column.type, new Float64Array(texts.length).fill(NaN));
      const read = byteReader(field, defaultConventions);
      texts.forEach((text, row) => {
        if (text && !read(cells.bytes, cells.starts[row], cells.ends[row], single, row))
          expect(column.get(row)).toBe(single.get(row));
        else if (column.spelt) expect(text).toBeNull();
      });
      const writer = byteWriter(alike ? field : { name: "a", type, ...writing }, defaultConventions);
      const { spelt, decimals } = column;
      if (!spelt || !writer.keeps?.({ cells, picks: [], numbers: { spelt, decimals } })) return;
      kept++;
      expect(slicesToStrings(writeColumn(writer, column))).toEqual(texts);
    }),
    { seed: 1, numRuns: 2500 },
  );
  expect(kept).toBeGreaterThan(100);
});

test("rows that are copied are written as those whose every value is spelt anew", async () => {
  const mostly = (usual: fc.Arbitrary<string>, ...odd: string[]) =>
    fc.oneof({ arbitrary: usual, weight: 24 }, { arbitrary: fc.constant(""), weight: 6 }, fc.constantFrom(...odd));
  const text = mostly(
    fc.constantFrom("a", "é日", "longer than one word", " b ", "x;y"),
    '"a,b"',
    '""',
    'a"b',
    '"a\nb"',
    "a,b",
    '"q""q"',
  );
  const line = fc.tuple(
    mostly(fc.integer().map(String), "007", "x", '"1"', " 1"),
    text,
    mostly(
      fc.nat(9999).map((cents) => (cents / 100).toFixed(2)),
      "1.5",
      "-0.00",
      ".5",
    ),
    text,
    mostly(fc.constant("2024-02-29T10:00:00"), "2024-02-29 10:00:00", "2023-02-29T10:00:00"),
  );
  const lines = fc.array(
    fc.tuple(line, fc.constantFrom(5, 5, 5, 5, 5, 5, 5, 5, 5, 3), fc.constantFrom("\n", "\n", "\r\n")),
    { minLength: 1, maxLength: 12 },
  );
  const types = { id: "integer", a: "text", price: "decimal", b: "text", at: "datetime" };
  const names = Object.keys(types);
  const writing = fc.record({
    separator: fc.constantFrom(",", ",", ",", ";"),
    quote: fc.constantFrom('"', '"', '"', "a"),
    fields: fc.oneof(
      fc.constant(names),
      fc.shuffledSubarray(names, { minLength: 1 }),
      fc.subarray(names, { minLength: 1 }),
    ),
    nullText: fc.constantFrom(undefined, undefined, undefined, "-"),
  });
  await fc.assert(
    fc.asyncProperty(
      lines,
      writing,
      fc.constantFrom(1, 100),
      async (given, { fields, nullText, ...style }, batchRows) => {
        const write = (name: string) => ({
          name,
          type: "text-file-output",
          file: name,
          ...style,
          fields: fields.map((each) => ({ name: each, nullText })),
        });
        const read = {
          file: "in.csv",
          separator: ",",
          skipLines: 0,
          fields: Object.entries(types).map(([name, type]) => ({ name, type })),
        };
        const steps = [
          { name: "read", type: "text-file-input", onError: "set-aside", ...read },
          { name: "filter", type: "filter", condition: "a is null or a <> 'a'" },
          write("copied"),
          // Sorted rows are no longer where they were read.
          { name: "number", type: "sequence", field: "n" },
          { name: "sort", type: "sort", by: [{ field: "n" }] },
          { name: "after", type: "filter", condition: "n is not null" },
          write("spelt"),
        ];
        const hops = steps.slice(1).map(({ name }, at) => ({ from: steps[at].name, to: name }));
        const text =
          names.join() + "\n" + given.map(([cells, width, end]) => cells.slice(0, width).join() + end).join("");
        const { folder, error } = await runTestFlow(JSON.stringify({ samovar: 1, steps, hops }), {
          files: { "in.csv": text },
          batchRows,
        });
        expect(error).toBeUndefined();
        const [copied, spelt] = ["copied", "spelt"].map((name) => readFileSync(join(folder, name), "utf8"));
        expect(copied).toBe(spelt);
      },
    ),
    { seed: 1, numRuns: 60 },
  );
});

test("numbers and times from JSON or in quotes are copied, to text or JSON, only where spelling gives the same", async () => {
  const mostly = (usual: string[], ...odd: string[]) =>
    fc.oneof({ arbitrary: fc.constantFrom(...usual, "null"), weight: 12 }, fc.constantFrom(...odd));
  const row = fc.tuple(
    mostly(["1", "-20", "0", "123456789012"], "-0", "1e2", "9007199254740993", '"007"', '""'),
    mostly(["1.25", "-0.75", "3.10"], "2", "1.5", "-0.00", "1E-2", '""'),
    mostly(["1.25", "0.5"], "1.50", "1e400", "-0"),
    mostly(['"2024-02-29T10:00:00"'], '"2024-02-29 10:00:00"', '"2024-02-29T10:00:00.500"', '""'),
  );
  const fields = Object.entries({ id: "integer", price: "decimal", share: "float", at: "datetime" }).map(
    ([name, type]) => ({ name, type }),
  );
  const inputs = {
    "json-input": (rows: string[][]) =>
      rows.map((cells) => `{${cells.map((cell, at) => `"${fields[at].name}":${cell}`).join()}}\n`).join(""),
    "text-file-input": (rows: string[][]) =>
      [fields.map(({ name }) => name), ...rows].map((cells) => `${cells.join().replaceAll("null", "")}\n`).join(""),
  };
  await fc.assert(
    fc.asyncProperty(
      fc.array(row, { minLength: 1, maxLength: 6 }),
      fc.constantFrom("json-input", "text-file-input"),
      fc.constantFrom(undefined, "0.00", "0.0"),
      async (rows, type, mask) => {
        const written = fields.map(({ name }) => ({ name, ...(name === "price" && { mask }) }));
        const writers = (name: string) => [
          { name: `${name}.csv`, type: "text-file-output", file: `${name}.csv`, fields: written },
          { name: `${name}.jsonl`, type: "json-output", file: `${name}.jsonl`, fields: written },
        ];
        const steps = [
          { name: "read", type, file: "in", onError: "set-aside", fields },
          { name: "filter", type: "filter", condition: "id is null or id <> 1" },
          ...writers("copied"),
          { name: "number", type: "sequence", field: "n" },
          { name: "sort", type: "sort", by: [{ field: "n" }] },
          { name: "after", type: "filter", condition: "n is not null" },
          ...writers("spelt"),
        ];
        const hops = steps.slice(1).map(({ name }, at) => ({ from: steps[at].name, to: name }));
        const flow = JSON.stringify({ samovar: 1, steps, hops });
        const { folder, error } = await runTestFlow(flow, { files: { in: inputs[type](rows) } });
        expect(error).toBeUndefined();
        const textOf = (name: string) => readFileSync(join(folder, name), "utf8");
        expect([textOf("copied.csv"), textOf("copied.jsonl")]).toEqual([textOf("spelt.csv"), textOf("spelt.jsonl")]);
      },
    ),
    { seed: 1, numRuns: 30 },
  );
});

test("spaces that were taken off after separators are not copied", async () => {
  const steps = [
    { name: "read", type: "text-file-input", file: "in.csv" },
    { name: "write", type: "text-file-output", file: "out.csv" },
  ];
  const flow = JSON.stringify({ samovar: 1, steps, hops: [{ from: "read", to: "write" }] });
  const { folder } = await runTestFlow(flow, { files: { "in.csv": "id, name, n\n1, Ana, 5\n2,Bo, 6\n" } });
  expect(readFileSync(join(folder, "out.csv"), "utf8")).toBe("id,name,n\n1,Ana,5\n2,Bo,6\n");
});
