import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { expect, test } from "vitest";
import { parsePath, select } from "../../../connectors/formats/json/json-path.ts";
import { parseJson, parseStart } from "../../../connectors/formats/json/parse-json.ts";
import { stringify } from "../../../connectors/formats/json/value.ts";
import { Malformed } from "../../../connectors/formats/records/record.ts";
import { everyField, everyType } from "../../../testing/every-type.ts";
import { runStep } from "../../../testing/run.ts";

const read = (content, settings = {}) =>
  runStep("json-input", { file: "a.json", ...settings }, { files: { "a.json": content } });

async function valuesOf(chunks, descent = "none") {
  const values = [];
  for await (const items of parseJson(chunks.values(), descent))
    values.push(...items.map(({ value }) => JSON.parse(stringify(value))));
  return values;
}

const readAll = (documents, settings = {}) => {
  const files = Object.fromEntries(documents.map((each, at) => [`${at}.json`, JSON.stringify(each)]));
  return runStep("json-input", { file: "*.json", ...settings }, { files });
};

test.each([{}, { rows: "$.bills[*]" }, { rows: "$.bills[*]", fields: [{ name: "no" }] }])(
  "an object where other files have a list is one row, with %j",
  async (settings) => {
    const list = { fee: 1, bills: [{ no: "1", to: { no: "a" } }, { no: "2" }] };
    const lone = { fee: 2.5, bills: { to: { no: "b" }, no: "3" } };
    const numbers = async (documents) => (await readAll(documents, settings)).rows.map(([no]) => no?.toString());
    expect(await numbers([list, lone])).toEqual(["1", "2", "3"]);
    expect((await readAll([lone, list], settings)).rows.map((row) => row.find((cell) => /^\d$/.test(cell)))).toEqual([
      "3",
      "1",
      "2",
    ]);
  },
);

test("lone objects are rows at every level, and objects under their ids stay rows", async () => {
  const fields = [{ name: "sku" }];
  const nested = [
    { bills: [{ lines: [{ sku: "a" }] }, { lines: { sku: "b" } }] },
    { bills: { no: 1, lines: { sku: "c" } } },
  ];
  expect((await readAll(nested, { rows: "$.bills[*].lines[*]", fields })).rows).toEqual([["a"], ["b"], ["c"]]);
  const byId = [{ items: { sku: { sku: "a" }, other: { sku: "b" } } }];
  expect((await readAll(byId, { rows: "$.items.*" })).rows).toEqual([["a"], ["b"]]);
});

test("values beside the rows get their types from all files", async () => {
  const { rows } = await readAll([
    { fee: 1, bills: [{ no: 1 }] },
    { fee: 2.5, bills: [{ no: 2 }] },
  ]);
  expect(rows).toEqual([
    [1, "1"],
    [2, "2.5"],
  ]);
});

test("null read as text is null, not the word", async () => {
  expect((await read('{"a":null}', { fields: [{ name: "a" }] })).rows).toEqual([[null]]);
});

test("numbers keep every digit, and numbers in quotes stay text", async () => {
  const result = await read(
    '[{"a": 12345678901234567890123, "b": 123456.123456789012, "c": 1.5E+3, "d": "007", "e": "1.50", "f": "2024-01-31"}]',
  );
  expect(result.rows).toEqual([
    ["12345678901234567890123", "123456.123456789012", "1500", "007", "1.50", "2024-01-31"],
  ]);
  expect(result.fields.map(({ type }) => type)).toEqual(["decimal", "decimal", "decimal", "text", "text", "date"]);
});

test.each(["a.json", "a.jsonl.gz"])("%s gives back every type", async (file) => {
  const { folder } = await runStep("json-output", { file }, { input: everyType });
  const fields = everyField.with(8, { name: "binary", type: "text" });
  expect((await runStep("json-input", { file, fields }, { folder })).rows).toEqual(everyType.rows);
});

test.each([
  ["an array", '[{"a":1,"b":{"c":"é"}},{"b":{"c":"y"},"a":2}]'],
  ["lines", '{"a":1,"b":{"c":"é"}}\r\n\r\n{"a":2,"b":{"c":"y"}}\r\n'],
  ["an envelope", '\uFEFF{"tags":[],"x":{"data":[{"a":1,"b":{"c":"é"}},{"a":2,"b":{"c":"y"}}]},"n":{}}'],
  ["UTF-16", Buffer.from('\uFEFF[{"a":1,"b":{"c":"é"}},{"a":2,"b":{"c":"y"}}]', "utf16le")],
])("detects the rows of %s", async (_, content) => {
  const result = await read(content);
  expect([result.fields.map(({ name }) => name), ...result.rows]).toEqual([
    ["a", "b_c"],
    [1, "é"],
    [2, "y"],
  ]);
});

test("a key that comes only after the sample fails its row, and is never dropped", async () => {
  const result = await read(gzipSync(`${'{"a":1,"b":2,"c":3,"d":4}\n'.repeat(12_000)}{"a":1,"late":2}`), {
    compression: "gzip",
  });
  expect([result.rows.length, result.rejected]).toEqual([12_000, [expect.stringContaining("at @.late")]]);
});

const store = '{"s":{"book":[{"t":"a","p":8,"i":1},{"t":"b","p":12.5},{"t":"c","p":9}],"10":1,"2":2,"odd key":3}}';

test.each([
  ["$.s.book[*].t", '"a","b","c"'],
  ["$.s.book.[*].t", '"a","b","c"'],
  ["$.s.book.*.t", '"a","b","c"'],
  ["$..t", '"a","b","c"'],
  ["s.book[-1].t", '"c"'],
  ["$['s']['odd key']", "3"],
  ["$.s.odd key", "3"],
  ["$.s.book[0,2].p", "8,9"],
  ["$.s.book[1:].p", "12.5,9"],
  ["$.s.book.length()", "3"],
  ["$..book[?(@.p < 10 && @.t != 'a')].t", '"c"'],
  ["$..book[?(!@.i || @['t'] =~ /A/i)].p", "8,12.5,9"],
  ["$..[?(@.i)].t", '"a"'],
])("the path %s", (path, expected) => {
  expect(select(parseStart(store).value, parsePath(path)).map(stringify).join()).toBe(expected);
});

test("whole paths keep each object's values together, or say that they cannot", async () => {
  const fieldsAt = (...paths) => paths.map((path, index) => ({ name: `f${index}`, path }));
  const expected = [
    ["a", "1"],
    ["b", null],
    ["c", null],
  ];
  expect((await read(store, { fields: fieldsAt("$.s.book[*].t", "$.s.book[*].i") })).rows).toEqual(expected);
  expect((await read(store, { fields: fieldsAt("$..t", "$..i"), skipNullRows: true })).rows).toEqual(expected);
  expect((await read(store, { fields: fieldsAt("$..t", "$..i"), padLists: false })).error.message).toContain(
    "do not line up",
  );
  expect((await read(store, { rows: "$.s.book", fields: fieldsAt("t", "i") })).rows).toEqual(expected);
});

test("errors name the place and the cause", async () => {
  const errorOf = async (content, settings) => (await read(content, settings)).error.message;
  expect(await errorOf('[{"a":1},\n{"a":2,}]')).toContain(
    "a.json line 2 cannot be read as JSON: expected a key in double quotes",
  );
  expect(await errorOf('[{"a":1},{"a":2}')).toContain("found the end");
  expect(await errorOf("[".repeat(100_000))).toContain("nested more than 500 deep");
  expect(await errorOf('[{"a":1}]', { fields: [{ name: "b" }] })).toContain("no row has b");
  expect(await errorOf(store, { rows: "$.s.boook[*]", fields: [{ name: "t" }] })).toContain("nothing at $.s.boook[*]");
  expect(await errorOf(Buffer.from('[\n"é"]', "latin1"))).toContain("a.json line 2 is not valid UTF-8");
  expect(await errorOf("[]", { rows: "$[?(process.exit())]" })).toContain("is not understood");
});

test("reads as JSON.parse does, wherever the chunks are cut", async () => {
  await fc.assert(
    fc.asyncProperty(
      fc.array(fc.jsonValue({ maxDepth: 3 }), { maxLength: 4 }),
      fc.integer({ min: 1, max: 9 }),
      async (values, size) => {
        const text = JSON.stringify({ before: values, rows: values, after: 1.5e300 }, null, 1);
        expect(await valuesOf(text.match(new RegExp(`[^]{1,${size}}`, "g")), ["rows"])).toEqual(JSON.parse(text).rows);
      },
    ),
  );
});

test("damaged JSON is refused exactly when JSON.parse refuses it", async () => {
  const pieces = fc.constantFrom(...'[ ] { } , : " \\ "a" 1 0 - . e true null'.split(" "));
  await fc.assert(
    fc.asyncProperty(fc.array(pieces, { maxLength: 8 }), async (parts) => {
      const text = `{"a":[${parts.join("")}]}`;
      const expected = await Promise.resolve()
        .then(() => [JSON.parse(text)])
        .catch(() => "refused");
      const found = await valuesOf(text.split("")).catch((error) => (error instanceof Malformed ? "refused" : error));
      expect(found).toEqual(expected);
    }),
    { numRuns: 1000 },
  );
});

test("rows that are read in place are those that the general parser gives", async () => {
  const leaf = fc.oneof(fc.jsonValue({ maxDepth: 1, stringUnit: "grapheme" }), fc.constantFrom("", '"', "é\\\n"));
  const objectOf = (value) =>
    fc
      .array(fc.tuple(fc.constantFrom('"a"', '"b"', '"é"', '"\\u0061"', '"ab"'), fc.constantFrom(":", " :\n"), value))
      .map((members) => `{${members.map((member) => member.join("")).join(", ")}}`);
  const plain = leaf.map((value) => JSON.stringify(value));
  const rows = fc.array(fc.oneof(plain, objectOf(plain), objectOf(fc.oneof(plain, objectOf(plain)))));
  const fields = ["a", "b.a", "b.é", "é"].map((path, index) => ({ name: `f${index}`, path }));
  await fc.assert(
    fc.asyncProperty(rows, fc.boolean(), async (texts, skipNullRows) => {
      const body = `[${texts.join(",\n")}]`;
      const settings = { fields, skipNullRows, requirePaths: false, rowIfEmpty: false, repeats: "last" };
      const input = { fields: { body: "text" }, rows: [[body]] };
      const general = await runStep("json-input", { ...settings, textField: "body", dropSource: true }, { input });
      expect((await read(body, settings)).rows).toEqual(general.rows);
    }),
  );
});

test("a row whose only value is outside the detected fields fails, though rows of nulls are skipped", async () => {
  const result = await read(`${'{"a":1,"b":2,"c":3,"d":4}\n'.repeat(60_000)}{"late":2}`, { skipNullRows: true });
  expect([result.rows.length, result.rejected]).toEqual([60_000, [expect.stringContaining("at @.late")]]);
});

test("rows, escapes and characters that lie across chunks and tables are whole, and bad rows keep their lines", async () => {
  const pieces = ["a", "é", "😀", '"', "\\", "\n", "plain text of some length"];
  const text = fc
    .array(fc.constantFrom(...pieces), { maxLength: 30, size: "max" })
    .map((parts) => `t${parts.join("")}`);
  const texts = fc.sample(text, { numRuns: 997, seed: 1 });
  const rows = Array.from({ length: 20_000 }, (_, id) => [id, id % 5 ? texts[id % 997] : null, id % 3 ? "" : "é"]);
  const lines = rows.map(([id, a, b]) => JSON.stringify(id % 7 === 6 ? { b, a, id } : { id, a, b }));
  const files = { "a.jsonl": [...lines, '{"id": "x"}'].join("\n") };
  const run = (options) => runStep("json-input", { file: "a.jsonl" }, { files, ...options });
  expect(JSON.stringify((await run({ batchRows: 3000 })).rows)).toBe(JSON.stringify(rows));
  expect((await run({ common: { onError: undefined } })).error.message).toContain('a.jsonl line 20001: id "x"');
});

test("an object whose only list is empty tells how to read it as one row", async () => {
  const { problems, error } = await read('{"id": 7, "tags": []}');
  expect([problems[0].message, error.message]).toEqual(Array(2).fill(expect.stringContaining("$ for one row")));
  expect((await read('{"id": 7, "tags": []}', error.fixes[1].settings)).rows).toEqual([[7, "[]"]]);
  expect(await read('{"count": 0, "items": []}')).toMatchObject({ error: undefined, rows: [] });
});

test("values beside the detected rows become fields, before or after them and in each file", async () => {
  const order = (id, lines) => JSON.stringify({ id, to: { city: "Faro" }, lines, tags: ["x"] });
  const many = Array.from({ length: 90_000 }, (_, id) => ({ id, sku: "a" }));
  const files = { "1.json": order(7, many), "2.json": order(8, [{ id: 1, sku: "b" }]) };
  const { fields, rows } = await runStep("json-input", { file: "*.json" }, { files });
  expect(fields.map(({ name }) => name)).toEqual(["id", "sku", "parent_id", "to_city", "tags"]);
  expect([rows.length, rows[0], rows.at(-1)]).toEqual([
    90_001,
    [0, "a", 7, "Faro", '["x"]'],
    [1, "b", 8, "Faro", '["x"]'],
  ]);
});

test("each document of a file gives its own outer values", async () => {
  const lines = ['{"a":[{"x":1},{"x":2}],"n":1}', '{"a":[],"n":2}', '{"a":[{"x":3}]}', '{"n":4,"a":[{"x":4}]}'];
  const { rows } = await read(lines.join("\n"), {
    rows: "$.a[*]",
    fields: [{ name: "n", path: "$.n" }, { name: "x" }],
  });
  expect(rows.join(" ")).toBe("1,1 1,2 ,3 4,4");
});

test("a second list, or a value that only a later file has, is refused until the rows are chosen", async () => {
  const both = '{"orders":[{"id":1},{"id":3}],"refunds":[{"id":2}]}';
  const { error } = await read(both);
  expect(error.message).toContain("a.json holds several lists: $.orders[*], $.refunds[*]");
  expect((await read(both, error.fixes[1].settings)).rows).toEqual([[2]]);
  const files = { "1.json": '{"orders":[{"id":1}],"refunds":[]}', "2.json": both };
  const later = await runStep("json-input", { file: "*.json" }, { files });
  expect(later.error.message).toContain("2.json line 1 cannot be read as JSON: $.refunds lies outside the rows");
  expect(
    (await runStep("json-input", { file: "*.json", ...later.error.fixes[0].settings }, { files })).rows,
  ).toHaveLength(3);
});

test.each(["$.items[*]", "$.items"])(
  "from a field, an empty list at %s gives no row, and a missing one fails",
  async (path) => {
    const bodies = ['{"items":[{"id":1}]}', '{"items":[]}', '{"items":null}', '{"error":"busy"}'];
    const input = { fields: { token: "text", body: "text" }, rows: bodies.map((body) => ["secret", body]) };
    const run = (more) =>
      runStep(
        "json-input",
        { textField: "body", rows: path, fields: [{ name: "id" }], keepInput: false, ...more },
        { input },
      );
    const { rows, rejected } = await run();
    expect([rows, rejected]).toEqual([[["1"]], [expect.stringContaining(`it has nothing at ${path}`)]]);
    expect(await run({ requirePaths: false })).toMatchObject({ rows: [["1"]], rejected: [] });
    expect((await run({ rowIfEmpty: true })).rows).toEqual([["1"], [null], [null], [null]]);
  },
);

test("an empty file is refused, unless it holds JSON Lines or may be skipped", async () => {
  const fields = [{ name: "a" }];
  const { error } = await read("", { fields });
  expect(error.message).toContain("a.json cannot be read as JSON: it is empty");
  expect((await read("", { fields, ...error.fixes[0].settings })).error).toBeUndefined();
  expect(
    (await runStep("json-input", { file: "a.jsonl", fields }, { files: { "a.jsonl": "" } })).error,
  ).toBeUndefined();
});
