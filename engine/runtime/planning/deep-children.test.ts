// Shipments hold containers, which hold bags.
import { expect, test } from "vitest";
import { parseFlow } from "../../storage/repositories/flow-file.ts";
import { onDatabases, testDatabase } from "../../testing/databases.ts";

const shipment = (id: number, ...lots: number[]) => ({
  id,
  containers: [{ no: 1, bags: lots.map((lot) => ({ lot })) }],
});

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
  const integer = (name: string) => [{ name, type: "integer" }];
  const children = [
    { name: "containers", fields: integer("no") },
    { name: "bags", parent: "containers", fields: integer("lot") },
  ];
  const keys = [{ column: "parent_id", field: "id" }];
  const steps = [
    { name: "Read", type: "json-input", file: "a.json", fields: integer("id"), key: ["id"], children, ...reader },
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
