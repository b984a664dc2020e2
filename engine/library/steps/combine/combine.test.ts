import { expect, test } from "vitest";
import type { FieldType, JsonValue } from "../../../../shared/fields.ts";
import { runStep, runTestFlow } from "../../../testing/run.ts";

const keys = (type: FieldType, ...all: JsonValue[]) => ({ fields: { key: type }, rows: all.map((value) => [value]) });
type Table = ReturnType<typeof keys>;

const join = (input: Table, right: Table, settings = {}, options = {}) =>
  runStep(
    "join",
    { keys: [{ field: "key", right: "key" }], ...settings },
    { input, sideInputs: { right }, ...options },
  );

test("a full join has the keys of both sides", async () => {
  expect((await join(keys("integer", 1), keys("integer", 2), { kind: "full" })).rows).toEqual([
    [1, null],
    [null, 2],
  ]);
});

test("12 never misses 0012 unseen", async () => {
  const [numbers, codes, converting] = [keys("integer", 12), keys("text", "0012"), { convertKeys: true }];
  expect((await join(numbers, codes)).error.message).toContain("Convert keys");
  expect((await join(numbers, codes, converting)).rows).toHaveLength(1);
  expect((await join(codes, numbers, converting)).error.message).toContain("has leading zeros");
  const lookUp = { keys: [{ field: "key", lookup: "key" }], ...converting };
  expect((await runStep("lookup", lookUp, { input: numbers, sideInputs: { lookup: codes } })).error.message).toContain(
    "has leading zeros",
  );
  expect((await join(keys("text", "12", "0", "A01"), numbers, converting)).rows).toHaveLength(1);
});

test("inputs that were sorted under different collations match and compare rightly", async () => {
  const [byLanguage, byCode] = [keys("text", "a", "B", "é", "z"), keys("text", "B", "a", "z", "é")];
  expect((await join(byLanguage, byCode)).rows).toEqual(byLanguage.rows.map(([key]) => [key, key]));
  const { rows } = await runStep("compare", { keys: ["key"] }, { input: byLanguage, sideInputs: { old: byCode } });
  expect(rows).toEqual(byCode.rows.map(([key]) => [key, "identical"]));
});

test("Compare does not lose a number that the other input's floats cannot hold", async () => {
  const inputs = { input: keys("integer", "9007199254740993"), sideInputs: { old: keys("float", 1) } };
  const { error } = await runStep("compare", { keys: ["key"] }, inputs);
  expect(error?.message).toContain("has more digits than a float holds");
});

test("null keys match only when asked", async () => {
  const nulls = keys("text", null);
  expect((await join(nulls, nulls)).rows).toEqual([]);
  expect((await join(nulls, nulls, { nullsMatch: true })).rows).toEqual([[null, null]]);
});

test("keys of kindred types match by their exact values", async () => {
  const integers = keys("integer", "9007199254740993", "9007199254740992", 1234567890123456);
  expect((await join(integers, keys("decimal", "9007199254740993", "1234567890123456"))).rows).toEqual([
    ["9007199254740993", "9007199254740993"],
    [1234567890123456, "1234567890123456"],
  ]);
  const times = keys("datetime", "2024-03-09T00:00:00", "2024-03-09T00:00:01");
  expect((await join(keys("date", "2024-03-09"), times)).rows).toEqual([["2024-03-09", "2024-03-09T00:00:00"]]);
  const inChicago = { conventions: { zone: "America/Chicago" } };
  expect((await join(keys("instant", "2024-03-09T06:00:01Z"), times, {}, inChicago)).rows).toHaveLength(1);
});

test("text matches a number only when keys may be converted", async () => {
  expect((await join(keys("integer", 7), keys("text", "007"))).log).toContain("Convert keys of different types");
  expect((await join(keys("integer", 7), keys("text", "007"), { convertKeys: true })).rows).toEqual([[7, "007"]]);
});

test.each([1, 2 ** 30])(
  "Lookup rejects a key that cannot be converted, once, with %i bytes of memory",
  async (memory) => {
    const settings = { keys: [{ field: "key", lookup: "key" }], values: [{ field: "key" }], convertKeys: true };
    const options = { input: keys("text", "x", "7"), sideInputs: { lookup: keys("integer", 7) }, memory };
    const { rows, rejected } = await runStep("lookup", settings, options);
    expect([rows, rejected.length]).toEqual([[["7", 7]], 1]);
  },
);

test("a pair whose condition fails is rejected, and the others go on", async () => {
  const settings = { kind: "cross", condition: "key / key_1 > 1" };
  const { rows, rejected } = await join(keys("integer", 4), keys("integer", 2, 0, 8), settings);
  expect([rows, rejected.length]).toEqual([[[4, 2]], 1]);
});

test("rows that go to a lookup both directly and through a group finish in little memory", async () => {
  const flow = `
samovar: 1
name: test
steps:
  - { name: In, type: dummy }
  - { name: Count, type: group-by, by: [key], aggregates: [{ name: rows, function: count-rows }] }
  - { name: Lookup, type: lookup, keys: [{ field: key, lookup: key }], values: [{ field: rows }] }
hops:
  - { from: In, to: Lookup }
  - { from: In, to: Count }
  - { from: Count, to: Lookup, input: lookup }
`;
  const all = Array.from({ length: 100_000 }, (_, row) => [row % 2 === 0 ? 0 : row]);
  const { rows } = await runTestFlow(flow, {
    feeds: { In: { fields: { key: "integer" }, rows: all } },
    memory: 2 ** 20,
  });
  expect(rows("Lookup").join(" ")).toBe(all.map(([key]) => [key, key === 0 ? 50_000 : 1]).join(" "));
});

test("Compare lists changes with every digit, and can show the old value", async () => {
  const table = (...rows: JsonValue[][]) => ({ fields: { id: "integer", price: "decimal" } as const, rows });
  const settings = { keys: ["id"], changesField: "changes", also: [{ name: "was", field: "price" }] };
  const wide = "0.10000000000000000001";
  const { rows } = await runStep("compare", settings, {
    input: table([1, wide]),
    sideInputs: { old: table([1, "0.1"]) },
  });
  expect(rows).toEqual([[1, wide, "changed", `{"changes":[{"price":{"from":0.1,"to":${wide}}}]}`, "0.1"]]);
});

test.each([{ batchRows: 1 }, { batchRows: 100 }, { batchRows: 2, memory: 1 }])(
  "Fuzzy match ranks matches across batches, with %o",
  async (limits) => {
    const options = {
      input: keys("text", "Robert", null),
      sideInputs: { lookup: keys("text", "Rupert", null, "Roberta", "ROBERT", "Bob") },
      ...limits,
    };
    const match = async (settings: object) =>
      (
        await runStep("fuzzy-match", { field: "key", lookupField: "key", scoreField: "score", ...settings }, options)
      ).rows.map((row) => row.slice(1));
    expect(await match({ give: "list", most: 2 })).toEqual([
      ["ROBERT, Roberta, Rupert", "0, 1, 2"],
      [null, null],
    ]);
    expect(await match({ give: "rows", limit: 2 })).toEqual([
      ["ROBERT", 0],
      ["Roberta", 1],
      [null, null],
    ]);
    expect(await match({ measure: "soundex" })).toEqual([
      ["Rupert", "R163"],
      [null, null],
    ]);
    expect((await match({ measure: "jaro-winkler" }))[0]).toEqual(["ROBERT", 1]);
  },
);
