import fc from "fast-check";
import { expect, test } from "vitest";
import { jsonInputSettings } from "./input-settings.ts";
import { jsonFormat } from "./json-reader.ts";

const good =
  String.raw`null true false 0 -0.50 12 1e5 "" "abc" "é😀xyz¢" "a\"b" "\u00e9" "\\" "\\\"\n" [1] {"c":2}`.split(" ");
const bad = ["01", "1.", "-", "nul", "falsy", "truex", '"a\nb"', '"a\tb"', '"\\x"', '"\\n\\u12"', '"\\n\tb"', '"\\\n"'];
const value = fc.oneof(
  { weight: 200, arbitrary: fc.constantFrom(...good.slice(0, 10)) },
  { weight: 20, arbitrary: fc.constantFrom(...good) },
  fc.constantFrom(...bad),
);
const shape = fc.constantFrom(
  '{"a":?,"b":{"c":?}}',
  '{"a": ?, "other": ?, "b": {"c": ? } }',
  '{"a":?,"a":?}',
  '{"b":{"c":?},"b":{"d":?}}',
  '{"a":?,\n"x":?}',
  '{"A":?,"b":{"c":?}}',
  '{"b":{"c":?},"a":?,"a rather long key":?}',
  '{"b":{"c":?},"A":?,"a rather long key":?}',
  '{"b":{"C":?},"a":?,"a rather long key":?}',
);
const lines = fc
  .array(fc.tuple(shape, fc.array(fc.array(value, { minLength: 3, maxLength: 3 }), { maxLength: 5 })), { maxLength: 4 })
  .map((runs) =>
    runs.flatMap(([text, rows]) => rows.map(([...row]) => text.replace(/\?/g, () => row.pop()!))).join("\n"),
  );

const fields = [{ name: "a" }, { name: "c", path: "b.c" }];
const format = jsonFormat(jsonInputSettings.parse({ fields, requirePaths: false }), false, false);
const faultOf = ({ message, line }) => ({ message, line });

async function asValues(text: string) {
  const rows = [];
  for await (const records of format.read([text], "a.jsonl"))
    for (const { number, cells, kinds } of records)
      rows.push([number, ...[0, 1].flatMap((at) => [cells[at] ?? null, kinds[at] ?? 0])]);
  return rows;
}

async function inPlace(text: string) {
  const rows = [];
  for await (const { numbers, cells, kinds } of format.readBytes!([Buffer.from(text)], "a.jsonl"))
    for (const [row, number] of numbers.entries())
      rows.push([number, ...[0, 1].flatMap((at) => [cells[at].get(row), kinds[at][row]])]);
  return rows;
}

test("rows that are matched against the row before are those that the parser gives", async () => {
  await fc.assert(
    fc.asyncProperty(lines, async (text) => {
      expect(await inPlace(text).catch(faultOf)).toEqual(await asValues(text).catch(faultOf));
    }),
    { seed: 1, numRuns: 1000 },
  );
});
