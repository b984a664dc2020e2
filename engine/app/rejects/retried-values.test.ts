import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { loadSqlite } from "../../base/sqlite-module.ts";
import { runStore } from "../../storage/history/store.ts";
import { transformation } from "../../testing/loading-jobs.mjs";
import { scratch, writeFiles } from "../../testing/scratch.ts";
import { loadFlow } from "../flows/load-flow.ts";
import { runRequest } from "../runs/run-request.ts";
import { adviseOnRejects } from "./reject-advice.ts";
import { settleRerun } from "./reruns.ts";
import { editRejectedRow } from "./reject-edits.ts";

async function ran(csv, ...steps) {
  const folder = scratch({
    "samovar.yaml": "samovar: 1\nconnections: { db: { type: sqlite, file: db.sqlite } }",
    "in.csv": csv,
    "a.transform.yaml": steps[0].startsWith("{") ? steps[0] : transformation(...steps),
  });
  new (loadSqlite())(join(folder, "db.sqlite"))
    .exec("CREATE TABLE amounts (id INTEGER, amount DECIMAL(10, 2))")
    .close();
  new (loadSqlite())(join(folder, "db.sqlite")).exec("CREATE TABLE kept (id INTEGER PRIMARY KEY, n INTEGER)").close();
  const flow = { file: join(folder, "a.transform.yaml") };
  const { id, state, error } = (await runRequest({ flow })).record;
  expect([state, error]).toEqual(["success", undefined]);
  return {
    id,
    async again(rows) {
      writeFiles(folder, { "in.csv": rows });
      return (await runRequest({ flow })).record.id;
    },
    advice: async () => adviseOnRejects(id, 0, await loadFlow(flow.file), {}),
    retry: async (run, step) => (await runRequest({ flow, retry: { run, step, after: run } })).record,
    read: (name) => readFileSync(join(folder, name), "utf8").trim().split(/\r?\n/),
    query(text) {
      const database = new (loadSqlite())(join(folder, "db.sqlite"));
      const rows = database.prepare(text).raw().all();
      database.close();
      return rows;
    },
  };
}

const typed =
  "type: text-file-input, file: in.csv, onError: set-aside, fields: [{ name: id, type: integer }, { name: n, type: integer }]";
const table = "connection: db, table: t, createTable: true, keys: [{ column: id }]";

test("a retried row replaces a later one of its key only when it is retried again", async () => {
  const { id, retry, query } = await ran("id,n\n1,ten\n2,twelve\n2,20\n", typed, `type: insert-update, ${table}`);
  await editRejectedRow(id, 0, 1, "10");
  await editRejectedRow(id, 1, 1, "12");
  const first = await retry(id, "s0");
  const loaded = () => query("SELECT id || ':' || n FROM t ORDER BY id").flat();
  expect([first.state, ...loaded()]).toEqual(["success", "1:10", "2:20"]);
  expect((await runStore.rejectedRows(first.id)).causes()).toMatchObject([{ code: "MAY_BE_OLDER", waiting: 1 }]);
  expect([(await retry(first.id, "s1")).state, ...loaded()]).toEqual(["success", "1:10", "2:12"]);
});

test("a retried row brings back a key that a later row deleted only when it is retried again", async () => {
  const { id, retry, query } = await ran(
    "id,n,flag\n1,1,new\n2,twelve,new\n2,0,deleted\n",
    typed.replace("}]", "}, { name: flag }]"),
    "type: synchronize-table, connection: db, table: kept, flagField: flag, keys: [{ column: id }]",
  );
  await editRejectedRow(id, 0, 1, "12");
  const first = await retry(id, "s0");
  const loaded = () => query("SELECT id FROM kept ORDER BY id").flat();
  expect([first.state, ...loaded()]).toEqual(["success", 1]);
  expect((await runStore.rejectedRows(first.id)).causes()).toMatchObject([{ code: "MAY_BE_OLDER", waiting: 1 }]);
  expect([(await retry(first.id, "s1")).state, ...loaded()]).toEqual(["success", 1, 2]);
});

test.for([false, true])(
  "a mended row changes an existing one at once, unless a later run may have: %s",
  async (later) => {
    const { again, retry, query } = await ran("id,n\n1,1\n2,2\n", typed, `type: insert-update, ${table}`);
    const id = await again("id,n\n1,ten\n2,20\n");
    if (later) await again("id,n\n1,100\n").then(() => settleRerun(id, "s0", "waiting"));
    await editRejectedRow(id, 0, 1, "10");
    await retry(id, "s0");
    expect(query("SELECT n FROM t ORDER BY id").flat()).toEqual([later ? 100 : 10, 20]);
  },
);

test("a retried row does not undo what another step did to its key", async () => {
  const into = "connection: db, table: kept, keys: [{ column: id }]";
  const { id, retry, query } = await ran(
    "id,n,flag\n1,one,new\n2,two,new\n2,0,old\n3,three,old\n3,3,new\n",
    `{ samovar: 1, steps: [{ name: s0, ${typed.replace("}]", "}, { name: flag }]")} },
      { name: New, type: filter, condition: 'flag = "new"' }, { name: Old, type: filter, condition: 'flag = "old"' },
      { name: Write, type: insert-update, ${into}, columns: [{ field: id }, { field: n }] }, { name: Delete, type: delete, ${into} }],
      hops: [{ from: s0, to: New }, { from: s0, to: Old }, { from: New, to: Write }, { from: Old, to: Delete }] }`,
  );
  for (const row of [0, 1, 2]) await editRejectedRow(id, row, 1, "9");
  const first = await retry(id, "s0");
  const loaded = () => query("SELECT id FROM kept ORDER BY id").flat();
  expect([first.state, ...loaded()]).toEqual(["success", 1, 3]);
  await retry(first.id, "Write");
  await retry(first.id, "Delete");
  expect(loaded()).toEqual([1, 2]);
});

test("a dimension with no dates takes no retried row", async () => {
  const dimension = `type: dimension, connection: db, table: t, createTable: true, keyColumn: k, keys: [{ field: id }], columns: [{ field: n }]`;
  const { id, retry } = await ran("id,n\n2,twelve\n2,20\n", typed, dimension);
  expect(JSON.stringify((await retry(id, "s0")).error)).toContain("takes the last row of a member for its newest");
});

test.for(["2.5", "2.50"])("edited codes keep the digits that were typed, in a field like %s", async (code) => {
  const { id, retry, read, query } = await ran(
    `acc,n\n${code},0\n${code},0\n${code},0\n`,
    "type: text-file-input, file: in.csv",
    'type: filter, condition: "10 / n > 0", onError: set-aside',
    "type: text-file-output, file: out.csv, append: true, header: false",
    "type: insert-update, connection: db, table: t, createTable: true, keys: [{ column: acc }]",
  );
  for (const row of [0, 1, 2]) await editRejectedRow(id, row, 1, "1");
  await editRejectedRow(id, 0, 0, "1.10");
  await editRejectedRow(id, 1, 0, "1.1");
  await retry(id, "s1");
  expect(read("out.csv")).toEqual(["1.10,1", "1.1,1", `${code},1`]);
  expect(query("SELECT acc FROM t ORDER BY acc").flat()).toEqual(["1.1", "1.10", code]);
});

test("the reader is offered both decimal marks for text that a table has failed", async () => {
  const { advice } = await ran(
    "id;amount\n1;1.250\n2;open\n",
    "type: text-file-input, file: in.csv",
    "type: table-output, connection: db, table: amounts, onError: set-aside",
  );
  expect((await advice()).remedies).toMatchObject([
    { step: "s0", label: "The comma is the decimal mark" },
    { step: "s0", label: "The point is the decimal mark" },
  ]);
});
