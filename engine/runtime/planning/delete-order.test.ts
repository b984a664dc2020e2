import { expect, test } from "vitest";
import { parseFlow } from "../../storage/repositories/flow-file.ts";
import { onDatabases, testDatabase } from "../../testing/databases.ts";

const byLine = [{ column: "parent_id" }, { column: "lines_number" }];

/** Loads orders, and their lines by `writer`. The Delete gets its rows last. */
function flowOf(table: string, writer: object, { deletes = true, resumable = false } = {}) {
  const into = { connection: "db", createTable: true };
  const children = [{ name: "lines", fields: [{ name: "price", type: "decimal" }] }];
  const fields = [{ name: "id", type: "integer" }];
  const steps = [
    { name: "Read", type: "json-input", file: "orders.json", fields, key: ["id"], children },
    { name: "Orders", type: "insert-update", ...into, table: `${table}_o`, keys: [{ column: "id" }] },
    { name: "Lines", ...into, table, ...writer },
    { name: "Old", type: "delete", connection: "db", table, keys: [{ column: "parent_id", field: "id" }] },
  ];
  const hops = [
    { from: "Read", to: "Orders" },
    { from: "Read", to: "Lines", output: "lines" },
    { from: "Orders", to: "Old" },
  ];
  const end = deletes ? undefined : -1;
  const flow = { samovar: 1, resumable, steps: steps.slice(0, end), hops: hops.slice(0, end) };
  return parseFlow(JSON.stringify(flow), "a.transform.yaml").flow;
}

const ordersWith = (...prices: number[][]) => ({
  "orders.json": JSON.stringify(prices.map((own, id) => ({ id, lines: own.map((price) => ({ price })) }))),
});

onDatabases((type) => {
  async function loader() {
    const { run, sql, table } = await testDatabase(type);
    return async (writer: object, files: Record<string, string>, options = {}) => {
      const { error } = await run(flowOf(table, writer, options), { files, batchRows: 1 });
      expect(error).toBeUndefined();
      const rows = await sql(`SELECT parent_id, price FROM ${table} ORDER BY parent_id, lines_number`);
      return rows.map((row) => row.map(Number).join(":")).join(" ");
    };
  }

  test.each([{ type: "table-output" }, { type: "insert-update", keys: byLine }])(
    "a Delete beside $type replaces the children of the parents that come",
    async (writer) => {
      const load = await loader();
      const many = Array.from({ length: 12 }, () => [7]);
      await load(writer, ordersWith([1, 2], [3], ...many, [4]));
      const kept = `${many.map((_, at) => `${at + 2}:7`).join(" ")} 14:4`;
      expect(await load(writer, ordersWith([5], [], ...many))).toBe(`0:5 ${kept}`);
    },
  );

  test.each([1, 2, 100])("an order that comes twice keeps its last lines, in batches of %i", async (batchRows) => {
    const { run, sql, table } = await testDatabase(type);
    const versions: [number, unknown[]][] = [
      [1, [1, 2, 3]],
      [2, [4]],
      [1, [5]],
      [3, [6]],
      [2, []],
      [3, [7, "bad"]],
    ];
    const orders = versions.map(([id, prices]) => ({ id, lines: prices.map((price) => ({ price })) }));
    const flow = flowOf(table, batchRows === 1 ? { type: "insert-update", keys: byLine } : { type: "table-output" });
    flow.steps[0].onError = "set-aside";
    const { error } = await run(flow, { files: { "orders.json": JSON.stringify(orders) }, batchRows });
    expect(error).toBeUndefined();
    const rows = await sql(`SELECT parent_id, price FROM ${table} ORDER BY parent_id`);
    expect(rows.map((row) => row.map(Number).join(":"))).toEqual(["1:5", "3:6"]);
  });

  test("a table is widened although another step of the run has begun to write, or deletes from it", async () => {
    const load = await loader();
    const writer = { type: "insert-update", keys: byLine };
    expect(await load(writer, ordersWith([1.5], [2]), { deletes: false })).toBe("0:1.5 1:2");
    expect(await load(writer, ordersWith([1.125], [2], []), { deletes: false })).toBe("0:1.125 1:2");
    expect(await load(writer, ordersWith([1.03125], []))).toBe("0:1.03125");
  });
});

test("a resumable flow, in which no step can wait, is refused", async () => {
  const { run, table } = await testDatabase("sqlite");
  const { log } = await run(flowOf(table, { type: "table-output" }, { resumable: true }), { files: ordersWith([1]) });
  expect(log).toContain('must wait until "Old" has deleted');
});

test("the error of a child row names its parent's key and its number", async () => {
  const { run, sql, table } = await testDatabase("sqlite");
  await sql(`CREATE TABLE ${table} (parent_id integer, lines_number integer, price integer CHECK (price < 9))`);
  const flow = flowOf(table, { type: "table-output" }, { deletes: false });
  const { error } = await run(flow, { files: ordersWith([1], [2, 10]) });
  expect(error?.message).toContain("orders.json line 1 (parent_id 1, lines_number 2): ");
});

test("the last version of an order also counts among documents in a field", async () => {
  const { run, sql, table } = await testDatabase("sqlite");
  const flow = flowOf(table, { type: "table-output" });
  const { file: _, ...settings } = flow.steps[0].settings;
  flow.steps[0].settings = { ...settings, textField: "text" };
  const lines = { file: "orders.txt", header: false, separator: "|", quote: "'", fields: [{ name: "text" }] };
  flow.steps.push({ ...flow.steps[0], name: "Texts", type: "text-file-input", settings: lines });
  flow.hops.push({ ...flow.hops[0], from: "Texts", to: "Read" });
  const texts = [ordersWith([1, 2]), ordersWith([3])].map((each) => `${each["orders.json"]}\n`);
  const { error } = await run(flow, { files: { "orders.txt": texts.join("") }, batchRows: 1 });
  expect(error).toBeUndefined();
  expect((await sql(`SELECT price FROM ${table}`)).join()).toBe("3");
});

test("an order that lacks its list keeps its old lines, unless that is said to mean none", async () => {
  const { run, sql, table } = await testDatabase("sqlite");
  const flow = flowOf(table, { type: "table-output" });
  await run(flow, { files: ordersWith([1]) });
  const files = { "orders.json": '[{"id": 0}, {"id": 1, "lines": []}]' };
  expect((await run(flow, { files })).error?.message).toContain("missingLists");
  expect(await sql(`SELECT parent_id FROM ${table}`)).toHaveLength(1);
  flow.steps[0].settings.missingLists = "empty";
  expect((await run(flow, { files })).error).toBeUndefined();
  expect(await sql(`SELECT parent_id FROM ${table}`)).toEqual([]);
});
