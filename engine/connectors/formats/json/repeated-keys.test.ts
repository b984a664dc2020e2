import { expect, test } from "vitest";
import { runStep } from "../../../testing/run.ts";

const read = (text, settings = {}) =>
  runStep("json-input", { file: "a.json", ...settings }, { files: { "a.json": text } });
const paths = (...all) => ({ fields: all.map((path, at) => ({ name: `f${at}`, path })) });

test.for([
  ['{"id":2,"paid":10,"paid":20}', {}],
  ['{"id":2,"paid":10,"paid":null}', {}],
  ['{"id":2,"paid":10,"paid":20}', paths("id", "paid")],
  ['{"id":2,"to":{"a":1},"to":{"b":2}}', paths("id", "paid", "to.a")],
  ['{"id":2,"to":{"a":1,"a":2}}', paths("id", "paid", "to")],
  ['{"id":2,"to":[{"a":1,"a":2}]}', paths("id", "paid", "to[0].a")],
] as const)("a key with two values fails its row: %s", async ([row, settings]) => {
  const { rows, rejected } = await read(`[{"id":1,"paid":5},${row},{"id":3,"paid":5}]`, settings);
  expect(rows.map(([id]) => Number(id))).toEqual([1, 3]);
  expect(rejected).toEqual([expect.stringContaining("has two values for one key")]);
});

test("so it does in a field's document", async () => {
  const input = { fields: { body: "text" }, rows: [['{"a":1,"a":2}']] };
  const { rejected } = await runStep("json-input", { textField: "body", ...paths("a") }, { input });
  expect(rejected).toEqual([expect.stringContaining("has two values for one key")]);
});

test.for([
  ['{"page":1,"rows":[{"a":1}],"page":2}', { rows: "$.rows[*]", ...paths("a", "$.page") }],
  ['{"top":{"p":1,"p":2},"rows":[{"a":1}]}', { rows: "$.rows[*]", ...paths("a", "$.top.p") }],
  ['{"rows":[{"a":1}],"rows":[{"a":2}]}', { rows: "$..rows[*]", ...paths("a") }],
] as const)("one outside the rows stops the run: %s", async ([text, settings]) => {
  expect((await read(text, settings)).error.message).toContain("two values");
  expect((await read(text, { ...settings, repeats: "last" })).error).toBeUndefined();
});

test("it is harmless with one value, where no field reads it, or if the last is asked for", async () => {
  expect((await read('[{"a":1,"a":1}]')).rows).toEqual([[1]]);
  expect((await read('[{"a":"x","//":1,"//":2}]', paths("a"))).rows).toEqual([["x"]]);
  expect((await read('[{"a":1,"a":2}]', { repeats: "last" })).rows).toEqual([[2]]);
});

test("half a character fails its row, unless it may be replaced", async () => {
  const text = String.raw`[{"a":"\ud83d\ude00"},{"a":"x\ud83d"},{"a":"\ude00"},{"a":"\\ud83d"}]`;
  expect((await read(text, {})).rows).toEqual([["😀"], [String.raw`\ud83d`]]);
  expect((await read(text, { halfCharacters: "replace" })).rows).toHaveLength(4);
});

test("a field that is kept as JSON keeps the quotes of a string", async () => {
  const fields = [{ name: "a", type: "text", isJson: true }];
  expect((await read('[{"a":"1"},{"a":1},{"a":null}]', { fields })).rows).toEqual([['"1"'], ["1"], [null]]);
});
