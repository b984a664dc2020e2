import { readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { loadSqlite } from "../../base/sqlite-module.ts";
import { saved } from "../../testing/runs.ts";
import { LiveRuns } from "./live-runs.ts";
import { Processes } from "./processes.ts";
import { Run, runFlow } from "../runs/run-flow.ts";

const WAIT = { timeout: 25_000, interval: 20 };

async function withDatabase(text, sql) {
  const loaded = await saved(`samovar: 1\nconnections: { db: { type: sqlite, file: db.sqlite } }\n${text}`);
  new (loadSqlite())(join(dirname(loaded.file), "db.sqlite")).exec(sql).close();
  return loaded;
}

test("a slow script's counts move row by row, and Stop leaves none as filtered", async () => {
  const run = new Run(
    await saved(`samovar: 1
steps:
  - { name: Rows, type: generate-rows, count: 8000 }
  - { name: Slow, type: javascript, script: "var end = Date.now() + 50; while (Date.now() < end);" }
hops: [{ from: Rows, to: Slow }]
`),
  );
  await expect.poll(() => run.record.metrics[1]?.written, WAIT).toBeGreaterThan(4);
  run.stop();
  const { read, written, filtered } = (await run.finished).record.metrics[1];
  expect(filtered).toBe(0);
  expect(read - written).toBeLessThan(40);
});

test("the clock goes on while a query keeps the run's thread, and Stop leaves no draft", async () => {
  const endless = "WITH RECURSIVE c(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM c) SELECT count(*) FROM c";
  const { file } = await withDatabase(
    `steps:
  - { name: Rows, type: generate-rows, fields: [{ name: a, type: integer, value: "1" }] }
  - { name: Write, type: text-file-output, file: out.csv }
  - { name: Query, type: execute-sql, connection: db, run: last, sql: "${endless}" }
hops: [{ from: Rows, to: Write }, { from: Write, to: Query }]
`,
    "CREATE TABLE t (a)",
  );
  const processes = new Processes();
  onTestFinished(() => processes.close());
  const run = new LiveRuns({ processes, onClose() {} }).start({ flow: { file } });
  const drafts = () => readdirSync(dirname(file)).filter((name) => name.includes(".samovar-"));
  await expect.poll(() => drafts().length, WAIT).toBeGreaterThan(1);
  const { elapsed } = run.record;
  await expect.poll(() => run.record.elapsed, WAIT).toBeGreaterThan(elapsed + 1000);
  run.stop();
  expect(await run.ended).toMatchObject({ status: "stopped", forced: true });
  expect(drafts()).toEqual([]);
});

test("the log says what a keyed writer did to the table", async () => {
  const loaded = await withDatabase(
    `steps:
  - { name: Read, type: table-input, connection: db, sql: SELECT * FROM s }
  - { name: Merge, type: insert-update, connection: db, table: t, keys: [{ column: id }] }
hops: [{ from: Read, to: Merge }]
`,
    `CREATE TABLE s (id INTEGER, name TEXT); INSERT INTO s VALUES (1, 'a'), (2, 'b'), (3, 'c'), (4, 'd');
     CREATE TABLE t (id INTEGER PRIMARY KEY, name TEXT); INSERT INTO t VALUES (1, 'a'), (2, 'old')`,
  );
  expect((await runFlow(loaded)).result.log).toContain("4 read, 2 inserted, 1 updated, 1 unchanged");
  expect((await runFlow(loaded)).result.log).toContain("4 read, 0 inserted, 0 updated, 4 unchanged");
});
