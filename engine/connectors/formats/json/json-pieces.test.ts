import fc from "fast-check";
import { expect, test } from "vitest";
import { runStep } from "../../../testing/run.ts";

const value = fc.oneof(
  fc.constantFrom(null, 1, -2.5, "", "é\n😀", '"}\n{"', true, [1, { a: 2 }], "x".repeat(300)),
  fc.integer(),
);
const row = fc.record({ a: value, b: value, list: fc.array(fc.record({ a: value })) }, { requiredKeys: [] });
const gap = fc.constantFrom("\n", "\n", "\n", "\r\n", "\n\n  ", " ", "");
const written = fc.oneof(
  { weight: 60, arbitrary: row.map((each) => JSON.stringify(each)) },
  { weight: 10, arbitrary: row.map((each) => JSON.stringify(each, null, 1)) },
  {
    weight: 5,
    arbitrary: fc.array(row).map((rows) => `[\n${rows.map((each) => JSON.stringify(each)).join(",\n")}\n]`),
  },
  { weight: 1, arbitrary: fc.constantFrom('{"a": }', '{"a": "b', "\uFEFF{}") },
);
const file = fc
  .tuple(fc.constantFrom("", "\uFEFF"), fc.array(fc.tuple(written, gap), { minLength: 4, maxLength: 20 }))
  .map(([mark, values]) => `${mark}{"a": 0}\n${values.flat().join("")}`);
const a = { name: "a", type: "integer" };
const settings = fc.constantFrom(
  { fields: [a, { name: "b" }] },
  { fields: [a, { name: "rare", path: "b[1].a" }], skipNullRows: true },
  { rows: "$.list[*]", fields: [a, { name: "b", path: "$.b" }], rowIfEmpty: true },
  { fields: [a], children: [{ name: "list", fields: [{ name: "a" }] }] },
);
const fileFields = [
  { name: "n", value: "row" },
  { name: "in_file", value: "row-in-file" },
];

/** A limit keeps a file from being cut. */
async function read(given, files, options) {
  const limit = options.batchRows ? 0 : 1e9;
  const run = await runStep("json-input", { file: "*.jsonl", fileFields, limit, ...given }, { files, ...options });
  return run.error
    ? run.error.message
    : {
        rows: run.rows,
        rejected: run.rejected,
        origins: run.origins("Step").toSorted((one, other) => one - other),
        list: run.port("list"),
      };
}

test("pieces give the rows, lines and errors of a file that is read whole", async () => {
  await fc.assert(
    fc.asyncProperty(settings, file, file, fc.integer({ min: 1, max: 3 }), async (given, one, other, batchRows) => {
      const files = { "1.jsonl": one, "2.jsonl": other };
      expect(await read(given, files, { batchRows })).toEqual(await read(given, files, {}));
    }),
    { seed: 1, numRuns: 30 },
  );
});

test("threads share the pieces, and name the line of a fault", async () => {
  const lines = Array.from({ length: 200 }, (_, at) => `{"a": ${at}${at === 3 ? ', "b": 1' : ""}}\n`).join("");
  const given = { fields: [a, { name: "b" }] };
  const threaded = { batchRows: 2, alwaysThreaded: true };
  const whole = await read(given, { "1.jsonl": lines }, {});
  expect(whole.rows).toHaveLength(200);
  expect(await read(given, { "1.jsonl": lines }, threaded)).toEqual(whole);
  const unfit = Buffer.concat([Buffer.from(lines.repeat(8)), Buffer.from('{"a": "\xe9"}', "latin1")]);
  expect(await read(given, { "1.jsonl": unfit }, threaded)).toMatch("1.jsonl line 1601 is not valid UTF-8");
});
