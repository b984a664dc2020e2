import { describe, expect, test } from "vitest";
import type { FieldType, JsonValue } from "../../../../shared/fields.ts";
import { runStep, runTestFlow } from "../../../testing/run.ts";

const pairs = (type: FieldType, ...rows: JsonValue[][]) => ({ fields: { key: "text", value: type } as const, rows });
const values = (type: FieldType, ...all: JsonValue[]) => pairs(type, ...all.map((value) => ["a", value]));
const numbered = (count: number) => values("integer", ...Array.from({ length: count }, (_, index) => index + 1));

async function aggregate(name: string, input: ReturnType<typeof pairs>, more = {}, own = {}) {
  const aggregates = [{ name: "result", function: name, field: "value", ...own }];
  const { rows, log } = await runStep("group-by", { aggregates, ...more }, { input });
  return rows[0]?.[0] ?? log;
}

describe("Group by", () => {
  const sum = { by: ["key"], aggregates: [{ name: "total", function: "sum", field: "value" }] };
  const unsorted = pairs("integer", ["A", 1], ["B", 2], ["A", 3]);

  test.each([1, 3])("sums unsorted rows by key, with %i copies", async (copies) => {
    const { rows } = await runStep("group-by", sum, { input: unsorted, common: { copies }, batchRows: 1 });
    expect(rows).toEqual([
      ["A", 4],
      ["B", 2],
    ]);
  });

  test("groups neighbours only when asked", async () => {
    expect((await runStep("group-by", { ...sum, neighbours: true }, { input: unsorted })).rows).toEqual(unsorted.rows);
  });

  test("sums integers exactly, through and up to 64 bits, and says when the sum is past them", async () => {
    const most = "9223372036854775807";
    expect(await aggregate("sum", values("integer", 2 ** 53 - 1, 2))).toBe("9007199254740993");
    expect(await aggregate("sum", values("integer", most, most, `-${most}`))).toBe(most);
    expect(await aggregate("sum", values("integer", most, 1))).toContain("9223372036854775808 is too large");
  });

  test("sums decimals exactly as their decimals and size grow", async () => {
    const input = values("decimal", "999999999999999", "0.1", "0.2", "0.000000001", "0.0000000000000000001", "1");
    expect(await aggregate("sum", input)).toBe("1000000000000000.3000000010000000001");
  });

  test("cuts the average of integers only when asked", async () => {
    expect(await aggregate("average", values("integer", -3, -4))).toBe(-3.5);
    expect(await aggregate("average", values("integer", -3, -4), { wholeAverages: true })).toBe(-3);
  });

  test.each([
    ["percentile", 3.25],
    ["percentile-exclusive", 3.75],
    ["percentile-nearest", 3],
  ])("%s 75 of 1 to 4 is %d", async (name, expected) => {
    expect(await aggregate(name, values("integer", 4, 1, null, 3, 2), {}, { percent: 75 })).toBe(expected);
  });

  test("a moving average waits for enough values and skips nulls", async () => {
    const aggregates = [{ name: "mean", function: "moving-average", field: "value", size: 2 }];
    const { rows } = await runStep(
      "group-by",
      { aggregates, keepRows: true },
      { input: values("integer", 1, 3, null, 7) },
    );
    expect(rows.map((row) => row[2])).toEqual([null, 2, null, 5]);
  });

  test("names the setting at fault", async () => {
    expect(await aggregate("sum", values("text", "1"))).toContain('Sum needs numbers, but "value" is of type text');
    expect(await aggregate("running-sum", numbered(1))).toContain('needs "Keep all rows"');
  });
});

test("a duplicate is rejected with its fields untouched", async () => {
  const flow = `
samovar: 1
name: test
steps:
  - { name: In, type: dummy }
  - { name: Unique, type: unique, by: [{ field: key, ignoreCase: true }], duplicates: reject, countField: count }
  - { name: Duplicates, type: dummy }
hops:
  - { from: In, to: Unique }
  - { from: Unique, to: Duplicates, output: rejected }
`;
  const { rows } = await runTestFlow(flow, { feeds: { In: pairs("integer", ["a", 1], ["b", 2], ["A", 3]) } });
  expect(rows("Unique")).toEqual([
    ["a", 1, 2],
    ["b", 2, 1],
  ]);
  expect(rows("Duplicates").map((row) => row.slice(0, 2))).toEqual([["A", 3]]);
});

test.each([1, 2 ** 30])("a row keeps its origin through a sort with %i bytes of memory", async (memory) => {
  const origins: number[] = [];
  const taps = new Map([["Step", { rows: (batch: { origins: Float64Array }) => void origins.push(...batch.origins) }]]);
  await runStep(
    "sort",
    { by: [{ field: "value" }] },
    { input: values("integer", 30, 10, 20), memory, taps, batchRows: 1 },
  );
  expect(origins).toEqual([2, 3, 1]);
});

test("texts of a million characters that differ only at the end are sorted, with little memory", async () => {
  const memos = "fbdaec".split("").map((last) => "é".repeat(999_999) + last);
  const { rows } = await runStep(
    "sort",
    { by: [{ field: "value" }] },
    { input: values("text", ...memos), memory: 2 ** 20, batchRows: 5 },
  );
  expect(rows.map(([, memo]) => memos.indexOf(memo as string))).toEqual([3, 1, 5, 2, 4, 0]);
});

test.each([
  [",", false],
  ["(,)", true],
])("splitting at %s keeps null, empty and trailing parts", async (separator, isPattern) => {
  const { rows } = await runStep(
    "split-to-rows",
    { field: "value", separator, isPattern },
    { input: values("text", null, "", ",é,") },
  );
  expect(rows.map((row) => row[2])).toEqual([null, null, "", "é", ""]);
});

test("Unpivot finds a type that holds every column", async () => {
  const input = {
    fields: { a: "integer", b: "decimal", c: "date" } as const,
    rows: [["9007199254740993", "0.5", "2024-02-29"]],
  };
  const unpivot = async (...names: string[]) => {
    const { rows, fields } = await runStep("unpivot", { columns: names.map((field) => ({ field })) }, { input });
    return [fields.at(-1)!.type, ...rows.map((row) => row.at(-1))];
  };
  expect(await unpivot("a", "b")).toEqual(["decimal", "9007199254740993", "0.5"]);
  expect(await unpivot("b", "c")).toEqual(["text", "0.5", "2024-02-29"]);
});

test("Pivot converts only the values of a column's own key, and rejects those that do not fit", async () => {
  const columns = [
    { name: "age", key: "age", field: "value", type: "integer" },
    { name: "name", key: "name", field: "value" },
  ];
  const input = pairs("text", ["name", "Ana"], ["age", "30"], ["age", "old"]);
  const { rows, rejected } = await runStep("pivot", { keyField: "key", columns }, { input });
  expect(rows).toEqual([[30, "Ana"]]);
  expect(rejected).toEqual([expect.stringContaining('value "old"')]);
});

test.each([1, 2, 4, 100])("Flatten makes the same rows of batches of %i", async (batchRows) => {
  const { rows } = await runStep(
    "flatten",
    { field: "value", into: ["x", "y", "z"] },
    { input: numbered(7), batchRows },
  );
  expect(rows).toEqual([
    ["a", 1, 2, 3],
    ["a", 4, 5, 6],
    ["a", 7, null, null],
  ]);
});

test("Clone rows rejects a count that is null or negative", async () => {
  const { rows, rejected } = await runStep(
    "clone-rows",
    { clonesField: "value" },
    { input: values("integer", null, 1, -1) },
  );
  expect([rows.length, rejected.length]).toEqual([2, 2]);
});

describe("Sample", () => {
  const sample = async (settings: Record<string, unknown>, count: number) =>
    (await runStep("sample", settings, { input: numbered(count), batchRows: 500 })).rows.map(([, value]) =>
      Number(value),
    );

  test("takes ranges that overlap, in any order", async () => {
    expect(await sample({ keep: "numbers", numbers: "9.., 2-4,3 .. 5" }, 10)).toEqual([2, 3, 4, 5, 9, 10]);
    const { log } = await runStep("sample", { keep: "numbers", numbers: "1, 5..2" }, { input: numbered(1) });
    expect(log).toContain('"5..2" is not a row number or a range');
  });

  test("picks evenly, in order, and by the seed", async () => {
    const picked = await sample({ keep: "random", rows: 1000 }, 4000);
    expect(picked).toEqual([...new Set(picked)].sort((one, other) => one - other));
    expect(picked).toHaveLength(1000);
    expect(picked.filter((value) => value <= 1000).length).toBeCloseTo(250, -2);
    expect(await sample({ keep: "random", rows: 1000, seed: 2 }, 4000)).not.toEqual(picked);
  });
});
