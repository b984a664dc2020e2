import { utimesSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { loadSqlite } from "../../base/sqlite-module.ts";
import { Debugger } from "../../runtime/debugging/debugger.ts";
import { Transformation } from "../../runtime/transformations/transformation.ts";
import { runStore } from "../../storage/history/store.ts";
import { dirtyOrders, ordersFlow, saved } from "../../testing/runs.ts";
import { runFlow } from "../runs/run-flow.ts";
import { adviseOnRejects } from "./reject-advice.ts";
import { editRejectedRow } from "./reject-edits.ts";
import { openCauses, retryOptions } from "./retry.ts";
import { traceRun } from "./trace-run.ts";

const trace = ({ file, flow }, run, id) =>
  traceRun({ field: "id", value: String(id) }, { document: { file, flow }, inputs: {} }, run?.id);

const verdict = async (...asked) => (await trace(...asked)).rows.map((row) => row.verdict).join(" | ");

const run = async (loaded, options) => (await runFlow(loaded, options)).record;

const retry = async (loaded, { id }) =>
  run(loaded, await retryOptions({ run: id, step: "Read", after: id }, loaded.flow, {}));

async function withTables(steps, hops, sql) {
  const connections = "connections: { db: { type: sqlite, file: db.sqlite } }";
  const loaded = await saved(`samovar: 1\n${connections}\nsteps:\n${steps}\nhops: [${hops}]\n`, {
    "in.csv": "id,size\n1,5\n2,50\n3,7\n",
  });
  new (loadSqlite())(join(dirname(loaded.file), "db.sqlite")).exec(sql).close();
  return loaded;
}

test("a row is followed through its retries, and one that failed again is told from one that went through", async () => {
  const loaded = await saved(ordersFlow, dirtyOrders);
  const first = await run(loaded);
  expect(await verdict(loaded, first, 2)).toMatch(/^It was rejected by "Read": price "1.204,50" [^"]*$/);
  await editRejectedRow(first.id, 0, 1, "1204.50");
  const second = await retry(loaded, first);
  expect(await openCauses(first)).toMatchObject([
    { retried: 1, "failed-again": 1, waiting: 0 },
    { retried: 0, "failed-again": 1 },
  ]);
  await expect(editRejectedRow(first.id, 2, 1, "7")).rejects.toThrow("This row failed again");
  for (const inView of [first, second]) {
    expect(await verdict(loaded, inView, 1)).toBe('It reached "Write".');
    expect(await verdict(loaded, inView, 2)).toMatch(/Then it was retried. It reached "Write".$/);
    expect(await verdict(loaded, inView, 4)).toMatch(/Then it was retried. It was rejected by "Read": price "7,25"/);
  }
  await editRejectedRow(second.id, 1, 1, "7.25");
  await retry(loaded, second);
  const [row] = (await trace(loaded, first, 4)).rows;
  expect(row.verdict).toMatch(/retried.*rejected.*retried. It reached "Write".$/);
  expect(row.stops.map(({ rows }) => rows[0][1])).toEqual(["7,25", "7,25", "7.25", "7.25"]);
});

test("what the debugger did to a row is not taken from the replay", async () => {
  const loaded = await saved(ordersFlow, { "orders.csv": "id,price,note\n1,1,a\n2,2,b\n3,3,c\n" });
  const answers = [{ skip: true }, { values: { price: "9" } }, {}];
  const variant = new Debugger(
    { breakpoints: [{ step: "Read" }], pauseOnFailure: true },
    (pause) => pause && setImmediate(() => variant.resume(pause.id, answers.shift())),
  );
  const record = await run(loaded, { create: (flow, options) => new Transformation(flow, { ...options, variant }) });
  expect(await verdict(loaded, record, 1)).toBe('It was skipped in the debugger at "Read".');
  expect(await verdict(loaded, record, 2)).toContain("cannot be known, as it was edited there in the debugger");
  expect(await verdict(loaded, record, 3)).toBe('It reached "Write".');

  const [{ origin }] = (await trace(loaded, record, 2)).rows;
  const fromPreview = (flow) =>
    traceRun({ origin, inPreview: true }, { document: { file: loaded.file, flow }, inputs: {} }, record.id);
  expect((await fromPreview(loaded.flow)).rows[0].verdict).toContain("edited there in the debugger");
  const edited = await fromPreview({ ...loaded.flow, conventions: { zone: "Europe/Lisbon" } });
  expect([edited.rows[0].verdict, edited.caveats.at(-1)]).toEqual([
    'It reached "Write".',
    expect.stringContaining("not what that run did"),
  ]);
});

test("once the file has changed, only what the run kept is known", async () => {
  const loaded = await saved(ordersFlow, dirtyOrders);
  const record = await run(loaded);
  const file = join(dirname(loaded.file), "orders.csv");
  writeFileSync(file, "id,price,note\n8,1,a\n9,2,b\n");
  utimesSync(file, new Date(), new Date(Date.now() + 5000));
  expect(await verdict(loaded, record, 9)).toMatch(/^What became of it cannot be known, as orders.csv has changed/);
  expect((await trace(loaded, record, 1)).doubt).toContain("cannot be known");
  const [{ origin }] = (await runStore.rejectedRows(record.id)).page(0, 0, 1);
  const [row] = (await traceRun({ origin }, { document: loaded, inputs: {} }, record.id)).rows;
  expect(row.stops).toMatchObject([{ fate: "rejected", rows: [["2", "1.204,50", "=1+1"]] }]);
});

test("an older file in the place of the run's is not taken for it", async () => {
  const loaded = await saved(ordersFlow, { "orders.csv": "id,price,note\n1,1,a\n" });
  const record = await run(loaded);
  const file = join(dirname(loaded.file), "orders.csv");
  writeFileSync(file, "id,price,note\n2,1,a\n");
  utimesSync(file, 1000, 1000);
  expect(await verdict(loaded, record, 2)).toContain("cannot be known, as the flow reads other files");
});

test("a row that a SQL step dropped is not said to be merged", async () => {
  const loaded = await withTables(
    `  - { name: Read, type: text-file-input, file: in.csv }
  - { name: Query, type: sql, sql: "SELECT size FROM input WHERE size < 10" }`,
    "{ from: Read, to: Query }",
    "",
  );
  expect(await verdict(loaded, undefined, 2)).toContain('"Query", where its fate cannot be known');
});

test.for([
  ["type: formula, formulas: [{ field: key, expression: random() }]", '"Mark" depends on the time or on chance'],
  [
    "type: surrogate-key, connection: db, table: k, keys: [{ field: id }], keyColumn: key, createTable: true",
    'a replay lacks the fields that "Mark" adds',
  ],
])("a choice that a replay cannot repeat is not given as the run's (%s)", async ([mark, reason]) => {
  const loaded = await withTables(
    `  - { name: Read, type: text-file-input, file: in.csv }
  - { name: Mark, ${mark} }
  - { name: Keep, type: filter, condition: "key < 10 or id > 0" }`,
    "{ from: Read, to: Mark }, { from: Mark, to: Keep }",
    "",
  );
  const record = await run(loaded);
  expect(record.error).toBeUndefined();
  expect(await verdict(loaded, record, 2)).toContain(`cannot be known, as ${reason}`);
});

test("a row that a table refused goes no further", async () => {
  const loaded = await withTables(
    `  - { name: Read, type: text-file-input, file: in.csv }
  - { name: Load, type: table-output, connection: db, table: t, onError: set-aside }
  - { name: After, type: dummy }`,
    "{ from: Read, to: Load }, { from: Load, to: After }",
    "CREATE TABLE t (id INTEGER, size INTEGER CHECK (size < 10))",
  );
  const record = await run(loaded);
  expect(await verdict(loaded, record, 2)).toMatch(/^It was rejected by "Load"(?!.*After)/);
  expect(await verdict(loaded, record, 3)).toBe('It came out of "After".');
});

test("an incremental load does not pass for one that never saw its rows", async () => {
  const loaded = await withTables(
    `  - { name: Read, type: table-input, connection: db, sql: "SELECT id FROM s WHERE id > (SELECT coalesce(max(id), 0) FROM t) LIMIT 2" }
  - { name: Load, type: table-output, connection: db, table: t }`,
    "{ from: Read, to: Load }",
    "CREATE TABLE t (id INTEGER); CREATE TABLE s (id INTEGER); INSERT INTO s VALUES (1), (2), (3), (4)",
  );
  const record = await run(loaded);
  const reason = 'cannot be known, as "Read" reads data that "Load" has changed';
  expect((await trace(loaded, record, 1)).doubt).toContain(reason);
  expect(await verdict(loaded, record, 3)).toContain(reason);
});

test("advice is about the values that still fail", async () => {
  const loaded = await saved(ordersFlow, { "orders.csv": `${dirtyOrders["orders.csv"]}6,dear,f\n` });
  const record = await run(loaded);
  const advise = () => adviseOnRejects(record.id, 0, loaded, {});
  const before = await advise();
  expect(before.cured).toBe(0);
  Object.assign(loaded.flow.steps[0].settings, before.remedies.find(({ label }) => /^Also/.test(label)).settings);
  const after = await advise();
  expect([after.cured, after.remedies.map(({ cures }) => cures)]).toEqual([2, [1, 1]]);
  await editRejectedRow(record.id, 3, 1, "1");
  expect(await advise()).toMatchObject({ cured: 3, remedies: [] });
});

test("a row from a table shows the value that failed, and is not offered for a retry", async () => {
  const loaded = await withTables(
    '  - { name: Read, type: table-input, connection: db, sql: "SELECT * FROM s", onError: set-aside }',
    "",
    "CREATE TABLE s (id INTEGER, day DATE); INSERT INTO s VALUES (1, '0000-00-00'), (2, '2024-01-01')",
  );
  const record = await run(loaded);
  expect((await runStore.rejectedRows(record.id)).page(0, 0, 5)).toMatchObject([{ values: [1, "0000-00-00"] }]);
  expect((await adviseOnRejects(record.id, 0, loaded, {})).whyNoRetry).toBe('"Read" cannot take single rows again');
});

test("the rows of a run that failed cannot be edited", async () => {
  const limited = ordersFlow.replace("onError: set-aside", "$&\n    errorLimit: { rows: 2 }");
  const record = await run(await saved(limited, dirtyOrders));
  expect(record.error.message).toMatch(/^3 rows failed, more than the limit of 2/);
  await expect(editRejectedRow(record.id, 0, 1, "1")).rejects.toThrow("a run that finished");
});
