// Shipments hold containers, which hold bags.
import { expect, test } from "vitest";
import { parseFlow } from "../../storage/repositories/flow-file.ts";
import { onDatabases, testDatabase } from "../../testing/databases.ts";
import { startHttp } from "../../testing/network-servers.mjs";

const shipment = (id: number, ...lots: number[]) => ({
  id,
  containers: [{ no: 1, bags: lots.map((lot) => ({ lot })) }],
});

const integer = (name: string) => [{ name, type: "integer" }];
const children = [
  { name: "containers", fields: integer("no") },
  { name: "bags", parent: "containers", fields: integer("lot") },
];
const shipments = { fields: integer("id"), key: ["id"], children };

async function loader(
  type: string,
  deleted: string[],
  { cascade = "", reader = {}, writer = {}, stored = ["containers", "bags"] } = {},
) {
  const { run, sql, table } = await testDatabase(type);
  const tables = { containers: `${table}_c`, bags: table };
  const key = "parent_id, containers_number";
  const link = `, FOREIGN KEY (${key}) REFERENCES ${table}_c (${key}) ${cascade}`;
  const columns = "parent_id integer, containers_number integer";
  await sql(
    `CREATE TABLE ${table}_c (${columns}, no integer, PRIMARY KEY (${key}))`,
    `CREATE TABLE ${table} (${columns}, bags_number integer, lot integer ${stored.length > 1 ? link : ""})`,
  );
  const keys = [{ column: "parent_id", field: "id" }];
  const steps = [
    { name: "Read", type: "json-input", file: "a.json", ...shipments, ...reader },
    ...deleted.map((name) => ({ name: `Old ${name}`, type: "delete", connection: "db", table: tables[name], keys })),
    ...stored
      .toReversed()
      .map((name) => ({ name, type: "table-output", connection: "db", table: tables[name], ...writer })),
  ];
  const hops = [
    ...deleted.map((name) => ({ from: "Read", to: `Old ${name}` })),
    ...stored.map((name) => ({ from: "Read", to: name, output: name })),
  ];
  const { flow } = parseFlow(JSON.stringify({ samovar: 1, steps, hops }), "a.transform.yaml");
  return async (...items: object[]) => {
    const { error } = await run(flow, { files: { "a.json": JSON.stringify(items) }, batchRows: 1 });
    return error?.message ?? (await sql(`SELECT lot FROM ${table} ORDER BY lot`)).join();
  };
}

onDatabases((type) => {
  test.each([{}, { alterTable: true }])("Deletes follow the foreign keys of their tables: %j", async (writer) => {
    const load = await loader(type, ["containers", "bags"], { writer });
    expect(await load(shipment(1, 1), shipment(2, 2), shipment(3, 3))).toBe("1,2,3");
    expect(await load({ id: 2, containers: [] })).toBe("1,3");
    expect(await load(shipment(1, 4, 5), shipment(3))).toBe("4,5");
  });
});

test.each([
  ["a Delete for each table", ["containers", "bags"], {}],
  ["a foreign key that cascades", ["containers"], { cascade: "ON DELETE CASCADE" }],
  ["only the bags stored", ["bags"], { stored: ["bags"] }],
])("with %s, a list may be missing at no level, and the last version wins", async (_, deleted, options) => {
  const load = await loader("sqlite", deleted, options);
  expect(await load(shipment(1, 1), shipment(2, 2), shipment(1, 3))).toBe("2,3");
  expect(await load({ id: 2 })).toContain("containers is missing");
  for (const container of [{ no: 1 }, { no: 1, bags: null }])
    expect(await load({ id: 2, containers: [container] })).toMatch(/containers.bags is missing.*item 1 of containers/);
  expect(await load(shipment(1))).toBe("2");
});

test.each([
  [["containers", "bags"], { reader: { missingLists: "empty" } }, /^$/],
  [["containers"], { stored: ["containers"] }, /^$/],
  [[], {}, /^$/],
  [[], { reader: { missingLists: "fail" } }, /bags is missing/],
])("a container without bags, with Deletes of %j and %j", async (deleted, options, result) => {
  const load = await loader("sqlite", deleted, options);
  expect(await load({ id: 1, containers: [{ no: 1 }] })).toMatch(result);
});

test.each(["Old", "New"])("children are replaced also if %s is in a sub-transformation", async (inner) => {
  const { run, sql, table, connections } = await testDatabase("sqlite");
  await sql(`CREATE TABLE ${table} (parent_id integer, containers_number integer, bags_number integer, lot integer)`);
  const writers = {
    Old: { type: "delete", connection: "db", table, keys: [{ column: "parent_id", field: "id" }] },
    New: { type: "table-output", connection: "db", table },
  };
  const inside = JSON.stringify({
    samovar: 1,
    connections,
    steps: [
      { name: "In", type: "rows-from-parent" },
      { name: "Write", ...writers[inner] },
    ],
    hops: [{ from: "In", to: "Write" }],
  });
  const placed = { ...writers, [inner]: { type: "sub-transformation", file: "inner.transform.yaml" } };
  const steps = [
    { name: "Read", type: "json-input", file: "a.json", ...shipments },
    { name: "New", ...placed.New },
    { name: "Old", ...placed.Old },
  ];
  const hops = [
    { from: "Read", to: "New", output: "bags" },
    { from: "Read", to: "Old" },
  ];
  const { flow } = parseFlow(JSON.stringify({ samovar: 1, steps, hops }), "a.transform.yaml");
  const load = async (...items: object[]) => {
    const files = { "a.json": JSON.stringify(items), "inner.transform.yaml": inside };
    const { error } = await run(flow, { files, batchRows: 1 });
    return error?.message ?? (await sql(`SELECT lot FROM ${table} ORDER BY lot`)).join();
  };
  expect(await load(shipment(1, 1), shipment(2, 2), shipment(1, 3))).toBe("2,3");
  expect(await load(shipment(2, 4))).toBe("3,4");
  expect(await load({ id: 2, containers: [{ no: 1 }] })).toContain("bags is missing");
});

test.each([
  [["id"], ["parent_id"], false],
  [["id"], ["parent_id", "containers_number"], false],
  [["id"], ["containers_number"], true],
  [["id"], ["lot"], true],
  [["id", "lot"], ["parent_id"], true],
])("after a cursor with the key %j, totals of bags by %j are refused: %s", async (key, by, isRefused) => {
  const { run, table } = await testDatabase("sqlite");
  const { url } = await startHttp((_, response) => response.end("[]"));
  const fields = [...integer("id"), ...integer("lot")];
  const steps = [
    { name: "Read", type: "rest", url, rows: "$[*]", ...shipments, fields, key, cursor: { field: "id" } },
    { name: "Sum", type: "group-by", by, aggregates: [{ name: "n", function: "sum", field: "bags_number" }] },
    {
      name: "Write",
      type: "insert-update",
      connection: "db",
      table,
      createTable: true,
      keys: by.map((column) => ({ column })),
    },
  ];
  const hops = [
    { from: "Read", to: "Sum", output: "bags" },
    { from: "Sum", to: "Write" },
  ];
  const { flow } = parseFlow(JSON.stringify({ samovar: 1, steps, hops }), "a.transform.yaml");
  const { error } = await run(flow);
  expect(error?.message).toEqual(isRefused ? expect.stringContaining("gives only new rows") : undefined);
});

test("a field that has no column is explained if it is another's second spelling", async () => {
  const { run, sql, table } = await testDatabase("sqlite");
  await sql(`CREATE TABLE ${table} (lot text)`);
  const steps = [
    { name: "Read", type: "json-input", file: "a.json" },
    { name: "Write", type: "table-output", connection: "db", table },
  ];
  const hops = [{ from: "Read", to: "Write" }];
  const { flow } = parseFlow(JSON.stringify({ samovar: 1, steps, hops }), "a.transform.yaml");
  const { error } = await run(flow, { files: { "a.json": '[{ "lot": "a" }, { "Lot": "b" }]' } });
  expect(error?.message).toContain('may spell "lot" as "Lot"');
});
