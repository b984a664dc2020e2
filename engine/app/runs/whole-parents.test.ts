import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { runStore } from "../../storage/history/store.ts";
import { onDatabases, testDatabase } from "../../testing/databases.ts";
import { writeFiles } from "../../testing/scratch.ts";
import { loadFlow } from "../flows/load-flow.ts";
import { adviseOnRejects } from "../rejects/reject-advice.ts";
import { editRejectedRow } from "../rejects/reject-edits.ts";
import { runRequest } from "./run-request.ts";

async function orderLoader(type: string, writer = {}, readerErrors?: string) {
  const { sql, table, folder, connections, variables } = await testDatabase(type);
  await sql(
    `CREATE TABLE ${table}_o (id integer PRIMARY KEY, status varchar(9) NOT NULL)`,
    `CREATE TABLE ${table} (parent_id integer, lines_number integer, sku varchar(9) NOT NULL)`,
  );
  const fields = [{ name: "id", type: "integer" }, { name: "status" }];
  const children = [{ name: "lines", fields: [{ name: "sku" }] }];
  const into = { connection: "db", onError: "set-aside", ...writer };
  const steps = [
    { name: "Read", type: "json-input", onError: readerErrors, file: "orders.json", fields, key: ["id"], children },
    { name: "Orders", type: "insert-update", ...into, table: `${table}_o`, keys: [{ column: "id" }] },
    { name: "Old", type: "delete", connection: "db", table, keys: [{ column: "parent_id", field: "id" }] },
    { name: "Lines", type: "table-output", ...into, table },
  ];
  const hops = [
    { from: "Read", to: "Orders" },
    { from: "Read", to: "Old" },
    { from: "Read", to: "Lines", output: "lines" },
  ];
  writeFiles(folder, { "a.transform.yaml": JSON.stringify({ samovar: 1, connections, steps, hops }) });
  const flow = { file: join(folder, "a.transform.yaml") };
  async function run(request = {}) {
    const { record, result } = await runRequest({ flow, variables, ...request });
    const rows = await sql(`SELECT status, sku FROM ${table}_o JOIN ${table} ON parent_id = id ORDER BY id, sku`);
    const causes = (await runStore.rejectedRows(record.id)).causes();
    return { ...record, ...result, rows: rows.join(" "), causes };
  }
  function load(...orders: (string | null)[][]) {
    const items = orders.map(([status, ...skus], id) => ({ id, status, lines: skus.map((sku) => ({ sku })) }));
    writeFiles(folder, { "orders.json": JSON.stringify(items) });
    return run();
  }
  return {
    load,
    run,
    folder,
    advise: async (id: string) => adviseOnRejects(id, 0, await loadFlow(flow.file), { variables }),
  };
}

onDatabases((type) => {
  test("an order whose header or line fails at its table is set aside whole, and retried whole", async () => {
    const { load, run, advise } = await orderLoader(type);
    await load(["old", "A"], ["old", "B"], ["old", "C"]);
    const { id, status, rows, setAside, causes } = await load([null, "X"], ["new", "Y", null], ["new", "Z"]);
    expect([status, rows, setAside]).toEqual(["success", "old,A old,B new,Z", 2]);
    expect(new Set(causes.map(({ step }) => step))).toEqual(new Set(["Read"]));
    expect(await advise(id)).toMatchObject({ whyNoRetry: undefined, cured: undefined });
    await editRejectedRow(id, 0, 1, "mended");
    const retried = await run({ retry: { run: id, step: "Read", after: id } });
    expect([retried.status, retried.rows, retried.setAside]).toEqual(["success", "mended,X old,B new,Z", 1]);
  });
});

test("an order without its list is retried once the step says that it has no lines", async () => {
  const { load, run, advise, folder } = await orderLoader("sqlite", {}, "set-aside");
  await load(["old", "A"]);
  writeFiles(folder, { "orders.json": '[{ "id": 0, "status": "new" }, { "id": 1, "status": "new", "lines": [] }]' });
  const retry = ({ id }) => run({ retry: { run: id, step: "Read", after: id } });
  const first = await run();
  expect((await advise(first.id)).cured).toBeUndefined();
  const second = await retry(first);
  expect([second.rows, second.setAside]).toEqual(["old,A", 1]);
  const flow = readFileSync(join(folder, "a.transform.yaml"), "utf8");
  writeFiles(folder, { "a.transform.yaml": flow.replace('"key":', '"missingLists":"empty","key":') });
  expect(await retry(second)).toMatchObject({ status: "success", rows: "", setAside: 0 });
});

test("a run that cannot be undone stops rather than load a part of an order", async () => {
  const { load } = await orderLoader("sqlite", { commitRows: 1000 });
  expect((await load(["old", "A"])).status).toBe("success");
  const { status, rows, log } = await load([null, "X"]);
  expect([status, rows, log]).toEqual(["failure", "old,A", expect.stringContaining("children without their parent")]);
});
